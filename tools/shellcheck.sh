#!/bin/sh
# Runs shellcheck on every file that is a shell script, whatever it is called.
set -eu
cd "$(dirname "$0")/.."
grep -rIlZE '^(#!.*[/ ](ba)?sh$|# shellcheck shell=)' .ci dev provisioning scenarios src tests tools |
    xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR:SCRIPTDIR/..
