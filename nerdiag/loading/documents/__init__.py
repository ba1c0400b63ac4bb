"""Which records are the same document, and putting everyone's work on it."""
