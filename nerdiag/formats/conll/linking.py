"""Give each column of linking ids to its tag column, and say which other columns are left out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nerdiag.core.wording import count, listing
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.attributes import KB_ID
from nerdiag.corpus.span import Span
from nerdiag.corpus.span_columns import SpanColumns, SpanRows
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.linking import one_or_several
from nerdiag.formats.conll.column_kinds import is_typed
from nerdiag.formats.conll.grid import Grid
from nerdiag.formats.conll.layout import Layout
from nerdiag.formats.conll.other_columns import BLANK, NIL, holds_ids, ids_of

_SAMPLED_ROWS = 1000
_FILLER = BLANK | {"-X-"}


@dataclass(frozen=True, eq=False)
class IdColumn:
    """Row r has the ids `ids[codes[r]]`, and stands on `lines[r]`."""

    column: int
    codes: Ints
    ids: list[list[str]]
    lines: Ints

    def linked(self, reading: Reading, spans: SpanColumns, first: Ints, last: Ints) -> list[Span]:
        """The spans, which run from the rows `first` to `last`, each with the ids beside its tokens."""
        found, unused = [], np.array([own not in ([], [NIL]) for own in self.ids])[self.codes]
        for span, start, stop in zip(SpanRows(spans, 0, len(first)), first, last + 1, strict=True):
            given = one_or_several(one for code in self.codes[start:stop] for one in self.ids[code])
            found.append(replace(span, attributes={KB_ID: given}) if given else span)
            unused[start:stop] = False
        if unused.any():
            rows = count(int(unused.sum()), "row")
            message = f"The linking ids of {rows} outside spans, first here, are not read."
            reading.note("warning", "id-without-span", message, int(self.lines[unused.argmax()]))
        return found


def id_columns(reading: Reading, grid: Grid, *, plain_tags: bool) -> dict[int, IdColumn]:
    """The ids, by their tag column. Without `plain_tags` a cell may stand for several spans, so none are."""
    layout = grid.layout
    columns = {number: grid.values(number) for number in layout.others if number not in layout.tags}
    filled = {number: own for number, (_, cells) in columns.items() if (own := set(cells) - BLANK)}
    linking = [number for number in filled if layout.aida or holds_ids(filled[number], layout.name(number))]
    owners = _owners(layout, linking) if plain_tags else {}
    left_out = [
        layout.name(number) or f"column {number + 1}"
        for number, own in filled.items()
        if number not in owners.values()
        and (number in linking or not (layout.uner or sum(map(is_typed, own)) * 2 > len(own)))
    ]
    unread = {*filled, *_filled_at_first(grid)} - set(owners.values())
    reading.unread += [layout.name(number) or f"column {number + 1}" for number in sorted(unread)]
    if left_out and reading.is_first(f"left out {left_out}"):
        message = (
            f"Left out: {listing(left_out)}. Only tokens, tags and each tag column's linking ids are read."
        )
        reading.note("info", "column-not-read", message)
    return {
        tags: IdColumn(number, columns[number][0], list(map(ids_of, columns[number][1])), grid.line)
        for tags, number in owners.items()
    }


def _filled_at_first(grid: Grid) -> Iterator[int]:
    """The columns that say something in the first rows, besides tokens, tags and where a row belongs."""
    layout, top = grid.layout, replace(grid, first=grid.first[:_SAMPLED_ROWS])
    read = {layout.token, *layout.tags, layout.sentence, layout.document, layout.annotator}
    for number in set(range(layout.numbered, layout.width)) - read:
        start, end = (edges.tolist() for edges in top.cells(number))
        if any(grid.data[a:b].decode().strip() not in _FILLER for a, b in zip(start, end, strict=True)):
            yield number


def _owners(layout: Layout, linking: list[int]) -> dict[int, int]:
    """Several tag columns must each be followed by their own ids, or else it is unknown whose they are."""
    if layout.hipe:
        senses = {layout.name(number).removeprefix("NEL-"): number for number in linking}
        sense = {tags: layout.name(tags).rpartition("-")[2] for tags in layout.tags}
        return {tags: senses[own] for tags, own in sense.items() if own in senses}
    if len(layout.tags) == 1:
        return dict(zip(layout.tags, linking, strict=False))
    if all(tags + 1 in layout.others for tags in layout.tags):
        return {tags: tags + 1 for tags in layout.tags if tags + 1 in linking}
    return {}
