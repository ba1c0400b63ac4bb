"""A module or package for each file format. Each defines `FORMAT`, and has a line in the registry."""
