"""Training, from the lake to a versioned model in it."""
