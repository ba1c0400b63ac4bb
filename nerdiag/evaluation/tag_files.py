"""Predictions in column files: which columns hold them, and a direct route for the usual file."""

from dataclasses import dataclass, replace

import numpy as np

from nerdiag.base.notices import Notice
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span_table import CONTIGUOUS, NO_DETAILS, SpanTable
from nerdiag.corpus.words import numbered
from nerdiag.formats.conll.layout import find_layout
from nerdiag.formats.conll.reader import join_tokens
from nerdiag.formats.conll.table import SAMPLE_CHARACTERS, read_table, whole_lines
from nerdiag.formats.contract import Reading
from nerdiag.formats.source import Source
from nerdiag.formats.tags import read_column
from nerdiag.loading.options import LoadOptions


@dataclass(frozen=True, eq=False)
class Tagged:
    """One file's spans on a corpus's documents, with layer number 0."""

    spans: SpanTable
    notices: list[Notice]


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
    """The spans of a file whose tokens spell the corpus's text, or None if it needs aligning.

    Offsets in the file are then offsets in `Corpus.text`, wherever it breaks its documents.
    """
    reading = Reading(source, options)
    table = read_table(reading)
    if table is None or table.groups or table.grid.layout.hipe:
        return None
    if (len(table.columns) > 1 and options.columns != "levels") or any(
        column.unseen.any() for column in table.columns.values()
    ):
        return None
    text = join_tokens(reading, table)
    if text is None or len(text.rows) < len(table.grid):
        return None
    if text.text != corpus.text and text.text.replace("\n", " ") != corpus.text.replace("\n", " "):
        return None
    levels = [read_column(reading, column, table.grid.line) for column in table.columns.values()]
    start = text.start[np.concatenate([level.first for level in levels])]
    end = text.end[np.concatenate([level.stop for level in levels]) - 1]
    doc = corpus.offsets.searchsorted(start, side="right") - 1
    start, end = start - corpus.offsets[doc], end - corpus.offsets[doc]
    if (end > corpus.lengths[doc]).any():
        return None
    label, labels = numbered(name for level in levels for name in level.labels)
    layer, shape, detail = (np.full(len(doc), value) for value in (0, CONTIGUOUS, NO_DETAILS))
    spans = SpanTable(doc, layer, start, end, shape, label, detail, tuple(labels))
    return Tagged(spans, [*source.notices, *reading.notices])
