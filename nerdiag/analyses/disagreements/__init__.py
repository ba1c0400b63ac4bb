"""Where annotators disagree, in what way, and which disagreements point at the guideline."""
