"""The optional model that merges sentences into segments, and its training."""
