"""What users wait for, each beside something to compare it with. docs/speed.md has the method."""
