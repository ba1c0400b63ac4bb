"""The audit of a dataset: its `measures`, and the checks in `catalogue`. Also suspected label errors."""
