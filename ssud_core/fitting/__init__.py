"""What `ssud fit` runs. Each module has a `fit` that gives the arrays of its kind of file."""
