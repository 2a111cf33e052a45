"""What a trial costs, beside the same done by hand. docs/speed.md has the method."""
