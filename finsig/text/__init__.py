"""Layout, sentences and words: what every reader of text shares."""
