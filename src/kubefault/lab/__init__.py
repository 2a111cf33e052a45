"""A restored cluster: its nodes, its API client and its active faults."""
