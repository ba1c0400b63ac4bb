"""Random check samples, and what they say about how much of gold is right."""
