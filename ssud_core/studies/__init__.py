"""Studies on many sentences: evaluation, item sets and agreement."""
