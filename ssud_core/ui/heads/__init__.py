"""The Attention heads page."""
