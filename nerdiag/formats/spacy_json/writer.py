"""One layer as lines that `Doc.from_json` takes. Writing them needs no spaCy."""

from itertools import pairwise
from typing import Any

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.token_layout import TokenSpan
from nerdiag.formats.common.contract import ID_FIELD, Output
from nerdiag.formats.common.json_output import EncodedList, json_lines
from nerdiag.formats.common.losses import list_losses
from nerdiag.formats.common.spacy_layers import DEFAULT_GROUP
from nerdiag.formats.common.spacy_tokens import SpacyDoc, spacy_docs
from nerdiag.formats.options import WriteOptions


def write(corpus: Corpus, options: WriteOptions) -> Output:
    docs, changes = spacy_docs(corpus, options)
    losses = list_losses(corpus, "spaCy's JSON", holds=("metadata", "attributes", "document-labels"))
    return Output({"": json_lines(map(_line, docs))}, losses + changes)


def _line(doc: SpacyDoc) -> dict[str, Any]:
    text = doc.document.text

    def edges(first: int, stop: int) -> dict[str, int]:
        return {"start": doc.tokens[first][0], "end": doc.tokens[stop - 1][1]}

    def labelled(span: TokenSpan) -> dict[str, Any]:
        place = edges(*span[:2])
        return {
            **place,
            "label": span[2],
            "kb_id": doc.kb_ids.get(span, ""),
            "text": text[place["start"] : place["end"]],
        }

    spans = {span: labelled(span) for span in doc.spans}
    return {
        ID_FIELD: doc.document.id,
        "text": text,
        "ents": [spans[span] for span in doc.entities],
        "spans": {DEFAULT_GROUP: list(spans.values())},
        "sents": [edges(first, stop) for first, stop in pairwise([*doc.sentence_starts, len(doc.tokens)])],
        "tokens": EncodedList(
            f'{{"id": {number}, "start": {start}, "end": {end}}}'
            for number, (start, end) in enumerate(doc.tokens)
        ),
        **({"cats": doc.cats} if doc.cats else {}),
        "meta": dict(doc.document.meta),
    }
