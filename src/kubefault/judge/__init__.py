"""From what was recorded to a verdict: plain data and pure functions. No VM, no clock."""
