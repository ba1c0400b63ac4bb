"""The project file: its SQLite tables, and the stored form of imports and steps."""
