"""What several checks need to know of a layer. `Dataset` builds each table once."""
