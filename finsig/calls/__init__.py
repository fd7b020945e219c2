"""Reading transcripts of earnings calls: a module for each layout, and what they share."""
