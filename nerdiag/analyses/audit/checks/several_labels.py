"""A label that the string's other mentions and the context both speak against."""

from itertools import islice

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.analyses.audit.measures.statistics import inconsistent_strings
from nerdiag.analyses.audit.tables.context import LIKELY
from nerdiag.core.messages import Message
from nerdiag.core.wording import quote

_LEAST_FOR_A_FIX = 3
# Every span of a string repeats its note, so one with all its labels would grow the output quadratically.
_NAMED = 8


def find(data: Dataset) -> Hits:
    return Hits(off_label(data, likely=True))


def off_label(data: Dataset, *, likely: bool) -> list[Location]:
    """The spans without their string's most common label that are likely slips, or else the others."""
    corpus, doubts, locations = data.corpus, data.label_doubts, []
    chosen = (doubts.odds >= LIKELY) == likely
    if not chosen.any():
        return []
    tallies = inconsistent_strings(corpus.span_texts, corpus.spans.label, corpus)
    span_layer = corpus.schema.span_layer
    notes: dict[tuple[str, str], str] = {}
    for row, code in zip(doubts.rows[chosen].tolist(), doubts.rival[chosen].tolist(), strict=True):
        own, rival = corpus.labels[corpus.spans.label[row]], corpus.labels[code]
        tally = tallies[key := (corpus.span_texts[row], span_layer(own))]
        if key not in notes:
            told = ", ".join(f"{label} ×{number}" for label, number in islice(tally.items(), _NAMED))
            if len(tally) > _NAMED:
                told += f" and {len(tally) - _NAMED:,} more"
            notes[key] = Message("{} is {}", quote(key[0]), told)
        clear = likely and tally[rival] >= _LEAST_FOR_A_FIX * tally[own]
        locations.append(data.relabelled(row, notes[key], rival if clear else None))
    return locations


CHECK = Check(
    name="several-labels",
    title="Strings with several labels",
    group="Consistency",
    severity="info",
    noun="span",
    claim="with a label that the string's other mentions and the context speak against",
    why="Many are slips, and teach a model two answers to one question. Some are a rarer sense.",
    reads="quotes",
    find=find,
)
