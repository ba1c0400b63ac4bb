"""Text that counts as read, but that nobody seems to have annotated."""

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.tables.blanks import NO_STRETCH
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import run_starts, sums


def find(data: Dataset) -> Hits:
    """One place for each document's part of a stretch, unless that part might well have no entity."""
    blanks, sentences = data.blanks, data.corpus.sentences
    rows = np.flatnonzero(blanks.stretch != NO_STRETCH)
    if not len(rows):
        return Hits([])
    stretch = blanks.stretch[rows]
    length, total = np.bincount(stretch), sums(stretch, blanks.expected[rows], stretch[-1] + 1)
    parts = np.split(rows, np.flatnonzero(run_starts(stretch, sentences.doc[rows]))[1:])
    ranked = sorted(((blanks.expected[part].sum(), part) for part in parts), key=lambda one: -one[0])
    best = {blanks.stretch[part[0]]: expected for expected, part in reversed(ranked)}
    locations = [
        data.at_range(
            sentences.start[part[0]],
            sentences.end[part[-1]],
            f"No span in {count(int(length[own]), 'sentence')} on end, where at least {total[own]:,.0f} "
            "would be usual",
        )
        for expected, part in ranked
        if expected >= min(0.5, best[own := blanks.stretch[part[0]]])
    ]
    return Hits(
        locations, f"That is {count(len(rows), 'sentence')} in {count(len(best), 'stretch', 'stretches')}."
    )


CHECK = Check(
    name="unannotated-stretch",
    title="Unannotated stretches",
    group="Consistency",
    severity="warning",
    noun="passage",
    claim="in a stretch that is full of likely entities and has no span",
    why="Someone stopped early, or tasks were exported before they were done. A model learns from them "
    "that names are not entities.",
    find=find,
)
