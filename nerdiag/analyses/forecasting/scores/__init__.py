"""Predicting the scores that a table of results lacks."""
