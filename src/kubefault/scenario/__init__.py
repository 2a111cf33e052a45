"""Scenarios: from YAML or Python to typed steps, and from steps to a history."""
