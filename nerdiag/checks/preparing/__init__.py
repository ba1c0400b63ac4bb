"""Getting a dataset ready for training: a split with no leak, and a look at its subwords."""
