"""spaCy's JSON forms: `Doc.to_json`, offset tuples, and the training files of spaCy 2."""

from nerdiag.formats.common.contract import Format
from nerdiag.formats.spacy_json.patcher import patch
from nerdiag.formats.spacy_json.reader import read, sniff
from nerdiag.formats.spacy_json.writer import write

FORMAT = Format(
    "spacy-json", "spaCy JSON", (".jsonl", ".json"), sniff, read, write, patch=patch, mends_offsets=True
)
