"""The project file: one SQLite database with its own copy of the inputs and an append-only log."""
