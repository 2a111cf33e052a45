# shellcheck shell=bash
set_cgroup_driver "$DRIVER"
# A kubelet that started after the runtime could ask for its driver, and take it too.
needs_restart runtime-last
