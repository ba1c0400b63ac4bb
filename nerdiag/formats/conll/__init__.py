"""Column files with one token on each line: CoNLL-2002 and 2003, GermEval, UNER, CoNLL-U Plus, HIPE."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source
from nerdiag.formats.conll.layout import find_layout
from nerdiag.formats.conll.reader import read
from nerdiag.formats.conll.table import whole_lines
from nerdiag.formats.conll.writer import write
from nerdiag.formats.options import ReadOptions

_OWN_SUFFIXES = (".conll", ".iob", ".iob2", ".bio", ".bioes", ".bmes", ".conllu", ".conllup", ".cupt")


def sniff(source: Source) -> float:
    head = source.head
    if head.startswith("#FORMAT=WebAnno") or source.suffix in (".json", ".jsonl"):
        return 0.0
    if find_layout(whole_lines(head), ReadOptions()):
        return 0.8
    return 0.3 if source.suffix in _OWN_SUFFIXES or head.startswith("-DOCSTART-") else 0.0


FORMAT = Format("conll", "CoNLL columns", (*_OWN_SUFFIXES, ".tsv", ".txt"), sniff, read, write)
