"""Vagrant, over libvirt or VirtualBox. It runs on macOS too, so nothing here may need Linux."""
