"""Which letters of one text are which of another, and moving spans between them."""
