"""Each predictor is a function from known rows and asked rows to a value for each asked row."""
