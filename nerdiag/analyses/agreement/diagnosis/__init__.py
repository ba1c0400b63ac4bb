"""Why agreement is what it is: annotators, labels, coverage, what-ifs and rounds."""
