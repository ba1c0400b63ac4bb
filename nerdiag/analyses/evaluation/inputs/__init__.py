"""Reading gold, predictions and training data, and putting the systems' layers on gold's documents."""
