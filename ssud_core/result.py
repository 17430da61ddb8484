"""Programs written against release 0.1.0 may import `Tree` from here."""

from ssud_core.tree import Tree

__all__ = ["Tree"]
