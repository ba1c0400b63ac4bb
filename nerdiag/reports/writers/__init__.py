"""A module for each file format, whose `write(report, path)` returns notices, and one for the terminal."""
