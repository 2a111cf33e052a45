"""What a VM boots: a Debian that is built here, a cloud image or a box."""
