"""spaCy's DocBin (`.spacy`)."""

from nerdiag.formats.catalogue.spacy_docbin.reader import read
from nerdiag.formats.catalogue.spacy_docbin.writer import write
from nerdiag.formats.contract import Format
from nerdiag.formats.source import Source


def sniff(source: Source) -> float:
    return 1.0 if source.suffix == ".spacy" else 0.0


FORMAT = Format("spacy", "spaCy DocBin", (".spacy",), sniff, read, write)
