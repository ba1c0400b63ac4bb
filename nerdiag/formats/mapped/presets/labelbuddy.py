"""labelbuddy's exports. One without its texts names each by its MD5 checksum."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Span
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.json_input import json_items, sample_items
from nerdiag.formats.common.source import Source
from nerdiag.formats.mapped.extraction import Extraction, Work, gathered
from nerdiag.formats.mapped.placing import placed
from nerdiag.formats.mapped.presets.nearby import files_in, text_folders
from nerdiag.formats.mapped.trees import records
from nerdiag.formats.mapped.writeback.patcher import MappedPatcher

_CHECKSUM = "utf8_text_md5_checksum"
_FIELDS = {
    "text": "text",
    "document": _CHECKSUM,
    "start": "annotations.*.start_char",
    "end": "annotations.*.end_char",
    "label": "annotations.*.label_name",
}


def _sniff(source: Source) -> float:
    items = sample_items(source)
    return 0.95 * any(_CHECKSUM in item and isinstance(item.get("annotations"), list) for item in items)


def _read(reading: Reading) -> list[Record]:
    works = gathered(Extraction(_FIELDS), records(reading))
    for work in works:
        for at, mark in enumerate(work.marks):
            details = {key: one for key, one in (mark.details or {}).items() if not key.endswith("_byte")}
            work.marks[at] = mark._replace(details=details)
    _add_texts(reading, [work for work in works if work.text is None])
    return placed(reading.counting("codepoints"), works)


def _add_texts(reading: Reading, works: Sequence[Work]) -> None:
    for folder in text_folders(reading, "documents") if works else ():
        if (key := ("checksums", str(folder))) not in reading.memo:
            files = files_in(folder, (".json", ".jsonl", ".txt"))
            found = [
                (source, text)
                for source in (Source(file, reading.source.encoding) for file in files)
                for text in _texts(source)
            ]
            # Texts that nobody annotated are no one's missing work either.
            plain = [source for source in dict(found) if not _sniff(source)]
            reading.memo[key] = plain, {_checksum(text): text for _, text in found}
        plain, texts = reading.memo[key]
        if known := [work for work in works if work.text is None and work.document in texts]:
            reading.source.companions += plain
        for work in known:
            work.text = texts[work.document]


def _checksum(text: str) -> str:
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def _texts(source: Source) -> Iterator[str]:
    """labelbuddy imports each line of a text file as a document."""
    with suppress(InputError):
        if source.suffix == ".txt":
            yield from (source.text, *source.text.splitlines())
            return
        for _, item in json_items(Reading(source)):
            if isinstance(item, dict) and isinstance(item.get("text"), str):
                yield item["text"]


class _Patcher(MappedPatcher):
    bookkeeping = ("start_byte", "end_byte")

    def after_move(self, node: Any, span: Span, text: str) -> None:
        for key, position in zip(self.bookkeeping, (span.start, span.end), strict=True):
            if key in node and is_stand_in(text):
                del node[key]
            elif key in node:
                node[key] = len(text[:position].encode())


FORMAT = Format(
    "labelbuddy", "labelbuddy", (".jsonl", ".json"), _sniff, _read, patch=lambda edit: _Patcher(edit).patch()
)
