"""Other libraries' objects as plain rows or bytes. A library is imported only when given its object."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any

from nerdiag.formats.common.json_input import Malformed

# A mapping with one of these keys is data, since no annotator is called so.
_TEXT_COLUMNS = ("tokens", "words", "text")
ACCEPTED = (
    "Give lists of tags, (tokens, tags) pairs, records, a DataFrame, a Hugging Face dataset, spaCy Docs, "
    "a Corpus or a path; or a mapping of layer names to these."
)


def comes_from(value: object, library: str, kind: str | None = None) -> bool:
    """Like `isinstance`, without importing the library. With no `kind`, any of its classes will do."""
    return any(
        base.__module__.partition(".")[0] == library and kind in (None, base.__name__)
        for base in type(value).__mro__
    )


def is_table(mapping: Mapping[Any, Any]) -> bool:
    """Whether a mapping is one record, or columns as `dataset[:100]` gives them."""
    return any(column in mapping for column in _TEXT_COLUMNS)


def rows_of(data: Any) -> list[Any]:
    """One item for each row, record, sentence or Doc. The items may be the caller's own objects."""
    if comes_from(data, "pandas", "DataFrame"):
        return _frame_rows(data)
    if comes_from(data, "datasets", "Dataset") or comes_from(data, "datasets", "IterableDataset"):
        return _dataset_rows(data)
    if comes_from(data, "spacy"):
        return [data]
    if isinstance(data, Mapping) and is_table(data):
        return _mapping_rows(data)
    for method in ("tolist", "to_pylist", "to_dicts"):  # NumPy, pandas and PyTorch; Arrow; Polars
        if hasattr(data, method) and isinstance(rows := getattr(data, method)(), list):
            return rows
    if not isinstance(data, Iterable) or isinstance(data, bytes | set | Mapping) or hasattr(data, "read"):
        raise Malformed(f"it is of the type {type(data).__name__}. {ACCEPTED}")
    return list(data)


def _frame_rows(frame: Any) -> list[dict[str, Any]]:
    frame = frame.reset_index([name for name in frame.index.names if name and name not in frame.columns])
    names = list(map(str, frame.columns))
    if len(set(names)) < len(names):
        raise Malformed("two of its columns have the same name.")
    cells = frame.astype(object).where(frame.notna(), None)
    return [dict(zip(names, row, strict=True)) for row in cells.itertuples(index=False, name=None)]


def _mapping_rows(mapping: Mapping[str, Any]) -> list[Any]:
    key = next(column for column in _TEXT_COLUMNS if column in mapping)
    sizes = {len(column) if isinstance(column, Sized) else None for column in mapping.values()}
    if None in sizes or isinstance(mapping.get("text"), str):
        return [mapping]
    if key != "text" and all(isinstance(one, str) for one in mapping[key]):
        return [mapping]
    if len(sizes) > 1:
        raise Malformed("its columns differ in length.")
    return [dict(zip(mapping, row, strict=True)) for row in zip(*mapping.values(), strict=True)]


def _dataset_rows(dataset: Any) -> list[dict[str, Any]]:
    """The rows, with each `ClassLabel` id replaced by its name. -100 and -1 stay: they mean "no label"."""
    plain = dataset.with_format(None)
    rows = [dict(row) for row in plain]
    for column, feature in (plain.features or {}).items():
        if "ClassLabel" in repr(feature):
            for row in rows:
                row[column] = _with_names(row[column], feature)
    return rows


def _with_names(value: Any, feature: Any) -> Any:
    if isinstance(value, list):
        inner = feature[0] if isinstance(feature, list) else getattr(feature, "feature", feature)
        return [_with_names(one, inner) for one in value]
    if isinstance(value, dict):
        fields = getattr(feature, "feature", feature)
        return {
            key: _with_names(one, fields[key]) if isinstance(fields, dict) else one
            for key, one in value.items()
        }
    names = getattr(feature, "names", ())
    return names[value] if isinstance(value, int) and 0 <= value < len(names) else value


def docbin_bytes(docs: Sequence[Any]) -> bytes:
    """spaCy Docs, or DocBins, as the content of a `.spacy` file."""
    import srsly
    from spacy.tokens import DocBin

    if len(docs) == 1 and comes_from(docs[0], "spacy", "DocBin"):
        return bytes(docs[0].to_bytes())
    if not all(comes_from(doc, "spacy", "Doc") for doc in docs):
        raise Malformed("of spaCy's objects, give Docs, span groups or one DocBin.")
    packed = DocBin(docs=docs)
    # Extensions may hold anything, and spaCy fails on what it cannot pack. Only plain values are read.
    packed.store_user_data = True
    packed.user_data = [
        srsly.msgpack_dumps(
            {k: v for k, v in doc.user_data.items() if type(k) is str and type(v) in (str, int)}
        )
        for doc in docs
    ]
    return bytes(packed.to_bytes())


def span_group_record(group: Any) -> dict[str, Any]:
    """A spaCy span group in the form of `Doc.to_json`."""
    try:
        doc = group.doc
    except RuntimeError:
        raise Malformed("the Doc of a span group is gone. Keep the Docs in a list.") from None
    return {
        "text": doc.text,
        "tokens": [{"start": token.idx, "end": token.idx + len(token)} for token in doc],
        "ents": [
            {
                "start": span.start_char,
                "end": span.end_char,
                "label": span.label_,
                "kb_id": span.kb_id_ or None,
            }
            for span in group
        ],
    }
