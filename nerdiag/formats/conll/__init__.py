"""Column files with one token on each line: CoNLL-2002 and 2003, GermEval, UNER, CoNLL-U Plus, HIPE."""

from collections.abc import Sequence

from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.workbooks import WORKBOOK_SUFFIXES
from nerdiag.formats.conll.pages import pages
from nerdiag.formats.conll.reader import read
from nerdiag.formats.conll.table import layout_of
from nerdiag.formats.conll.writer import write

_OWN_SUFFIXES = (".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes", ".conllu", ".conllup", ".cupt")


def sniff(source: Source) -> float:
    head = "" if source.suffix in WORKBOOK_SUFFIXES else source.head
    if head.startswith(("#FORMAT=WebAnno", "<?xml")) or source.suffix in (".json", ".jsonl"):
        return 0.0
    reading = Reading(source)
    layouts = (layout_of(page, reading.options) for page in pages(reading, only_start=True))
    if any(layout and layout.evident for layout in layouts):
        return 0.8
    return 0.3 if source.suffix in _OWN_SUFFIXES or head.startswith("-DOCSTART-") else 0.0


def _patch(edit: FileEdit) -> Patch:
    # Imported here, as below, since most commands only read.
    from nerdiag.formats.conll.patch import patch

    return patch(edit)


def _has_room_for_gold(reading: Reading, records: Sequence[Record]) -> bool:
    from nerdiag.formats.conll.patch import has_room_for_gold

    return has_room_for_gold(reading, records)


_SUFFIXES = (*_OWN_SUFFIXES, ".tsv", ".txt", *WORKBOOK_SUFFIXES)
FORMAT = Format(
    "conll",
    "CoNLL columns",
    _SUFFIXES,
    sniff,
    read,
    write,
    patch=_patch,
    has_room_for_gold=_has_room_for_gold,
    has_token_rows=True,
)
