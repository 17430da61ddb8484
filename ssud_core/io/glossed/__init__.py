"""Glossed corpora. Each format has a reader that gives records, and `records` makes sentences of them."""
