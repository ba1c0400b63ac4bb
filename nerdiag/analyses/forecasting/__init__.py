"""What score to expect from a run that has not been made, or from more annotation, and how surely."""
