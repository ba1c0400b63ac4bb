"""Simulated annotators, whose errors depend on how hard each document is."""

import zlib
from dataclasses import dataclass

import numpy as np

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.coverage import Coverage
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span_table import NO_DETAILS, SpanTable

LABELS = ("LOC", "MISC", "ORG", "PER")
_SHARES = (0.3, 0.15, 0.25, 0.3)
_WORD, _SLOT, _SLOTS_IN_SENTENCE = 5, 5, 4


@dataclass(frozen=True)
class Habit:
    """Rates of each error. `late` multiplies them in the second half of the documents."""

    miss: float = 0.06
    relabel: float = 0.06
    widen: float = 0.04
    invent: float = 0.02
    late: float = 1.0


def simulate(documents, habits, *, seed=0, each=None, sentences=(2, 6), spread=0.6, errors=None):
    """`each` annotators read a document, or all. Another `errors` labels the same texts again."""
    random = np.random.default_rng(seed)
    slots = random.integers(sentences[0], sentences[1] + 1, documents) * _SLOTS_IN_SENTENCE
    hardness = random.lognormal(-(spread**2) / 2, spread, documents)
    doc = np.repeat(np.arange(documents), slots)
    start = (np.arange(len(doc)) - np.repeat(np.cumsum(slots) - slots, slots)) * _SLOT
    entity, words = random.random(len(doc)) < 0.55, random.choice([1, 2, 3], len(doc), p=[0.55, 0.35, 0.1])
    label = random.choice(len(LABELS), len(doc), p=_SHARES)
    teams = np.argsort(random.random((documents, len(habits))), axis=1)[:, :each]
    random = random if errors is None else np.random.default_rng([seed, errors])
    rates = np.array([[h.miss, h.relabel, h.widen, h.invent, h.late] for h in habits])
    columns = []
    for layer in teams[doc].T:
        scale = hardness[doc] * np.where(doc >= documents / 2, rates[layer, 4], 1)
        miss, relabel, widen, invent = random.random((4, len(doc))) < rates[layer, :4].T * scale
        given = (label + relabel * random.integers(1, len(LABELS), len(doc))) % len(LABELS)
        rows = np.array([doc, layer, start * _WORD, (start + words + widen) * _WORD - 1, 0 * doc, given])
        columns.append(rows[:, np.where(entity, ~miss, invent)])
    rows = np.concatenate(columns, axis=1)
    spans = SpanTable(*rows, np.full(rows.shape[1], NO_DETAILS), LABELS).normalised()
    texts = [_document(f"{seed}-{number:06}", size * _SLOT) for number, size in enumerate(slots.tolist())]
    read = np.repeat(np.arange(documents), teams.shape[1])
    coverage = Coverage(read, teams.ravel(), 0 * read, slots[read] * _SLOT * _WORD - 1).normalised()
    return Corpus(tuple(texts), tuple(Layer(f"a{n}") for n in range(len(habits))), spans, coverage)


def _document(name, words):
    """The last two words make each text unique."""
    digits = f"{zlib.crc32(name.encode()):08x}"
    starts, step = np.arange(words) * _WORD, _SLOT * _SLOTS_IN_SENTENCE
    tokens = np.column_stack((starts, starts + _WORD - 1))
    sentences = np.column_stack((starts[::step], tokens[step - 1 :: step, 1]))
    return Document(name, "word " * (words - 2) + f"{digits[:4]} {digits[4:]}", tokens, sentences)
