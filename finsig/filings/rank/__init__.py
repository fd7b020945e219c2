"""Rank a filing's signals, group them into stories, and name the events that they state."""
