"""Which terms a claim should have, and drafts of it (Chen and Takamura, section 4)."""
