"""One layer's data as the content of a file, so that the formats' own readers read it."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from nerdiag.core.errors import InputError
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.json_form import span_to_json
from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Entry, Format, Reading, Record
from nerdiag.formats.common.json_input import Malformed
from nerdiag.formats.common.source import Source
from nerdiag.formats.huggingface.reader import TAG_KEYS, TOKEN_KEYS
from nerdiag.formats.registry import all_formats, get_format
from nerdiag.formats.span_sheet.columns import is_header
from nerdiag.loading.memory import libraries, tables
from nerdiag.loading.memory.sequences import sentences_of
from nerdiag.loading.memory.tag_lists import TagLists, named_tags, shown, with_content, without_ignored
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import Input, rating


def sources_of(data: Any, layer: Input, options: LoadOptions) -> list[Input | TagLists]:
    """The data of `layer`, ready to be read. It is copied, never changed."""
    if isinstance(data, Corpus):
        return [with_content(layer, replace(get_format("jsonl"), read=lambda own: _records(data, own)))]
    try:
        rows = libraries.rows_of(data)
        if not rows:
            raise InputError("It is empty.", file=shown(layer), code="no-documents")
        if all(libraries.comes_from(row, "spacy", "SpanGroup") for row in rows):
            return [_as_json(layer, list(map(libraries.span_group_record, rows)), get_format("spacy-json"))]
        if libraries.comes_from(rows[0], "spacy"):
            packed = with_content(layer, get_format("spacy"), libraries.docbin_bytes(rows))
            docs = [doc for doc in rows if libraries.comes_from(doc, "spacy", "Doc")]
            return [replace(packed, words=[[token.text for token in doc] for doc in docs])]
        if all(isinstance(row, Mapping) for row in rows):
            return _from_records(rows, layer, options)
        if all(map(_is_spacy_example, rows)):
            return [_as_json(layer, [{**row[1], "text": row[0]} for row in rows], get_format("spacy-json"))]
        sentences = sentences_of(rows, is_tuple=isinstance(data, tuple))
        if sentences[0][0] is None:
            return [TagLists(layer, [tags for _, tags in sentences])]
        return _from_token_rows(
            [{"tokens": words, "ner_tags": tags} for words, tags in sentences], layer, options
        )
    except Malformed as error:
        raise InputError(f"It cannot be read: {error}", file=shown(layer), code="unknown-data") from None


def _is_spacy_example(row: Any) -> bool:
    """`(text, {"entities": [...]})`"""
    return (
        isinstance(row, list | tuple)
        and len(row) == 2
        and isinstance(row[0], str)
        and isinstance(row[1], dict)
    )


def _records(corpus: Corpus, reading: Reading) -> list[Record]:
    reading.schema = corpus.declared_schema
    reading.notices += corpus.notices
    records = [Record(document, []) for document in corpus.documents]
    for doc, index, annotation in corpus.annotations():
        layer = corpus.layers[index]
        records[doc].entries.append(
            Entry(annotation, layer.name, None if layer.role == "annotator" else layer.role)
        )
    return records


def _from_records(rows: list[Any], layer: Input, options: LoadOptions) -> list[Input | TagLists]:
    header = list({str(key): None for row in rows for key in row})
    lists = {key for row in rows for key, value in row.items() if _is_list(value)}
    for field in filter(None, (options.text_field, options.label_field)):
        if field not in header and not {"data", "spans"} & set(header):  # These may hold it, one level down.
            raise Malformed(f"it has no field '{field}', only {listing(header, 8)}.")
    if not lists and (columns := tables.token_columns(header, options)):
        return _from_token_rows(tables.sentence_rows(rows, columns), layer, options)
    if not lists and is_header(header):
        return list(_span_tables(header, rows, layer))
    values = {key for key in lists if not any(map(_is_nested, (row.get(key) for row in rows)))}
    tokens = next((key for key in (options.text_field, *TOKEN_KEYS) if key in values), None)
    tags = next((key for key in (options.label_field, *TAG_KEYS) if key in values), None)
    # An empty list under another name, such as `labels`, may be a list of spans.
    has_tags = tags in ("ner_tags", "tags") or any(_list(row.get(tags)) for row in rows)
    if options.label_field in header and tags != options.label_field:
        has_tags = False
    if has_tags and tokens:
        return _from_token_rows(rows, layer, options, tokens, str(tags))
    if has_tags and "text" not in header:
        return [TagLists(layer, [_list(row.get(tags)) for row in rows])]
    given = _as_json(layer, rows, get_format(options.format or "jsonl"))
    source = cast(Source, given.source)
    best = max(all_formats(), key=lambda candidate: rating(candidate, source))
    if not options.format and rating(best, source):
        return [replace(given, format=best)]
    if not (options.format or options.text_field or options.label_field):
        raise Malformed(
            f"its fields ({listing(header, 8)}) match no known format. Name the tokens or the text with "
            "text_field, and the tags or the spans with label_field."
        )
    return [given]


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _is_nested(value: Any) -> bool:
    return _is_list(value) and len(value) > 0 and (_is_list(value[0]) or isinstance(value[0], Mapping | Span))


def _list(value: Any) -> list[Any]:
    if not _is_list(value):
        return []
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _span_tables(header: list[str], rows: Sequence[tables.Row], layer: Input) -> Iterator[Input]:
    by_split = defaultdict(list)
    for row in rows:
        by_split[row.get("split") or layer.split].append(row)
    for split, own in by_split.items():
        content = tables.csv_bytes([name for name in header if name != "split"], own)
        yield with_content(replace(layer, split=split and str(split)), get_format("csv"), content)


def _from_token_rows(
    rows: Sequence[tables.Row],
    layer: Input,
    options: LoadOptions,
    tokens: str = "tokens",
    tags: str = "ner_tags",
) -> list[Input | TagLists]:
    """Each annotator's rows are a source of their own, so that the k-th copies of a sentence go together."""
    by_annotator: dict[str, dict[int, tables.Row]] = defaultdict(dict)
    words = [_list(row.get(tokens)) for row in rows]
    given = [_list(row.get(tags)) for row in rows]
    given = [
        own if len(own) == len(row) else without_ignored(own, [own])
        for own, row in zip(given, words, strict=True)
    ]
    seen = set()
    for index, (row, own) in enumerate(zip(rows, named_tags(given, layer, options), strict=True)):
        if len(own) != len(words[index]):
            message = (
                f"Sentence {index + 1:,} (index {index}) of {layer.path} has "
                f"{count(len(words[index]), 'token')} but {count(len(own), 'tag')}."
            )
            raise InputError(message, code="length-mismatch")
        kept = {key: value for key, value in row.items() if key not in (tokens, tags)}
        # A row that is repeated with its id, as in an oversampled dataset, is a sentence of its own.
        identity = repr([row.get(key) for key in ("id", "sent_id", "annotator", "split")] + words[index])
        if identity in seen:
            kept |= {"id": None, "sent_id": None}
        seen.add(identity)
        by_annotator[str(row.get("annotator"))][index] = kept | {"tokens": words[index], "ner_tags": own}
    reader = get_format("huggingface")

    def read(reading: Reading) -> Any:
        # The fields have their usual names by now. A chosen one is read alone, without inner levels.
        fields = replace(
            options, text_field=None, label_field="ner_tags" if options.label_field == tags else None
        )
        return reader.read(replace(reading, options=fields))

    return [
        replace(
            _as_json(layer, [own.get(index) for index in range(max(own) + 1)], replace(reader, read=read)),
            words=[words[index] for index in own],
        )
        for own in by_annotator.values()
    ]


def _as_json(layer: Input, rows: Sequence[Any], chosen: Format) -> Input:
    """One row on each line, so that a notice's line is the row's number. None leaves its line empty."""
    encode = json.JSONEncoder(default=_plain, skipkeys=True).encode
    try:
        lines = ["" if row is None else encode(row) for row in rows]
    except (ValueError, RecursionError):
        raise Malformed("a record contains itself.") from None
    return with_content(layer, chosen, "\n".join(lines).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, Span):
        return span_to_json(value)
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
