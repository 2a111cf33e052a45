"""This machine: its programs, cache and downloads, and the settings in its environment."""
