"""Train a highlighter on the lake's pairs, and store it in the lake as a versioned model."""
