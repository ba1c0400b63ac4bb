"""Adjudication and its file: decisions, rules, the queue, reloading, and the gold that they add up to."""
