"""The scenario format: from text to typed steps, with file and line. It needs no VM."""
