"""One table of cases, and the two evaluators that it is put to."""
