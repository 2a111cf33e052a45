"""What a guest is made from, and the cache that keeps it."""
