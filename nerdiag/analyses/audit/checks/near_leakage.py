"""Dev and test sentences that differ only slightly from one in an earlier split."""

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.core.messages import Message, named
from nerdiag.core.wording import quote


def find(data: Dataset) -> Hits | None:
    return Hits(resembling(data, real=True)) if len(data.splits) > 1 else None


def resembling(data: Dataset, *, real: bool) -> list[Location]:
    """At the near copies of an earlier split's sentences, or else at those that are only alike."""
    note = "This {} sentence resembles {}"
    return [
        data.at_sentence(
            leak.sentence, Message(note, named(leak.split), quote(data.sentence_text(leak.earlier), 120))
        )
        for leak in data.near_leaks
        if leak.real == real
    ]


CHECK = Check(
    name="near-leakage",
    title="Near copies between splits",
    group="Splits",
    severity="warning",
    noun="sentence",
    claim="nearly repeated from an earlier split",
    why="A retweet or an updated story is as easy to recall as an exact copy, and no exact check finds it.",
    needs="two splits",
    on_text=True,
    find=find,
)
