"""A module for each output format. Each has `write(report, path)`, which returns notices."""
