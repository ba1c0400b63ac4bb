"""Second opinions in the rows of versions and queues, and beside them."""

from collections.abc import Sequence

from nerdiag.core.wording import count, listing
from nerdiag.project.opinion_wording import describe_opinion
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag_ui.widgets.rows import Run

ANSWERED = Run("❝", "icon", "accent")
_LONGEST_NAMES = 24


def adviser_tags(advisers: Sequence[str], *, blind: bool) -> list[Run]:
    names = listing(list(advisers))
    who = count(len(advisers), "opinion") if blind or len(names) > _LONGEST_NAMES else names
    return [Run(f"❝ {who}", "accent")] if advisers else []


def opinion_lines(adjudication: AdjudicationState, place: Place, *, blind: bool) -> list[str]:
    """Comments come first, since room is short, and the rows show the rest."""
    text = adjudication.inputs.text(place.document)
    opinions = sorted(adjudication.remark(place).opinions, key=lambda one: not one.comment)
    return [f"❝ {describe_opinion(one, place, text, blind=blind)}" for one in opinions]
