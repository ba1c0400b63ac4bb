"""Scoring models against gold, and finding out where they fail."""
