"""nerdiag's own JSON lines: one line for each document and annotator."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.json_patching import names_several
from nerdiag.formats.native.patcher import patch
from nerdiag.formats.native.reader import read, sniff
from nerdiag.formats.native.writer import write

FORMAT = Format(
    "jsonl",
    "nerdiag JSONL",
    (".jsonl", ".json"),
    sniff,
    read,
    write,
    many_layers=True,
    offsets_alone=True,
    span_layers=True,
    patch=patch,
    mends_offsets=True,
    has_room_for_gold=names_several,
)
