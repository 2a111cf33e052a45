"""What writes the history: watches, the journal, samplers and the census."""
