"""The CPU tagger that consensus, suspected errors and learning curves share."""
