"""Sentiment triplets: `sentence####[([1], [3, 4], 'POS')]` lines, and the JSON of the GTS release."""

import re
from itertools import product
from typing import Any

from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.json_input import (
    Malformed,
    get_list,
    get_str,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.quoted_entities import relation_or_triplet
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.tags import TagColumn, decode
from nerdiag.formats.common.token_rows import TokenRow, gather, token_span

_SEPARATOR = "####"
_LINE = re.compile(r"####[ \t]*\[\s*(?:\]|[(\[]\s*\[\s*-?\d)")
# The list is a Python literal. A pattern reads it without running, or even compiling, any of it.
_TRIPLET = re.compile(
    r"""[(\[]\s*+\[([-\d,\s]*+)\]\s*+,\s*+\[([-\d,\s]*+)\]\s*+,\s*+['"]([^'"]++)['"]\s*+[)\]]"""
)
_PUNCTUATION = re.compile(r"\[[\s,]*\]")


def _is_gts(item: dict[str, Any]) -> bool:
    triples = item.get("triples")
    return isinstance(triples, list) and any(isinstance(t, dict) and "target_tags" in t for t in triples)


def sniff(source: Source) -> float:
    if items := sample_items(source):
        return 0.95 * any(map(_is_gts, items))
    lines = [line for line in source.head.splitlines()[:40] if line.strip()]
    return 0.95 * (2 * sum(bool(_LINE.search(line)) for line in lines) >= max(len(lines), 1))


def read(reading: Reading) -> list[Record]:
    rows = []
    if sample_items(reading.source):
        for line, item in json_items(reading):
            with guarded(reading, line):
                rows.append(_gts_row(reading, line, item))
        reading.note(
            "info", "polarity-names", "Polarities are named POS, NEG and NEU, as in ASTE text files."
        )
    else:
        for number, text in enumerate(re.split(r"\r\r?\n|\r|\n", reading.source.text), 1):
            if text.strip():
                with guarded(reading, number):
                    rows.append(_text_row(number, text))
    for row in rows:
        row.spans = list({argument.span: None for link in row.links for argument in link.arguments})
    return gather(reading, rows)


def _text_row(line: int, text: str) -> TokenRow:
    sentence, *fields = text.lstrip("\ufeff").split(_SEPARATOR)
    if not fields:
        raise Malformed(f"it has no {_SEPARATOR} between the sentence and its triplets.")
    # A sentence that ends in # shares that character with the separator.
    sentence += "#" * (len(fields[0]) - len(fields[0].lstrip("#")))
    literal = fields[-1].lstrip("#").strip()
    if not _PUNCTUATION.fullmatch(_TRIPLET.sub("", literal)):
        raise Malformed("its last field should be a list such as [([1, 2], [0], 'POS')].")
    links = [
        relation_or_triplet(label, _indexed(aspect, "aspect"), _indexed(opinion, "opinion"))
        for aspect, opinion, label in _TRIPLET.findall(literal)
    ]
    return TokenRow(line, sentence.split(), links=links)


def _indexed(indices: str, label: str) -> Span:
    return token_span(indices.replace(",", " ").split(), label)


def _gts_row(reading: Reading, line: int | None, item: Any) -> TokenRow:
    row = TokenRow.of(line, item, get_str(item, "sentence").split())
    for value in get_list(item, "triples"):
        with rejecting(reading, line, "triplet", value, row.rejected):
            row.links += _gts_links(value, len(row.words))
    return row


def _gts_links(value: Any, length: int) -> list[Link]:
    """One triple may mark several aspects and opinions; each combination is a triplet."""
    marked = []
    for key, label in (("target_tags", "aspect"), ("opinion_tags", "opinion")):
        letters = [cell.rpartition("\\")[2] for cell in get_str(value, key).split()]
        if len(letters) != length or not set(letters) <= {"B", "I", "O"} or set(letters) == {"O"}:
            raise Malformed(f"'{key}' should tag each of the {length} tokens B, I or O, and mark a span.")
        column = TagColumn.of([["O" if letter == "O" else f"{letter}-{label}" for letter in letters]])
        marked.append([Span.at(*span) for span in decode(column, "iob2").spans])
    return [relation_or_triplet(get_str(value, "sentiment"), *ends) for ends in product(*marked)]


FORMAT = Format("aste", "ASTE triplets", (".txt", ".json"), sniff, read)
