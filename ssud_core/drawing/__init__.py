"""Figures. Drawing functions are pure, and escape all text."""
