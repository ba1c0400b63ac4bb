"""spaCy's DocBin (`.spacy`)."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source
from nerdiag.formats.spacy_docbin.reader import read
from nerdiag.formats.spacy_docbin.writer import write


def sniff(source: Source) -> float:
    return 1.0 if source.suffix == ".spacy" else 0.0


FORMAT = Format("spacy", "spaCy DocBin", (".spacy",), sniff, read, write)
