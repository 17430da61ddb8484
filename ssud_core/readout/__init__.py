"""From stored attention to pair scores, with NumPy alone."""
