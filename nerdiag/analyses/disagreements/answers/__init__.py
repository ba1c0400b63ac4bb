"""Guideline rules that settle sites and correct spans. They refer to no particular corpus."""
