"""Settings and limits, progress, and the files that ship with the app."""
