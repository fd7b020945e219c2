"""From the bytes of a file to who said what in which call."""
