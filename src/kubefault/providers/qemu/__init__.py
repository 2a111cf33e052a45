"""QEMU, driven directly: no root, no daemon, and no outbound network."""
