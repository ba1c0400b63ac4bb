"""What is said beside the values of an attribute."""

from dataclasses import replace

from nerdiag.core.wording import listing, quote
from nerdiag.corpus.attributes import compared, shown
from nerdiag.project.records import Decision, Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.value_inputs import Values
from nerdiag.project.values.owners import Owners
from nerdiag_ui.pages.adjudicate.opinion_tags import opinion_lines
from nerdiag_ui.pages.adjudicate.side_notes import how_decided

_CHANGES_SHOWN = 3
_TEXT_SHOWN = 300


def value_briefing(adjudication: AdjudicationState, place: Place, *, blind: bool) -> list[str]:
    values, made, lines = adjudication.inputs.values, adjudication.decision(place), []
    if not Owners(adjudication).stands(place):
        lines.append(f"No value is needed: this {place.target} is not in gold with a label that takes one.")
    if made:
        lines.append(
            _what_changed(made, values.values(place), blind) if made.changed else how_decided(made, blind)
        )
    lines += opinion_lines(adjudication, place, blind=blind)
    if note := adjudication.remark(place).note:
        lines.append(f"Note: {note}")
    if values.attribute(place).kind == "multiple":
        lines.append("Space ticks several values; Enter accepts them.")
    texts = [
        one.name for one in adjudication.corpus.attributes if (one.target, one.kind) == (place.target, "text")
    ]
    for name in texts:
        given = values.values(replace(place, attribute=name))
        lines += [
            f"{name} by {'someone' if blind else who}: {quote(shown(text), _TEXT_SHOWN)}"
            for who, text in sorted(given.items(), key=lambda pair: shown(pair[1]))
            if compared(text)
        ]
    return lines


def _what_changed(made: Decision, now: Values, blind: bool) -> str:
    def said(values: Values, name: str) -> str:
        return shown(values[name]) if name in values else "nothing here"

    changes = [
        f"{'someone' if blind else name} had {said(made.value_inputs, name)}, now {said(now, name)}"
        for name in {**made.value_inputs, **now}
        if said(made.value_inputs, name) != said(now, name)
    ]
    joined = [made.reason] if made.reason.startswith("Joined") else []
    detail = listing([*joined, *sorted(changes)], _CHANGES_SHOWN) or "the words are different"
    return f"Changed since you decided: {detail}. Choose again, or Enter to keep your decision."
