"""The audit of a dataset: statistics, and the checks in `catalogue`."""
