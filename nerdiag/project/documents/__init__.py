"""Adjudicating a document at a time: what waits in each, accepting for one, and the mark "finished"."""
