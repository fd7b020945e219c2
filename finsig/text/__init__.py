"""The code for layout, sentences and words that the readers of filings and of calls share."""
