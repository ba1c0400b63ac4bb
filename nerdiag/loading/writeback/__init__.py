"""Writing a copy of the inputs in which only the changed annotations differ."""
