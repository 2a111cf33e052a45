# shellcheck shell=bash
read -ra names <<<"$PACKAGES"
install_packages "${names[@]}"
