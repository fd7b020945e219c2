"""Fit a ranker to labelled filings, and judge it."""
