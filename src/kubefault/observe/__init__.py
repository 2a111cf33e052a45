"""Watching a node: recorders fill the history, and conditions are pure functions of it."""
