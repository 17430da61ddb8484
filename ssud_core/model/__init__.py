"""The language model: finding it, splitting words for it, and running it."""
