"""Writing a column file back, with only the cells of changed spans different."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from nerdiag.corpus.arrays import Mask
from nerdiag.formats.common.contract import Reading, Record, implied_role
from nerdiag.formats.common.edits import EntryEdit, FileEdit, Patch
from nerdiag.formats.common.losses import tallied_losses
from nerdiag.formats.common.sheets import require_text
from nerdiag.formats.common.tags import TagColumn
from nerdiag.formats.common.workbooks import is_workbook
from nerdiag.formats.conll.dropping import drop_rows
from nerdiag.formats.conll.layer_edits import LayerEdits, Level
from nerdiag.formats.conll.numbered_edits import NumberedEdits
from nerdiag.formats.conll.pages import pages
from nerdiag.formats.conll.reader import Part, has_labels_as_headings, read_parts, share_documents
from nerdiag.formats.conll.row_edits import Rows, SentenceRows, TokenRows
from nerdiag.formats.conll.tag_cells import TagCells

_GOLD = "gold"
_LOSSES = {
    "token-edges": ("span", "will be moved to the edges of the file's tokens"),
    "overlaps": (
        "new or changed span",
        "will not be written: the file has no tag column free for the overlap",
    ),
    "labels": ("new or changed span", "will not be written: the file's tags cannot spell the label"),
    "spans": ("new or changed span", "on no token will not be written"),
    "sentence-crossing": ("span", "will be divided where a sentence ends"),
    "io-scheme": ("span", "will open with B, which IO tags lack, so as not to join the span before"),
    "document-labels": ("annotation", "will lose document labels"),
}


def patch(edit: FileEdit) -> Patch:
    source = edit.reading.source
    if not (
        edit.entries
        or edit.dropped
        or edit.cut
        or ((edit.renamed or edit.mends_tags) and edit.records and not is_workbook(source))
    ):
        return Patch()
    require_text(source)
    parts = _parts(edit.reading)
    page, grid = next(pages(_unheard(edit.reading))), parts[0].table.grid
    grid = grid.whole[0] if grid.whole else grid
    rows: Rows = (
        SentenceRows(source.text, page, grid, page.dialect)
        if page.dialect
        else TokenRows(source.text, page, grid)
    )
    lost: Counter[str] = Counter()
    edits: dict[tuple[Part, int], list[tuple[int, EntryEdit]]] = defaultdict(list)
    for one in edit.entries:
        if one.record not in edit.dropped:
            part, layer, doc = _place_of(one, _copies(edit.records, one.record, parts))
            edits[part, layer].append((doc, one))
            lost["relations"] += len(one.wanted.links)
            lost["document-labels"] += bool(one.wanted.document_labels)
    for part in parts:
        cells: dict[tuple[int, int], str] = {}
        for layer in range(len(part.columns) + 1):
            if (part, layer) in edits or ((edit.renamed or edit.mends_tags) and layer < len(part.columns)):
                editor = _editor(edit, part, layer, rows, lost)
                for doc, one in edits[part, layer]:
                    editor.take(doc, one)
                if isinstance(editor, LayerEdits):
                    editor.finish(cells, mends_tags=edit.mends_tags)
                else:
                    editor.finish(cells)
        for editor in _other_views(edit, part, rows):
            editor.finish(cells)
        for (row, column), cell in cells.items():
            rows.set(part.table.grid, row, column, cell)
    if edit.dropped or edit.cut:
        drop_rows(rows, *_dropped_rows(edit, parts, len(grid)))
    text = rows.result()
    made = Patch({source: text} if text != source.text else {}, losses=tallied_losses(lost, _LOSSES))
    made.moves_sentence_ends = grid.layout.hipe
    if (parts[0], len(parts[0].columns)) in edits:
        layout = parts[0].table.grid.layout
        made.options["tag_columns"] = [column + 1 for column in (*layout.tags, layout.width)]
        made.options["token_column"] = layout.token + 1
    return made


def has_room_for_gold(reading: Reading, records: Sequence[Record]) -> bool:
    """Where annotators are columns: in that of gold, or in a new one."""
    if is_workbook(reading.source) or len(parts := _parts(reading)) != 1 or len(parts[0].columns) < 2:
        return False
    [part], layout = parts, parts[0].table.grid.layout
    if _gold_layer(part) < len(part.columns):
        return True
    # With columns of linking ids, one that lacks its own would leave everyone's unread.
    if part.table.ids or layout.ragged or next(pages(_unheard(reading))).dialect:
        return False
    columns = part.table.columns.items()
    return (
        len(layout.names) in (0, layout.width)
        and _GOLD not in map(str.lower, layout.names)
        and all(TagCells(part.table, number, tags, reading.options, "").is_plain for number, tags in columns)
    )


def _unheard(reading: Reading) -> Reading:
    """For reading the file again, with the same choices and nothing said twice."""
    return replace(reading, notices=[], settled={}, questions=[])


def _parts(reading: Reading) -> list[Part]:
    """Records do not keep their cells, which would cost every reading memory."""
    return read_parts(_unheard(reading))


def _gold_layer(part: Part) -> int:
    """Past the last layer, if there is none."""
    roles = [work.role or implied_role(work.annotator or "") for work in part.batch.work]
    return roles.index("gold") if "gold" in roles else len(roles)


def _copies(records: Sequence[Record], position: int, parts: Sequence[Part]) -> Iterator[tuple[Part, int]]:
    """Each part that has a record's document, with its number there."""
    if share_documents(parts):
        yield from ((part, position) for part in parts)
        return
    for line in {records[position].line, *(entry.line for entry in records[position].entries)}:
        for part in parts:
            doc = int(part.batch.lines.searchsorted(line or 0))
            if doc < len(part.batch.lines) and part.batch.lines[doc] == line:
                yield part, doc


def _place_of(edit: EntryEdit, copies: Iterable[tuple[Part, int]]) -> tuple[Part, int, int]:
    """The part, the layer and the document that an edit is for."""
    for part, doc in copies:
        names = [work.annotator for work in part.batch.work]
        if not edit.entry or edit.entry.annotator in names:
            return part, names.index(edit.entry.annotator) if edit.entry else _gold_layer(part), doc
    raise ValueError("The edit is for an entry that the file does not have.")


def _editor(
    edit: FileEdit, part: Part, layer: int, rows: Rows, lost: Counter[str]
) -> LayerEdits | NumberedEdits:
    table, options, layout = part.table, edit.reading.options, part.table.grid.layout
    if layer == len(part.columns):
        if isinstance(rows, TokenRows):
            rows.add_column(_GOLD)
        unread = TagColumn(np.zeros(len(table.grid), dtype=np.int64), ["?"], table.breaks)
        cells = TagCells(table, layout.width, unread, options, rows.barred, is_new=True)
        return LayerEdits(part, rows, [Level(0, cells, None)], {}, lost)
    columns = part.columns[layer]
    if numbered := [number for number in columns if number in table.groups]:
        return NumberedEdits(part, numbered, rows.barred, edit.renamed, lost)
    levels: list[Level] = []
    is_headed = len(columns) > 1 and has_labels_as_headings(table)
    for (number, tags), given in zip(columns.items(), part.batch.work[layer].levels, strict=True):
        heading = table.names[number] if is_headed else None
        if heading in edit.renamed and layout.name(number) == heading and isinstance(rows, TokenRows):
            rows.set_heading(number, heading := edit.renamed[heading])
        levels.append(Level(len(levels), TagCells(table, number, tags, options, rows.barred, heading), given))
    return LayerEdits(part, rows, levels, edit.renamed, lost)


def _other_views(edit: FileEdit, part: Part, rows: Rows) -> Iterator[LayerEdits]:
    """HIPE has the same labels in columns that are not read."""
    grid = part.table.grid
    for column in grid.layout.passed_over if grid.layout.hipe and edit.renamed else ():
        tags = TagColumn(*grid.values(column), part.table.breaks)
        cells = TagCells(part.table, column, tags, edit.reading.options, rows.barred)
        yield LayerEdits(part, rows, [Level(0, cells, None)], edit.renamed, Counter())


def _dropped_rows(edit: FileEdit, parts: Sequence[Part], size: int) -> tuple[Mask, list[int]]:
    """Also the first rows of the documents that only lose sentences."""
    dropped = np.zeros(size, dtype=np.bool_)
    edges = {
        part: [0, *part.text.rows[part.text.bounds[1:-1]].tolist(), len(part.table.grid)] for part in parts
    }
    for part, doc in (copy for position in edit.dropped for copy in _copies(edit.records, position, parts)):
        rows, whole = slice(*edges[part][doc : doc + 2]), part.table.grid.whole
        dropped[whole[1][rows] if whole else rows] = True
    openings = []
    for position, sentences in edit.cut.items():
        for part, doc in _copies(edit.records, position, parts):
            tokens, whole = part.batch.documents.tokens.of_document(doc), part.table.grid.whole
            rows_of = np.append(part.text.rows[slice(*part.text.bounds[doc : doc + 2])], edges[part][doc + 1])
            rows_of[0] = edges[part][doc]
            for first, stop in rows_of[tokens[:, 0].searchsorted(sentences)].tolist():
                dropped[whole[1][first:stop] if whole else slice(first, stop)] = True
            openings.append(int(whole[1][rows_of[0]] if whole else rows_of[0]))
    return dropped, openings
