"""The settings, in small groups."""
