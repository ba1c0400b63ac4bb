"""The grounding policies and kinds of failure, kept apart so that scoring need not import the parser."""

from typing import Literal

Policy = Literal["first", "all"]
POLICIES: dict[Policy, str] = {
    "first": "Each listing of a string takes its first unused occurrence, outside longer entities if it can.",
    "all": "A listed string marks all its occurrences outside longer entities, or else its first.",
}
COMMON_POLICY = (
    "Markup and offsets that slice to the string fix its place. Strings match with case, whatever their "
    "spacing. One that has no place is a false positive."
)

FAILURES = {
    "syntax": ("Syntax", "Answers that cannot be read in full, of all answers"),
    "altered": ("Text altered", "Marked-up answers whose tokens differ from the source, of those marked up"),
    "unknown_type": ("Unknown type", "Entities with a type that gold and the schema lack, of all named"),
    "not_in_source": ("Not in the source", "Strings that the text does not hold, of all named"),
    "surplus": ("Listed too often", "Listings beyond a string's occurrences, of all named"),
    "ambiguous": ("Ambiguous occurrence", "Strings that occur more often than listed, of all named"),
    "offsets": ("Wrong offsets", "Offsets that do not slice to their string, of those given"),
    "boundary": ("Boundary", "Predictions that overlap a gold span with other edges, of all predictions"),
    "type": ("Type", "Predictions with gold's edges and another label, of all predictions"),
}

EXTRACTIONS = "extractions"
"""The key under which LangExtract lists an answer's entities."""

RECORD = "llm"
"""The key of `Annotation.meta` under which an answer's form, strings and failures are kept."""
