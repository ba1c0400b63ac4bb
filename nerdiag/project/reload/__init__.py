"""Keeping the work when the inputs change: a reload, a change of labels or roles, or a colleague's copy."""
