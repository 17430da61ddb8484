"""The paper's experiments, on the user's data or the paper's own."""
