"""MedTator and MAE XML: one document, with its text and a tag for each span or relation."""

import re

from nerdiag.formats.common.contract import Format
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.xml_input import root_tag
from nerdiag.formats.medtator.reader import read
from nerdiag.formats.medtator.writer import write

_TEXT_THEN_TAGS = re.compile(r"</TEXT>\s*<TAGS\s*/?>|<TEXT\s*/>\s*<TAGS\s*/?>")
_OPENING = re.compile(r"<TEXT>\s*<!\[CDATA\[")
_AFTER_TEXT = re.compile(r"</TEXT>\s*<(?!META)\w")


def sniff(source: Source) -> float:
    if not root_tag(source):
        return 0.0
    if "<TEXT" in source.head and _TEXT_THEN_TAGS.search(source.text):
        return 0.95
    if not _OPENING.search(source.head[:1000]):
        return 0.0
    # Other elements than TAGS hold another format's spans, which would go unread.
    return 0.6 if "<TAGS" in source.text or not _AFTER_TEXT.search(source.text) else 0.0


FORMAT = Format("medtator", "MedTator or MAE XML", (".xml",), sniff, read, write)
