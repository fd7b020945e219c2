"""Score each word of a segment (the target) by how much it adds to the segment it is compared with (the reference)."""
