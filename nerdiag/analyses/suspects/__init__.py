"""Likely label errors, ranked, each with a fix and a reason."""
