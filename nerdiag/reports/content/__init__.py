"""A module for each analysis, turning its result into a `Report`."""
