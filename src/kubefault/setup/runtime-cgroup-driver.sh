# shellcheck shell=bash
set_cgroup_driver "$DRIVER"
needs_restart runtime
