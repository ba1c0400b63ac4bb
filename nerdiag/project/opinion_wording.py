"""An opinion in words."""

from nerdiag.core.messages import Message, free_text, joined
from nerdiag.core.wording import quote
from nerdiag.corpus.attributes import shown
from nerdiag.corpus.descriptions import describe_links
from nerdiag.project.records import Opinion, Place

CHANGED = "given before the annotations or the text changed"


def describe_answer(opinion: Opinion, place: Place, text: str) -> str:
    if opinion.spans is None:
        return Message("not sure")
    if place.subject == "links":
        return describe_links(opinion.links, text)
    if place.subject == "attribute":
        return free_text(shown(opinion.value)) if opinion.value else Message("unset")
    spans = [Message("{} {}", quote(span.text_in(text)), span.label) for span in opinion.spans]
    return joined(", ", spans) or Message("no entity")


def describe_opinion(opinion: Opinion, place: Place, text: str, *, blind: bool = False) -> str:
    """Who answered what, with their comment."""
    who = "Someone" if blind else opinion.author
    said = f"{who}: {describe_answer(opinion, place, text)}{f' ({CHANGED})' * opinion.changed}."
    return f"{said} “{opinion.comment}”" if opinion.comment else said


def describe_lost(opinion: Opinion, place: Place, text: str) -> str:
    """All of an opinion whose place is gone, since nothing else will show it."""
    words = quote(text[place.start : place.end] or place.attribute)
    return (
        f"{words} in {place.document} is gone. Second opinion from {describe_opinion(opinion, place, text)}"
    )
