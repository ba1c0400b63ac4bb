"""Who read which document, and whether everyone can be compared with everyone, if only through others."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.agreement.result import Agreement
from nerdiag.core.messages import Message, named
from nerdiag.core.wording import listing, name_listing
from nerdiag.corpus.arrays import Ints, connected, find, run_ids, sums


@dataclass(frozen=True, eq=False)
class CoverageGrid:
    """`cells` has a row (doc, layer, document, annotator, share, spans) for each document that someone read.

    `doc` and `layer` are positions in `documents` and `annotators`. `groups` are the sets of annotators that
    shared text connects, largest first. `depth[k]` documents were read by k annotators.
    """

    annotators: tuple[str, ...]
    documents: tuple[str, ...]
    cells: pd.DataFrame
    groups: tuple[tuple[str, ...], ...]
    depth: dict[int, int]

    @property
    def warning(self) -> str | None:
        """A sentence for when the annotators fall into groups that share no text, or else None."""
        if len(self.groups) < 2:
            return None
        groups = [
            Message("({})", name_listing(group, 4)) if len(group) > 1 else named(group[0])
            for group in self.groups
        ]
        return Message(
            "The annotators fall into {} groups that share no text: {}. Agreement says nothing about "
            "differences between these groups. Give them some documents in common.",
            len(groups),
            listing(groups),
        )

    def by_annotator(self) -> pd.DataFrame:
        """Each one's documents: read, read in part, with no span, and unread. `first_unread` names a few."""
        layer, size = self.cells["layer"].to_numpy(), len(self.annotators)
        read = np.bincount(layer, minlength=size)
        counts = {
            "annotator": self.annotators,
            "documents": read,
            "in_part": np.bincount(layer[self.cells["share"] < 1], minlength=size),
            "empty": np.bincount(layer[self.cells["spans"] == 0], minlength=size),
            "unread": len(self.documents) - read,
            "first_unread": [self._first_unread(own) for own in range(size)],
        }
        return pd.DataFrame(counts)

    def _first_unread(self, layer: int) -> str:
        unread = np.ones(len(self.documents), dtype=bool)
        unread[self.cells["doc"].to_numpy()[self.cells["layer"].to_numpy() == layer]] = False
        named = [self.documents[doc] for doc in np.flatnonzero(unread)[:3]]
        return ", ".join([*named, "…"] if unread.sum() > len(named) else named)

    def columns(self, most: int) -> tuple[Ints, Ints]:
        """The documents `[first, stop)` of each column. Past `most`, neighbours share a column."""
        width = min(len(self.documents), most)
        edges = np.arange(width + 1) * len(self.documents) // max(width, 1)
        return edges[:-1], edges[1:]

    def matrix(self, columns: int = 200) -> pd.DataFrame:
        """Annotators × at most that many columns of documents: the share read."""
        first, stop = self.columns(columns)
        shares = np.zeros((len(self.annotators), len(first)))
        column = stop.searchsorted(self.cells["doc"].to_numpy(), side="right")
        np.add.at(shares, (self.cells["layer"], column), self.cells["share"])
        names = [
            self.documents[a] if b - a == 1 else f"{self.documents[a]} to {self.documents[b - 1]}"
            for a, b in zip(first, stop, strict=True)
        ]
        return pd.DataFrame(shares / (stop - first), index=list(self.annotators), columns=names)

    def to_json(self) -> dict[str, Any]:
        return {
            "groups": [list(group) for group in self.groups],
            "depth": [{"annotators": people, "documents": n} for people, n in self.depth.items()],
            "warning": self.warning,
        }


def coverage_grid(agreement: Agreement) -> CoverageGrid:
    """How much of each document each annotator read."""
    sharing = agreement.sharing
    corpus, coverage = sharing.corpus, sharing.corpus.coverage
    names, ids = corpus.names(), [document.id for document in corpus.documents]
    doc, layer = coverage.assignments
    # (assignments,): the characters read of each document by each annotator. `cell` (spans,) points into it.
    read = sums(run_ids(coverage.doc, coverage.layer), coverage.end - coverage.start, len(doc))
    cell = find(doc * len(names) + layer, corpus.spans.doc * len(names) + corpus.spans.layer)
    cells = {
        "doc": doc,
        "layer": layer,
        "document": pd.Index(ids)[doc],
        "annotator": pd.Index(names)[layer],
        "share": np.where(corpus.lengths[doc] > 0, read / np.maximum(corpus.lengths[doc], 1), 1),
        "spans": np.bincount(cell[cell >= 0], minlength=len(doc)),
    }
    groups: dict[int, list[str]] = {}
    for name, group in zip(names, connected(sharing.a, sharing.b, len(names)).tolist(), strict=True):
        groups.setdefault(group, []).append(name)
    depth = np.bincount(np.bincount(doc, minlength=len(ids))).tolist()
    return CoverageGrid(
        tuple(names),
        tuple(ids),
        pd.DataFrame(cells),
        tuple(sorted(map(tuple, groups.values()), key=len, reverse=True)),
        {people: documents for people, documents in enumerate(depth) if documents},
    )
