"""Plain data: trees, substitutes, edits, provenance and languages."""
