"""Forward-looking claims, and the financial terms in them (Chen and Takamura, section 3)."""
