"""Scores for the words of a segment, given its reference."""
