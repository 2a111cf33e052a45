# shellcheck shell=bash
install_packages "$PROGRAM"
set_oci_runtime "$PROGRAM"
needs_restart runtime
