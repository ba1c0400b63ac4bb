"""The audit of a dataset: its `measures`, and the `checks` that `registry` lists."""
