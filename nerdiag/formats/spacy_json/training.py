"""The training files of spaCy 2: paragraphs of sentences of tokens with BILUO tags."""

from collections.abc import Sequence
from typing import Any

from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import Item, get_list, get_name, get_str, guarded
from nerdiag.formats.common.token_rows import TokenRow, add_tags, document_record


def read_training(reading: Reading, items: Sequence[Item]) -> list[Record]:
    """Each paragraph is a document, as it is for spaCy."""
    paragraphs: list[tuple[list[TokenRow], str | None]] = []
    tags: list[list[str]] = []
    for line, item in items:
        with guarded(reading, line):
            name, given = get_name(item, "id", ""), get_list(item, "paragraphs")
            for number, paragraph in enumerate(given, 1):
                own = f"{name}-{number}" if name and len(given) > 1 else name
                with guarded(reading, line):
                    sentences = [
                        get_list(sentence, "tokens") for sentence in get_list(paragraph, "sentences")
                    ]
                    words = [[get_name(token, "orth") for token in tokens] for tokens in sentences]
                    written = [[_tag(token) for token in tokens] for tokens in sentences]
                    paragraphs.append(
                        ([TokenRow(line, row, own) for row in words], get_str(paragraph, "raw", None))
                    )
                    tags += written
    add_tags(reading, [row for rows, _ in paragraphs for row in rows], tags, sets_coverage=True)
    return [document_record(reading, rows, raw) for rows, raw in paragraphs if rows]


def _tag(token: Any) -> str:
    tag = get_str(token, "ner", "-")
    return "?" if tag in ("-", "") else tag
