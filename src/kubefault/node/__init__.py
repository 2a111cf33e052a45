"""A running node: one SSH channel to it, and where its distro keeps things."""
