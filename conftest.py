pytest_plugins = ["pytester"]

# Inputs of the harness's own tests. Some are meant to fail, and reports hold copies of others.
collect_ignore = ["reports", "tests/lab/cases"]
