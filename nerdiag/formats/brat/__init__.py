"""brat standoff: a text file, and beside it the annotations with their offsets."""

import re

from nerdiag.formats.brat.patcher import patch
from nerdiag.formats.brat.reader import read
from nerdiag.formats.brat.writer import write
from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source

_SUFFIXES = (".ann", ".a1", ".a2")
_TEXT_BOUND = re.compile(r"^T\d+\t\S+ \d+ \d+", re.MULTILINE)


def sniff(source: Source) -> float:
    if source.suffix not in _SUFFIXES:
        return 0.0
    return 0.9 if _TEXT_BOUND.search(source.head) and source.suffix != ".a2" else 0.7


FORMAT = Format(
    "brat",
    "brat standoff",
    _SUFFIXES,
    sniff,
    read,
    write,
    offsets_alone=True,
    patch=patch,
    mends_offsets=True,
    adds_repeats=True,
)
