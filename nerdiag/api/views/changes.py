"""The Changes page."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nerdiag.analyses.diff.change import (
    DOCUMENT_KINDS,
    LINK_KINDS,
    SPAN_KINDS,
    UNCOMPARED_KINDS,
    VALUE_KINDS,
    Change,
)
from nerdiag.api import diff
from nerdiag.api.inputs import Opened, open_inputs
from nerdiag.api.options import Source
from nerdiag.api.paged_list import PagedList
from nerdiag.core.progress import Progress
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation
from nerdiag.reports.content.diff import MEANINGS, pattern_table

GROUPS = {
    **{kind.capitalize(): ((kind,), MEANINGS[kind]) for kind in SPAN_KINDS},
    "Text changes": (
        DOCUMENT_KINDS,
        "Documents that came, went or moved to another split, and edits to text.",
    ),
    "Other": (
        (*LINK_KINDS, *VALUE_KINDS, *UNCOMPARED_KINDS),
        "Links, attributes, document labels, and spans on text that only one version covers.",
    ),
}
"""The page's figures: the kinds of change that each counts, and what it means."""


@dataclass(frozen=True, eq=False, repr=False)
class ChangesView(diff.DiffResult):
    """`table` has a row for each change, and `pattern_rows` one for each pattern.

    `pattern_at` and `doc_at` give each change's pattern and its document in the new version.
    """

    sentences: tuple[str, str, str]
    table: pd.DataFrame
    pattern_rows: pd.DataFrame
    pattern_at: Ints
    doc_at: Ints

    def in_context(self, row: int) -> tuple[Document, dict[str, Annotation], tuple[int, int]]:
        """A change's document, what each version says there, and the range to look at."""
        found, change = self.analysis, self.analysis.items[row]
        side = "old" if change.is_on_old_text else "new"
        corpus, doc = (found.old, change.old_doc) if side == "old" else (found.new, change.new_doc)
        pairs = [pair for pair in found.layers if change.layer in (None, pair.name) and getattr(pair, side)]
        works = (corpus.annotation(doc, corpus.layer_index(getattr(pair, side))) for pair in pairs)
        said = {getattr(pair, side): work for pair, work in zip(pairs, works, strict=True) if work}
        if change.layer is not None:
            own = next(iter(said.values()), Annotation())
            is_compared = side == "new" and not any(change.links)
            said = (
                {"old": self._before(change, own), "new": replace(own, links=())}
                if is_compared
                else {side: own}
            )
        return corpus.documents[doc], said, change.extent

    def _before(self, change: Change, now: Annotation) -> Annotation:
        """The old spans on the new text, which are the new ones with the changes undone."""
        nearby = (self.analysis.items[row] for row in np.flatnonzero(self.doc_at == change.new_doc).tolist())
        own = [one for one in nearby if one.layer == change.layer and not any(one.links)]
        changed = {one.new for one in own}
        undone = dict.fromkeys(one.moved for one in own if one.moved)
        return Annotation(sorted([*(span for span in now.spans if span not in changed), *undone]))


def view_changes(
    opened: Opened, other: Source, swapped: bool, options: diff.DiffOptions, progress: Progress
) -> ChangesView:
    """`other` is the old version, unless `swapped`."""
    if isinstance(other, Opened):
        # It was opened to answer its questions, without the choices about labels.
        other = open_inputs(other, replace(opened.options, plan=None), borrowed=True)
    result = diff.run((opened, other) if swapped else (other, opened), options, progress)
    found = result.analysis
    patterns = pattern_table(found).frame
    # Plain strings, since a message with its values takes ten times as long to unpickle.
    patterns = patterns.assign(
        title=patterns["title"].map(str),
        such_as=patterns["such_as"].map(str),
        kind=[pattern.kind for pattern in found.patterns],
    )
    return ChangesView(
        replace(found, items=PagedList(found.items)),
        result.citation,
        (found.conclusion, found.besides, found.effect),
        found.changes,
        patterns,
        np.array(found.pattern_of, dtype=np.int64),
        np.array([one.new_doc for one in found.items], dtype=np.int64),
    )
