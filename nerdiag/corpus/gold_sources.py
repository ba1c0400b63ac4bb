"""Where a tool's gold came from, as an annotation's metadata records it."""

OWN_GOLD = "written_by_nerdiag"
"""Set on gold that nerdiag wrote or pushed, and that has come back."""
STARRED = "starred"
"""Where gold is an annotator's own annotation, both have the same value here."""
