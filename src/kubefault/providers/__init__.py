"""Ways to boot, snapshot, restore and destroy a VM."""
