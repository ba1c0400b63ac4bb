"""Column files: which columns hold the predictions, and a direct route for those with gold's tokens."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from nerdiag.core.notices import Notice
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.corpus import Corpus, Key
from nerdiag.corpus.span import Rejected
from nerdiag.corpus.span_columns import SpanColumns
from nerdiag.corpus.span_table import SpanTable
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.tags import read_column
from nerdiag.formats.conll.layout import find_layout
from nerdiag.formats.conll.reader import JoinedTokens, join_tokens, unknown_tags
from nerdiag.formats.conll.table import SAMPLE_CHARACTERS, TokenTable, read_table, whole_lines
from nerdiag.loading.options import LoadOptions

_ZEROS = str.maketrans("123456789", "0" * 9)
_PLACEHOLDER = re.compile(r"unk|[\W_]+(?:unk|unknown|oov|num)[\W_]+")


@dataclass(frozen=True, eq=False)
class Tagged:
    """One file's spans on a corpus's documents, with layer number 0."""

    spans: SpanTable
    notices: list[Notice]
    rejected: Mapping[Key, tuple[Rejected, ...]]


def with_predicted_columns(
    source: Source, corpus: Corpus, options: LoadOptions, notices: list[Notice]
) -> LoadOptions:
    """Options that read only the last tag column, or as many of the last as gold has nesting levels.

    How alike the columns are must not decide this: a poor model would have gold's column counted as its own.
    """
    layout = find_layout(whole_lines(source.head[:SAMPLE_CHARACTERS]), options)
    if layout is None or len(layout.tags) < 2 or options.tag_columns or options.columns == "annotators":
        return options
    levels = max((len(meta.get("tags", ())) for meta in corpus.annotation_meta.values()), default=0)
    kept = layout.tags[-(levels or (len(layout.tags) if options.columns else 1)) :]
    if kept == layout.tags:
        return replace(options, columns="levels")
    which = "last tag column" if len(kept) == 1 else f"last {len(kept)} tag columns"
    message = f"Predictions were read from the {which}. --tag-columns chooses otherwise."
    notices.append(Notice("info", "prediction-column", message, source.name))
    return replace(options, tag_columns=tuple(column - layout.width for column in kept), columns="levels")


def read_on_same_text(source: Source, corpus: Corpus, options: LoadOptions) -> Tagged | None:
    """The spans of a file whose tokens are the corpus's, or None if it needs aligning."""
    reading = Reading(source, options)
    if (plain := _plain_table(reading)) is None:
        return None
    table, text = plain
    if text.text != corpus.text and text.text.replace("\n", " ") != corpus.text.replace("\n", " "):
        if not _same_but_normalised(text, corpus):
            return None
        message = (
            "Its tokens are gold's but for spacing, case, digits or <unk>, and were matched by position."
        )
        reading.note("info", "matched-by-position", message)
        text = replace(text, text=corpus.text, start=corpus.tokens.start, end=corpus.tokens.end)
    spans = _spans(reading, table, text, corpus.offsets)
    if (spans.end > corpus.lengths[spans.doc]).any():
        return None
    rejected: dict[Key, tuple[Rejected, ...]] = {}
    for token, one in unknown_tags(table.columns.values(), text):
        doc = int(corpus.offsets.searchsorted(text.start[token], side="right")) - 1
        start = int(text.start[token] - corpus.offsets[doc])
        rejected[doc, 0] = (*rejected.get((doc, 0), ()), one.claiming((start, start + 1)))
    return Tagged(spans, [*source.notices, *reading.notices], rejected)


def _same_but_normalised(text: JoinedTokens, corpus: Corpus) -> bool:
    """Taggers often write the tokens that they saw, in place of those that they were given."""
    tokens = corpus.tokens
    if len(tokens) != len(text.start):
        return False
    pairs = zip(
        _normalised(text.text, text.start, text.end),
        _normalised(corpus.text, tokens.start, tokens.end),
        strict=True,
    )
    return all(word == given or _PLACEHOLDER.fullmatch(word) for word, given in pairs)


def _normalised(text: str, start: Ints, end: Ints) -> Iterator[str]:
    return (text[a:b].lower().translate(_ZEROS) for a, b in zip(start.tolist(), end.tolist(), strict=True))


def _plain_table(reading: Reading) -> tuple[TokenTable, JoinedTokens] | None:
    """None unless the file is one layer's tags on every token."""
    table = read_table(reading)
    if table is None or table.groups or table.grid.layout.hipe:
        return None
    if len(table.columns) > 1 and reading.options.columns != "levels":
        return None
    if any(column.unseen.any() for column in table.columns.values()):
        return None
    text = join_tokens(reading, table)
    return None if text is None or len(text.rows) < len(table.grid) else (table, text)


def _spans(reading: Reading, table: TokenTable, text: JoinedTokens, document_starts: Ints) -> SpanTable:
    levels = [read_column(reading, column, table.grid.line) for column in table.columns.values()]
    start = text.start[np.concatenate([level.first for level in levels])]
    end = text.end[np.concatenate([level.stop for level in levels]) - 1]
    # Shapes are (spans,). Offsets count from the start of the corpus until `shift` is taken off.
    doc = document_starts.searchsorted(start, side="right") - 1
    labels = [name for level in levels for name in level.names]
    # Each level numbers its own labels, so its codes move past those of the levels before it.
    before = np.cumsum([0, *(len(level.names) for level in levels)])
    label = np.concatenate([level.label + before[number] for number, level in enumerate(levels)])
    shift = document_starts[doc]
    return SpanTable.of_columns(SpanColumns(start - shift, end - shift, label, labels), doc, 0)
