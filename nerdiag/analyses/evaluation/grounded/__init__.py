"""Scoring entities that are grounded in an image."""
