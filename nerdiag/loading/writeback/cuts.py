"""Leaving sentences out of the records of a file."""

from collections.abc import Sequence
from dataclasses import replace

from nerdiag.corpus.cuts import Cut
from nerdiag.corpus.span import Fragment
from nerdiag.formats.common.contract import Entry
from nerdiag.formats.common.edits import FileEdit
from nerdiag.loading.writeback.places import PlacedRecord


def own_sentences(placed: PlacedRecord, doc: int, ranges: Sequence[Fragment]) -> list[Fragment] | None:
    """The record's sentences that make up these ranges of a document. None if the file cannot lose them."""
    document, own = placed.record.document, placed.ranges_back(doc, ranges)
    if own is not None and not own:
        return []
    if not placed.file.format.has_token_rows or document.sentences is None:
        return None
    starts, ends = document.sentences.T
    found: list[Fragment] = []
    for start, end in own or [(0, len(document.text))]:
        rows = slice(int(ends.searchsorted(start, "right")), int(starts.searchsorted(end)))
        found += zip(starts[rows].tolist(), ends[rows].tolist(), strict=True)
        if found and rows.start < rows.stop and (starts[rows.start] < start or found[-1][1] > end):
            return None
    return found


def after_cuts(edit: FileEdit) -> FileEdit:
    """The same edit for a file that never had the sentences which it cuts."""
    if not edit.cut:
        return edit
    records, cuts = (
        list(edit.records),
        {at: Cut(edit.records[at].document, own) for at, own in edit.cut.items()},
    )
    heirs: dict[int, Entry] = {}
    for at, cut in cuts.items():
        own = {
            id(one): replace(one, annotation=cut.annotation(one.annotation)) for one in records[at].entries
        }
        records[at] = replace(records[at], document=cut.document, entries=list(own.values()))
        heirs |= own
    entries = [
        replace(one, entry=heirs.get(id(one.entry)), wanted=cuts[one.record].annotation(one.wanted))
        if one.record in cuts
        else one
        for one in edit.entries
    ]
    return replace(edit, records=records, entries=entries, cut={})
