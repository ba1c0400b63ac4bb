"""Who read and marked what: shared text, distinct spans, their comparisons, and ratings."""
