"""Training and judging planners and writers on the lake's claims."""
