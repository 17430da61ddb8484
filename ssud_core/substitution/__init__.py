"""Proposing substitutes, trying them, and reading their attention."""
