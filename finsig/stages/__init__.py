"""One module per table, saying what its rows depend on and how they are built."""
