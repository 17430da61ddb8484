"""Attachment scores, alignment and intervals."""
