"""The tables: their declarations, their storage and their checks."""
