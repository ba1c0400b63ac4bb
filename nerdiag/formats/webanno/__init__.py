"""WebAnno TSV, as WebAnno and INCEpTION export it."""

import re

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source
from nerdiag.formats.webanno.old_versions import START, is_old_version
from nerdiag.formats.webanno.patcher import patch
from nerdiag.formats.webanno.reader import VERSION, read
from nerdiag.formats.webanno.writer import write

_FIRST_LINE = re.compile(rf'(?:^|[\r\n])[ \t"]*{VERSION.pattern}')


def sniff(source: Source) -> float:
    if "#" not in source.head[:START]:
        return 0.0
    return 0.95 if _FIRST_LINE.search(source.head, 0, START) or is_old_version(source.head) else 0.0


FORMAT = Format("webanno", "WebAnno TSV 3", (".tsv",), sniff, read, write, span_layers=True, patch=patch)
