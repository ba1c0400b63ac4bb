"""A corpus's annotations as a pandas DataFrame or a Hugging Face dataset, both of which `load` reads back."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from nerdiag.core.errors import InputError, import_extra
from nerdiag.core.wording import count, listing
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.repeats import apart
from nerdiag.corpus.span import Annotation, Span
from nerdiag.corpus.stand_ins import known_words, real_text
from nerdiag.corpus.tag_options import TagOptions
from nerdiag.corpus.tag_rows import all_tags, tag_columns, tag_rows
from nerdiag.corpus.token_layout import CHANGES, lay_out

if TYPE_CHECKING:
    import pandas as pd

SPAN_COLUMNS = (
    "document", "annotator", "role", "start", "end", "label", "span_text", "fragments", "score", "attributes",
    "document_text",
)  # fmt: skip
LABELS_COLUMN = "document_labels"
"""A further column, where there are any."""


def span_cells(span: Span, text: str) -> dict[str, Any]:
    """A span's part of a row in a span table. What it lacks is None."""
    pieces = ";".join(f"{start}-{end}" for start, end in span.fragments)
    return {
        "start": span.start,
        "end": span.end,
        "label": span.label,
        "span_text": known_words(text, span.fragments),
        "fragments": pieces if len(span.fragments) > 1 else None,
        "score": span.score,
        "attributes": deepcopy(dict(span.attributes)) if span.attributes else None,
    }


def span_frame(work: Iterable[tuple[Document, Layer, Annotation]]) -> "pd.DataFrame":
    """A row for each span, and one with no span where a layer read a document and found nothing."""
    import pandas as pd

    rows, annotations = [], []
    for document, layer, annotation in work:
        annotations.append(annotation)
        shared: dict[str, Any] = {"document": document.id, "annotator": layer.name, "role": layer.role}
        shared |= {"document_text": real_text(document.text), "split": document.meta.get("split")}
        if annotation.document_labels:
            shared[LABELS_COLUMN] = deepcopy(dict(annotation.document_labels))
        rows += [shared | span_cells(span, document.text) for span in apart(annotation.spans)] or [shared]
    _warn("A DataFrame", _never_held(annotations))
    further = [name for name in (LABELS_COLUMN, "split") if any(row.get(name) for row in rows)]
    frame = pd.DataFrame(rows, columns=[*SPAN_COLUMNS, *further])
    return frame.astype({"start": "Int64", "end": "Int64", "score": "float64"})


def tag_dataset(
    work: Sequence[tuple[Document, Annotation]],
    labels: Sequence[str],
    names: Sequence[str],
    options: TagOptions,
) -> Any:
    """One layer's sentences. The tags are numbered as `names`, or else in the order of `labels`."""
    datasets = import_extra("datasets", extra="datasets", purpose="Making a Hugging Face dataset")
    layouts = [lay_out(document, annotation.spans, options) for document, annotation in work]
    columns, names = tag_columns(layouts), list(names) or all_tags(labels, options.scheme)
    numbers = {name: number for number, name in enumerate(names)}
    by_split = defaultdict(list)
    for (document, annotation), layout in zip(work, layouts, strict=True):
        for row in tag_rows(document, annotation, layout, columns, options.scheme):
            if unknown := sorted({tag for column in columns for tag in row[column]} - numbers.keys()):
                raise InputError(f"tag_names lacks {listing(unknown)}.", code="bad-option")
            row |= {column: [numbers[tag] for tag in row[column]] for column in columns}
            by_split[document.meta.get("split")].append(row)
    changes = Counter(code for layout in layouts for code, _ in layout.changes)
    lost = [f"{count(number, 'span')} will be {CHANGES[code]}" for code, number in changes.items()]
    annotations = [annotation for _, annotation in work]
    if detailed := sum(bool(s.attributes) or s.score is not None for one in annotations for s in one.spans):
        lost.append(f"{count(detailed, 'span')} will lose attributes or a score")
    if labelled := sum(bool(one.document_labels) for one in annotations):
        lost.append(f"{count(labelled, 'annotation')} will lose document labels")
    if blank := sum(not layout.tokens.starts for layout in layouts):
        lost.append(f"{count(blank, 'document')} without a word will be left out")
    _warn("A dataset", [*lost, *_never_held(annotations)])
    text = datasets.Value("string")
    features = {"document_id": text, "text": text, "tokens": datasets.Sequence(text)}
    features |= {column: datasets.Sequence(datasets.ClassLabel(names=names)) for column in columns}

    def dataset(rows: list[dict[str, Any]]) -> Any:
        cells = {column: [row[column] for row in rows] for column in features}
        return datasets.Dataset.from_dict(cells, datasets.Features(features))

    if not any(by_split):
        return dataset([row for rows in by_split.values() for row in rows])
    parts: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for split, rows in by_split.items():
        parts["validation" if split == "val" else str(split or "unassigned")] += rows
    return datasets.DatasetDict({split: dataset(rows) for split, rows in parts.items()})


def _never_held(annotations: Sequence[Annotation]) -> list[str]:
    """What neither form can hold."""
    links = sum(len(one.links) for one in annotations)
    regions = sum(bool(span.regions) for one in annotations for span in one.spans)
    partial = sum(one.covered is not None for one in annotations)
    unplaced = sum(len(one.rejected) for one in annotations)
    losses = [
        (links, "link", "will be left out"),
        (regions, "span", "will lose image regions"),
        (partial, "partly read document", "will look as if nothing was found in the rest"),
        (unplaced, "annotation", "with no place in the text will no longer count against a model"),
    ]
    return [f"{count(number, noun)} {outcome}" for number, noun, outcome in losses if number]


def _warn(form: str, losses: Sequence[str]) -> None:
    if losses:
        # The caller of the corpus's method is three frames above.
        warnings.warn(f"{form} cannot hold everything: {'; '.join(losses)}.", stacklevel=4)
