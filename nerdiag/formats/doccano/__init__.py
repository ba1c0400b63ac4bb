"""doccano's JSONL, from its 2018 exports to today's."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.json_patching import names_several
from nerdiag.formats.doccano.patcher import patch
from nerdiag.formats.doccano.reader import read, sniff
from nerdiag.formats.doccano.writer import write

FORMAT = Format(
    "doccano",
    "doccano",
    (".jsonl", ".json"),
    sniff,
    read,
    write,
    patch=patch,
    mends_offsets=True,
    has_room_for_gold=names_several,
)
