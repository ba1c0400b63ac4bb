"""Scoring entities, relations, events and sentiment triplets as tuples."""
