"""Vagrant, over libvirt or VirtualBox. It runs on macOS too, so nothing here may need Linux."""

import logging

# Importing python-vagrant warns if Vagrant is missing, which most labs do not need.
logging.getLogger("vagrant").setLevel(logging.ERROR)
