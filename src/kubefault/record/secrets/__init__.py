"""Finding secret values in what a test wrote down."""
