"""Trees from scores."""
