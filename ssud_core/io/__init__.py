"""Files and typed text in; files out."""
