"""Telling unreadable annotation files from files that merely lie among annotations, such as notes."""

import json
import re
from collections.abc import Collection
from pathlib import Path

from nerdiag.formats.common.source import Source
from nerdiag.formats.registry import all_formats

_GENERAL = {"", ".txt", ".json", ".xml", ".csv", ".tsv", ".xlsx", ".xls", ".ods"}
_WITHOUT_A_READER = {".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".tar", ".zst"}
_DESCRIBING = {".stats", ".statistics", ".meta", ".metadata", ".info", ".config", ".schema", ".sarif"}
_ABOUT_THE_DATA = re.compile(
    r"((annotation|annotator|data(set)?|label|project)[ _-]?)?"
    r"(config|settings|schema|meta(data)?|manifest|info|state|stats|statistics|report|summary|guide(line)?s?"
    r"|instructions|notes?|todo|requirements|typesystem|exportedproject|annotators|assignments|users"
    r"|classes|vocab|map(ping)?)|labels|tags(et)?|label2id|id2label"
    r"|(entity|label|tag|class)[ _-]?(list|types|names|set)",
    re.IGNORECASE,
)
_TAG = re.compile(r"[ \t,]([BI]-\w+|O)\r?$", re.MULTILINE)
_OF_ANNOTATIONS = re.compile(
    r"start|begin|offset|span|entit|mention|token|annotation|\b(ner|label|tag|text)s?\b|\b[BI]-\w|[\0\ufffd]",
    re.IGNORECASE,
)


def is_unrelated(source: Source, suffixes: Collection[str]) -> bool:
    """Whether an unrecognised file is no annotation file. In doubt it is one, so that gates stay shut.

    `suffixes` are those of the annotation files beside it.
    """
    suffix, head = source.suffix, source.head.strip()
    if suffix in _DESCRIBING or (suffix in _GENERAL and _ABOUT_THE_DATA.fullmatch(source.stem)):
        return True
    # What an audit of this folder has left in it.
    if head.startswith("# nerdiag baseline"):
        return True
    # A zip's checksums show that nothing was cut, and doccano adds a blank file for a user with no work.
    if not head and not isinstance(source.path, Path):
        return True
    if suffix in suffixes or suffix in _WITHOUT_A_READER:
        return False
    if suffix in ("", ".txt") or not any(suffix in known.suffixes for known in all_formats()):
        return not head.startswith(("{", "[{", "<?xml")) and len(_TAG.findall(head)) < 2
    if suffix not in _GENERAL or not head or _OF_ANNOTATIONS.search(head):
        return False
    try:
        return suffix != ".json" or bool(json.loads(source.data))
    except (ValueError, RecursionError):
        return False
