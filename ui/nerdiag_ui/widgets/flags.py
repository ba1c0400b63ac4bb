"""Messages name flags of the command line. In the window they name its controls instead."""

import re

OPTION_TITLES = {
    "--layout": "Layout",
    "--skip": "Leave out",
    "--texts": "Texts",
    "--one-annotator": "Everything is one annotator's work",
    "--format": "Format",
    "--encoding": "Encoding",
    "--offsets": "Offsets count",
    "--text-field": "Text field",
    "--label-field": "Label field",
    "--span-layer": "Span layer",
    "--layers-apart": "Read every layer of spans, and compare each with itself",
    "--triggers-as-spans": "Count the triggers of events as spans",
    "--trim": "Trim whitespace from the edges of spans",
    "--empty-unannotated": "Treat a document with no spans as not annotated",
    "--empty-read": "Treat a document with no spans as read",
    "--match-ids": "Match documents by id, however their texts differ",
    "--include-drafts": "Include drafts",
    "--strict": "Refuse files with a bad record",
    "--columns": "Tag columns are",
    "--document-unit": "A document is a",
    "--input-scheme": "Tag scheme",
    "--repair": "Invalid tags",
    "--empty-cells": "Empty tag cells",
    "--token-column": "Token column",
    "--tag-columns": "Tag columns",
    "--tag-names": "Names of numeric tags",
}
_CONTROLS = {
    **{flag: f"the import option ‘{title}’" for flag, title in OPTION_TITLES.items()},
    **dict.fromkeys(("--as-annotator", "--gold", "--model", "--exclude"), "the import's ‘Counts as’"),
    "--fields": "the import's ‘Fields’",
    "--rename": "the import's ‘Name’",
    "--map": "the import's ‘Merge into’",
    "--flat": "ticking ‘Flat’",
    "--comments": "ticking ‘Comments’",
}
# Words quoted from a document come first, so that they stay as they are.
_FLAG = re.compile(
    r"“[^”]*”|(?P<opens>^|\. )?(?<![^\s(])(?P<flag>--[a-z-]+)(?: (?:NAME|OLD=NEW|SESSION=NAME|ROLE=FIELD)\b)?"
)


def in_window_words(message: str) -> str:
    """A flag with no control in the window stays as it is."""

    def reworded(found: re.Match[str]) -> str:
        control = _CONTROLS.get(found["flag"])
        if control is None:
            return found[0]
        return control if found["opens"] is None else found["opens"] + control[0].upper() + control[1:]

    return _FLAG.sub(reworded, message) if "--" in message else message
