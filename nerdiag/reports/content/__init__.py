"""A module for each report. Those ending in `_parts` or `_charts` hold what the app shows too."""
