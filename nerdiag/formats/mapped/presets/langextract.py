"""LangExtract's annotated documents. An extraction without an interval is found by its words."""

import re
from typing import Any

from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.json_input import sample_items
from nerdiag.formats.common.source import Source
from nerdiag.formats.mapped.extraction import Extraction, gathered
from nerdiag.formats.mapped.placing import placed
from nerdiag.formats.mapped.trees import records
from nerdiag.formats.mapped.writeback.patcher import MappedPatcher

_FIELDS = {
    "text": "text",
    "document": "document_id",
    "start": "extractions.*.char_interval.start_pos",
    "end": "extractions.*.char_interval.end_pos",
    "quote": "extractions.*.extraction_text",
    "label": "extractions.*.extraction_class",
}
_BOOKKEEPING = ("alignment_status", "extraction_index", "group_index")
_RANDOM_ID = re.compile(r"doc_[0-9a-f]{8}")


def _sniff(source: Source) -> float:
    return 0.95 * any(
        isinstance(found := item.get("extractions"), list)
        and ("extraction_class" in found[0] if found else "document_id" in item)
        for item in sample_items(source)
        if "text" in item
    )


def _read(reading: Reading) -> list[Record]:
    works = gathered(Extraction(_FIELDS), records(reading))
    for work in works:
        # Each run makes up new ids for documents that had none.
        work.document = "" if _RANDOM_ID.fullmatch(work.document) else work.document
        for at, mark in enumerate(work.marks):
            details = {key: one for key, one in (mark.details or {}).items() if key not in _BOOKKEEPING}
            # A fuzzy match covers other words than the model's, on purpose.
            exact = (mark.details or {}).get("alignment_status", "match_exact") == "match_exact"
            quote = mark.quote if exact or mark.kind == "quote" else None
            work.marks[at] = mark._replace(details=details, quote=quote)
    return placed(reading.counting("codepoints"), works, status="done")


class _Patcher(MappedPatcher):
    bookkeeping = _BOOKKEEPING

    def after_move(self, node: Any, span: Span, text: str) -> None:
        if "alignment_status" in node:
            node["alignment_status"] = "match_exact"


FORMAT = Format(
    "langextract",
    "LangExtract",
    (".jsonl", ".json"),
    _sniff,
    _read,
    patch=lambda edit: _Patcher(edit).patch(),
)
