"""Counts that describe one layer or split."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.tables.structure import SHAPES, representation
from nerdiag.corpus.arrays import Ints, Mask, counts, sums
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.stand_ins import NO_TEXT


@dataclass(frozen=True, eq=False)
class Statistics:
    """`label_consistency` is the share of spans that carry the most common label of their exact string.

    `sentences` and `tokens` are those that the layer read in full. They are None without the text, as
    are the figures on strings unless every span has its quote.

    `lengths` has, for each length in tokens, the spans of that length, and the spans that a model with
    contiguous candidates up to that length could cover.
    """

    documents: int
    sentences: int | None
    tokens: int | None
    spans: int
    structure: dict[str, int]
    label_consistency: float | None
    distinct_strings: int | None
    lost_when_flat: int
    labels: pd.DataFrame
    lengths: pd.DataFrame
    nesting: pd.DataFrame
    inconsistent: pd.DataFrame

    @property
    def representation(self) -> str:
        return representation(self.structure)

    def to_json(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "sentences": self.sentences,
            "tokens": self.tokens,
            "spans": self.spans,
            "labels": dict(zip(self.labels["label"], self.labels["spans"], strict=True)),
            "structure": self.structure,
            "label_consistency": self.label_consistency,
            "reason": NO_TEXT if self.tokens is None else None if self.spans else "no spans",
            "distinct_strings": self.distinct_strings,
            "lost_when_flat": self.lost_when_flat,
            "representation": self.representation,
            "by_label": self.labels,
            "lengths": self.lengths,
            "nesting": self.nesting,
            "inconsistent_strings": self.inconsistent,
        }


def inconsistent_strings(
    strings: Sequence[str], label: Ints, corpus: Corpus
) -> dict[tuple[str, str], Counter[str]]:
    """By string and span layer, its labels if it has several, the most common first and then by name."""
    tallies: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    layers = list(map(corpus.schema.span_layer, corpus.labels))
    for (string, code), number in Counter(zip(strings, label.tolist(), strict=True)).items():
        tallies[string, layers[code]].append((-number, corpus.labels[code]))
    return {
        key: Counter({name: -negated for negated, name in sorted(tally)})
        for key, tally in tallies.items()
        if len(tally) > 1
    }


def sizes(data: Dataset, documents: Mask) -> tuple[int, int | None, int | None, int]:
    """The documents, sentences, tokens and spans."""
    corpus, spans = data.corpus, int(documents[data.corpus.spans.doc].sum())
    if corpus.lacks_text:
        return int(documents.sum()), None, None, spans
    sentences = documents[corpus.sentences.doc] & data.read_sentences
    tokens = np.repeat(documents, np.diff(corpus.tokens.bounds)) & data.read_tokens
    return int(documents.sum()), int(sentences.sum()), int(tokens.sum()), spans


def describe(data: Dataset, documents: Mask) -> Statistics:
    corpus, structure = data.corpus, data.structure
    rows = documents[corpus.spans.doc]
    strings = [corpus.span_texts[row] for row in np.flatnonzero(rows).tolist()]
    quoted, with_text = corpus.has_all_quotes, not corpus.lacks_text
    mixed = inconsistent_strings(strings, corpus.spans.label[rows], corpus) if quoted else {}
    inconsistent = pd.DataFrame(
        [
            (
                string,
                tally.total(),
                tally.total() - max(tally.values()),
                [f"{label} ×{n}" for label, n in tally.items()],
            )
            for (string, _), tally in mixed.items()
        ],
        columns=["text", "spans", "off_label", "labels"],
    ).sort_values(["off_label", "text"], ascending=[False, True], ignore_index=True)
    nesting = [(*pair, number) for pair, number in structure.label_nesting(rows).most_common()]
    return Statistics(
        *sizes(data, documents),
        structure=structure.counts(rows),
        label_consistency=1 - int(inconsistent["off_label"].sum()) / len(strings)
        if strings and quoted
        else None,
        distinct_strings=len(set(strings)) if quoted else None,
        lost_when_flat=int((structure.lost_when_flat & rows).sum()),
        labels=_by_label(data, rows),
        lengths=_by_length(data, rows & with_text),
        nesting=pd.DataFrame(nesting, columns=["inner", "outer", "spans"]),
        inconsistent=inconsistent,
    )


def _by_label(data: Dataset, rows: Mask) -> pd.DataFrame:
    spans, structure = data.corpus.spans, data.structure
    codes, label, size = np.unique(spans.label[rows], return_inverse=True, return_counts=True)
    depth = np.ones(len(codes), dtype=np.int64)
    np.maximum.at(depth, label, structure.depth[rows])
    tokens = sums(label, data.words.span_length[rows], len(codes))
    frame = pd.DataFrame(
        {
            "label": [spans.labels[code] for code in codes.tolist()],
            "spans": size,
            "share": size / max(len(label), 1),
            "mean_tokens": np.nan if data.corpus.lacks_text else tokens / size,
            **{shape: counts(label, structure.shapes[shape][rows], len(codes)) for shape in SHAPES},
            "max_depth": depth,
        }
    )
    return frame.sort_values("spans", ascending=False, kind="stable", ignore_index=True)


def _by_length(data: Dataset, rows: Mask) -> pd.DataFrame:
    length = data.words.span_length[rows]
    tokens, spans = np.unique(length, return_counts=True)
    covered = np.sort(length[~data.structure.shapes["discontinuous"][rows]]).searchsorted(
        tokens, side="right"
    )
    return pd.DataFrame(
        {"tokens": tokens, "spans": spans, "covered": covered, "covered_share": covered / max(len(length), 1)}
    )
