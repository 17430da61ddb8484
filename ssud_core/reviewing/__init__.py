"""A corpus under review: its saved trees, their corrections, learning from them, and counting in them."""
