"""Scoring spans: overall, by bucket and by kind of error."""
