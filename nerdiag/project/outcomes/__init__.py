"""What the decisions add up to: gold, the list of changes, and what goes back to the annotators."""
