"""The figures that describe a dataset, whether or not a check fails."""
