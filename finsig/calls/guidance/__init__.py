"""What a call guides, and how that differs from what was guided before."""
