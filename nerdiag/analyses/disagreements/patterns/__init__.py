"""Recurring disputes, as questions for the guideline. `search` runs the steps in this order:

`aspects` splits each site into two-sided disputes, `features` lists the conditions that they meet,
`candidates` counts them, `significance` tests them, `questions` merges the findings, and `phrasing` puts each
question into words. `label_set` adds those about the labels themselves.
"""
