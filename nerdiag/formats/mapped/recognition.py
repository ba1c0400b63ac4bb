"""Whether a file holds spans that a mapping can read."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import MemorySource, Source, folder_of
from nerdiag.formats.common.text_shelves import children
from nerdiag.formats.common.xml_input import root_tag
from nerdiag.formats.mapped.joins import Tables
from nerdiag.formats.mapped.names import suggests, words
from nerdiag.formats.mapped.paths import depth, is_key
from nerdiag.formats.mapped.proposal import Proposal, propose
from nerdiag.formats.mapped.roles import Fields, locator
from nerdiag.formats.mapped.sample import Sample
from nerdiag.formats.mapped.trees import first_records

# Below every format that has seen a span of its own, and above those that have only seen an empty list.
_FOUND = 0.45
# Below those, for a file that has only an empty list itself.
_EMPTY = 0.35
# Above the loose formats that would read the same file without its text, its annotators or its labels.
_SEES_MORE = 0.93
# Above CoNLL, for a table with a header and one span in each row.
_TABLE = 0.82
_RECORDS, _SIBLINGS = 40, 5
_XML_OFFSETS = re.compile(
    r"(?i)[<\s][\w:-]*(start|begin|offset|from|span|position)[\w-]*\s*[=>]|<\w*annotations\s*/?>"
)
_EMPTY_ELEMENT = re.compile(r"<([\w:-]+)\s*(?:/>|>\s*</)")
_GLANCE = 8192
# A key for the annotator, other than the native one beside the text.
_OTHER_ANNOTATOR = re.compile(
    r'(?i)(worker|coder|rater|label+er|tagger|ed_?by|annotator\w)\w*"\s*:|\[\s*\{[^]]*"annotator"\s*:'
)
_OFFSET_COLUMN = re.compile(r"(?i)\t[^\t]*(start|begin|offset|span|word|token|position|index)")
# A first line like this names no field, so the file is left to CoNLL.
_TAGGED_TOKEN = re.compile(r"[^\t\n]*(\t(O|[BI]-[\w.-]+))+\t*\r?\n")
_OTHER_XML = ("XMI", "TEI", "teiCorpus", "html", "svg", "GateDocument", "typeSystemDescription")


def highest_rating(source: Source) -> float:
    if not source.is_zip and _TAGGED_TOKEN.match(source.head):
        return _FOUND
    if source.is_zip or source.suffix in (".csv", ".tsv", ".xls"):
        return _SEES_MORE
    if _is_json(source):
        return _SEES_MORE if _OTHER_ANNOTATOR.search(source.head[:_GLANCE]) else _FOUND
    return _SEES_MORE if _OFFSET_COLUMN.search(source.head[:_GLANCE].partition("\n")[0]) else _FOUND


def sniff(source: Source) -> float:
    if not source.is_zip and (root := root_tag(source)):
        if root in _OTHER_XML:
            return 0
        if not _XML_OFFSETS.search(source.head):
            has_list = any(suggests(name, "spans") for name in set(_EMPTY_ELEMENT.findall(source.head)))
            return _EMPTY if has_list and _is_empty_like_a_sibling(source, first_records(source, 1)) else 0
    trees = first_records(source, _RECORDS)
    proposal = _proposal(source, trees)
    if proposal is None:
        return _EMPTY if _is_empty_like_a_sibling(source, trees) else 0
    fields = proposal.fields
    if "join" in fields:
        return _SEES_MORE
    is_json = _is_json(source)
    # Those formats look for the annotator beside the text only; doccano also knows a span's user.
    annotator = fields.get("annotator", "")
    missed = (
        depth(annotator) and not is_key(annotator) and words(annotator) != "user"
        if fields.get("text") == "text"
        else False
    )
    if (
        is_json
        and "start" in fields
        and (missed or ("tokens" in fields and annotator not in ("", "annotator")))
    ):
        return _SEES_MORE
    is_table = not is_json and not root_tag(source)
    # A span table would take a cell of numbers named `span` for a quote.
    if is_table and proposal.has_text and locator(fields) in ("range", "positions"):
        return _SEES_MORE
    checked = proposal.has_text and "start" in fields and ("quote" in fields or depth(fields["start"]) > 0)
    return _TABLE if is_table and (checked or "markup" in fields or _lists_phrases(trees, fields)) else _FOUND


def _lists_phrases(trees: Sequence[Any], fields: Fields) -> bool:
    """Whether people's quotes often have several words, which a row for each token would not."""
    if locator(fields) != "quote" or "annotator" not in fields:
        return False
    quotes = [mark.quote or "" for work in Sample(trees).works(fields) for mark in work.marks]
    return sum(" " in one for one in quotes) * 4 > len(quotes)


def has_fields(source: Source, given: Fields, *, claimed: bool) -> bool:
    """Whether the user's fields lead to spans in this file. A `claimed` file needs its offsets named."""
    if not given or (claimed and locator(given) in (None, "quote")):
        return False
    try:
        trees = first_records(source, _RECORDS)
    except InputError:
        return False
    proposal = propose(trees, {role: given[role] for role in given if role != "join"})
    return proposal is not None and any(work.marks for work in Sample(trees).works(proposal.fields))


def _is_json(source: Source) -> bool:
    return source.head.lstrip().startswith(("{", "["))


def _proposal(source: Source, trees: Sequence[Any]) -> Proposal | None:
    return propose(trees, {}, Tables(Reading(source), trees)) if trees else None


def _is_empty_like_a_sibling(source: Source, trees: Sequence[Any]) -> bool:
    """Someone who found nothing leaves a file like the others, with an empty list of spans."""
    if isinstance(source, MemorySource) or not trees or not all(isinstance(tree, dict) for tree in trees):
        return False
    if not any(
        suggests(key, "spans") and (value in ([], {}) or not str(value).strip())
        for key, value in trees[0].items()
    ):
        return False
    folder = folder_of(source.path)
    beside = (
        one
        for one in children(folder)
        if one.suffix.lower() == source.suffix and one.name != source.path.name
    )
    elsewhere = (
        one / source.path.name
        for one in children(folder_of(folder))
        if one.is_dir() and one.name != folder.name
    )
    for place in (*islice(beside, _SIBLINGS), *islice(elsewhere, _SIBLINGS)):
        if place.exists() and place.is_file():
            other = first_records(sibling := Source(place, source.encoding), _RECORDS)
            if (
                other
                and isinstance(other[0], dict)
                and other[0].keys() == trees[0].keys()
                and _proposal(sibling, other)
            ):
                return True
    return False
