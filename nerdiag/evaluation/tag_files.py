"""Column files: which columns hold the predictions, and a direct route for the usual files."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nerdiag.base.notices import Notice
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.coverage import Coverage
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span_table import CONTIGUOUS, NO_DETAILS, SpanTable
from nerdiag.formats.catalogue.conll.layout import find_layout
from nerdiag.formats.catalogue.conll.reader import Text, documents_of, join_tokens, report_rare_labels
from nerdiag.formats.catalogue.conll.table import SAMPLE_CHARACTERS, Table, read_table, whole_lines
from nerdiag.formats.contract import Reading
from nerdiag.formats.source import Source
from nerdiag.formats.tags import read_column
from nerdiag.loading.labels import apply_label_choices
from nerdiag.loading.letters import non_space
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.path_parts import split_of
from nerdiag.loading.pool import text_id
from nerdiag.loading.walking import PathLike, Walker, parse_input

_ZEROS = str.maketrans("123456789", "0" * 9)
_PLACEHOLDER = re.compile(r"unk|[\W_]+(?:unk|unknown|oov|num)[\W_]+")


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
        text = replace(text, start=corpus.tokens.start, end=corpus.tokens.end)
    spans = _spans(reading, table, text, corpus.offsets)
    if (spans.end > corpus.lengths[spans.doc]).any():
        return None
    return Tagged(spans, [*source.notices, *reading.notices])


def _same_but_normalised(text: Text, corpus: Corpus) -> bool:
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


def read_lone_file(path: PathLike, options: LoadOptions) -> Corpus | None:
    """What `load` makes of one file with one tag column and no ids, less the raw tags; or else None.

    With nothing to match or align, this needs no object for each span, and takes a third of the time.
    """
    given = parse_input(path)
    if options.columns or options.document_unit or not os.path.isfile(given.path):  # noqa: PTH113 (never raises)
        return None
    walker = Walker(options, [])
    found = [inner for file in walker.files(given) for inner in walker.identified(file)]
    if [(file.zip, file.format and file.format.name) for file in found] != [(None, "conll")]:
        return None
    source = found[0].source
    reading = Reading(source, options)
    if (plain := _plain_table(reading)) is None:
        return None
    table, text = plain
    if table.grid.comments or any(table.documents.values()) or len(text.bounds) < 3:
        return None
    spans = _spans(reading, table, text, text.start[text.bounds[:-1]]).normalised()
    report_rare_labels(reading, table)
    notices = (*source.notices, *reading.notices)
    if any(notice.level == "error" for notice in notices):
        return None
    split = split_of((given.path.absolute().parent.name, source.stem), in_name=True)
    meta, copies, documents = {"split": split} if split else {}, Counter[str](), []
    for each in documents_of(reading, table, text):
        copies[name := text_id(non_space(each.text))] += 1
        documents.append(Document(f"{name}-{copies[name]}", each.text, each.tokens, each.sentences, meta))
    layers = (Layer(given.name or source.stem, "gold"),)
    coverage = whole_coverage(text.end[text.bounds[1:] - 1] - text.start[text.bounds[:-1]])
    corpus = Corpus(
        tuple(documents), layers, spans, coverage, notices=notices, origins=(source.origin("conll"),)
    )
    return apply_label_choices(corpus, options)


def whole_coverage(lengths: Ints) -> Coverage:
    docs = np.arange(len(lengths))
    return Coverage(docs, np.zeros_like(docs), np.zeros_like(docs), lengths)


def _plain_table(reading: Reading) -> tuple[Table, Text] | None:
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


def _spans(reading: Reading, table: Table, text: Text, document_starts: Ints) -> SpanTable:
    levels = [read_column(reading, column, table.grid.line) for column in table.columns.values()]
    start = text.start[np.concatenate([level.first for level in levels])]
    end = text.end[np.concatenate([level.stop for level in levels]) - 1]
    doc = document_starts.searchsorted(start, side="right") - 1
    labels = [name for level in levels for name in level.names]
    before = np.cumsum([0, *(len(level.names) for level in levels)])
    label = np.concatenate([level.label + before[number] for number, level in enumerate(levels)])
    layer, shape, detail = (np.full(len(doc), value) for value in (0, CONTIGUOUS, NO_DETAILS))
    shift = document_starts[doc]
    return SpanTable(doc, layer, start - shift, end - shift, shape, label, detail, tuple(labels))
