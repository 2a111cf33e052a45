"""Running a scenario many times, to answer a question that one run cannot."""
