"""Identical sentences with different spans."""

from dataclasses import replace

import numpy as np

from nerdiag.analyses.audit.check import Check, Hits
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import group_bounds


def find(data: Dataset) -> Hits:
    """Every copy is listed. Sentences that the layer read only in part are left out."""
    corpus, sentences, rows = data.corpus, data.sentences, data.corpus.sentences
    read = np.flatnonzero(data.read_sentences)
    one_of_each = read[np.unique(sentences.instance[read], return_index=True)[1]]
    versions = np.bincount(sentences.text[one_of_each], minlength=len(sentences.text))[sentences.text]
    conflicting = read[versions[read] > 1]
    conflicting = conflicting[np.argsort(sentences.text[conflicting], kind="stable")]
    bounds, locations = group_bounds(data.words.span_sentence, len(rows)), []
    for row in conflicting.tolist():
        location = data.at_sentence(row, f"The same sentence is annotated in {versions[row]} ways")
        locations.append(
            replace(location, spans=tuple(corpus.spans.spans(slice(bounds[row], bounds[row + 1]))))
        )
    return Hits(
        locations, f"They are copies of {count(len(np.unique(sentences.text[conflicting])), 'sentence')}."
    )


CHECK = Check(
    name="conflicting-duplicates",
    title="Copies with different spans",
    group="Splits",
    severity="warning",
    noun="sentence",
    claim="annotated differently from an identical one",
    why="Unless the surrounding text decides, one of the copies is wrong, and no model can get both right.",
    find=find,
)
