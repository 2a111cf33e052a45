"""Running steps on a lab: a trial, its control, and what confirms them."""
