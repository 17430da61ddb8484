"""The shared path from sentences to scores, and the ways to run it: cached, in bulk, spread out or queued."""
