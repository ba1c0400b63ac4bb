"""The report of suspected label errors."""

from collections import Counter

from nerdiag.analyses.suspects.result import KINDS, Suspect, Suspects
from nerdiag.core.messages import Message, free_text
from nerdiag.core.wording import count
from nerdiag.reports.model import (
    Column,
    Figure,
    Figures,
    Paragraph,
    Passage,
    Passages,
    Report,
    Section,
    lane_of,
    passage_in,
)
from nerdiag.reports.subjects import Subjects

_ADVICE = (
    "Read from the top, and stop when real errors become rare. The score only ranks: it is not the "
    "probability of an error. A mistake that was made consistently is not found."
)


def suspects_report(result: Suspects) -> Report:
    """The report of suspected label errors, the likeliest first."""
    corpus, kinds = result.corpus, Counter(suspect.kind for suspect in result.items)
    figures = [Figure("Suspects", len(result.items), format="count")]
    figures += [Figure(title, kinds[kind], format="count") for kind, title in KINDS.items()]
    is_placed = any(suspect.file for suspect in result.items)
    ranked = Passages(
        "Suspects",
        [_passage(result, rank, suspect, is_placed) for rank, suspect in enumerate(result.items, 1)],
        browse=True,
        columns=[
            Column("rank", "Rank", "integer"),
            Column("score", "Score", "score"),
            *[Column("place", "File")] * is_placed,
        ],
        csv=True,
    )
    return Report(
        "Suspected label errors",
        [
            Section("summary", "Summary", [Figures(figures), Paragraph(_ADVICE, "note")]),
            Section("suspects", "Suspects", [ranked]),
        ],
        subtitle=Message(
            "{} in {}. Model: {}",
            count(len(corpus.spans), "span"),
            count(len(corpus.documents), "document"),
            result.model,
        ),
        data=result.to_json(),
        notices=result.notices,
        labels=sorted({*corpus.labels, *(span.label for suspect in result.items for span in suspect.add)}),
        annotators=corpus.names("annotator"),
        subjects=Subjects.of(corpus),
    )


def _passage(result: Suspects, rank: int, suspect: Suspect, is_placed: bool) -> Passage:
    spans = (*suspect.remove, *suspect.add)
    return passage_in(
        result.text_of(suspect),
        suspect.document,
        min(span.start for span in spans),
        max(span.end for span in spans),
        [lane_of("Labelled", suspect.remove), lane_of("Suggested", suspect.add)],
        kind=suspect.kind,
        note=suspect.reason,
        values=[rank, suspect.score, *[free_text(suspect.place) if suspect.file else ""] * is_placed],
    )
