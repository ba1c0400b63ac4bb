"""Ways to divide spans besides the eight attributes: by metadata, by agreement and by what training held."""

import json
import math
from collections import Counter
from typing import Any

import numpy as np

from nerdiag.analyses.evaluation.spans.buckets import Division, categories, divide
from nerdiag.analyses.evaluation.spans.counts import NO_CELL
from nerdiag.analyses.evaluation.spans.scope import GOLD, Scope
from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing
from nerdiag.corpus.arrays import Floats, Ints, Mask
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.words import Words

SLICES = {
    "seen": "Whether a training entity has this string, and with this label",
    "leakage": "Whether the sentence also occurs in training, token for token",
    "agreement": "Whether the annotators disagreed anywhere on the span's characters",
}
NOT_LEAKED = "new sentence"
AGREED, DISPUTED = "agreed", "disputed"

_MOST_CATEGORIES = 24
NO_VALUE, OTHERS = "(none)", "(others)"


def by_seen_in_training(frequency: Floats, consistency: Floats) -> Division:
    """Buckets by whether training has the string as an entity: never, with other labels, or with this."""
    cell = (frequency > 0).astype(np.int64) + (consistency > 0)
    return categories(["never seen", "other labels only", "with this label"], cell)


def leaked_sentences(words: Words, training: Words) -> Mask:
    seen = set(_sentence_strings(training))
    return np.array([sentence in seen for sentence in _sentence_strings(words)], dtype=np.bool_)


def by_leakage(scope: Scope, words: Words, leaked: Mask) -> Division:
    sentence = np.append(words.span_sentence, scope.unplaced_sentence)
    return categories([NOT_LEAKED, "leaked sentence"], np.append(leaked.astype(np.int64), NO_CELL)[sentence])


def _sentence_strings(words: Words) -> list[str]:
    tokens = [words.forms[form] for form in words.form.tolist()]
    first, stop = (edge.tolist() for edge in words.sentence_range)
    return [" ".join(tokens[a:b]) for a, b in zip(first, stop, strict=True)]


def by_agreement(scope: Scope, source: Corpus) -> Division | None:
    """Spans that touch a site are disputed. Those that fewer than two annotators read are in neither cell."""
    people = [name for name in source.names("annotator") if name not in scope.corpus.names()]
    if len(people) < 2:
        return None
    from nerdiag.analyses.disagreements.sites import find_sites

    sites, spans = find_sites(source.select(layers=people)), scope.corpus.spans
    shift = source.offsets[sites.doc]
    start, end = scope.corpus.span_edges
    # The sites that start before a span's end, less those that end before its start.
    touching = np.sort(sites.start + shift).searchsorted(end)
    touching -= np.sort(sites.end + shift).searchsorted(start, side="right")
    readers = np.bincount(
        sites.corpus.coverage.covering(spans.doc, spans.start, spans.end)[0], minlength=len(spans)
    )
    cell = np.where(touching > 0, 1, np.where(readers > 1, 0, NO_CELL))
    # A prediction with no place touches no site.
    read_by = np.bincount(sites.corpus.coverage.assignments[0], minlength=len(source.documents))
    cell = np.append(cell, np.where(read_by[scope.item_doc[len(spans) :]] > 1, 0, NO_CELL))
    return categories([AGREED, DISPUTED], cell) if (cell != NO_CELL).any() else None


def metadata_fields(corpus: Corpus) -> list[str]:
    """The documents' fields that hold single values, and not the same one everywhere."""
    values: dict[str, set[Any]] = {}
    holders: Counter[str] = Counter()
    for document in corpus.documents:
        for key, value in document.meta.items():
            if isinstance(value, str | int | float):
                values.setdefault(key, set()).add(value)
                holders[key] += 1
    return sorted(key for key in values if len(values[key]) > 1 or holders[key] < len(corpus.documents))


def by_field(scope: Scope, field: str, size: int) -> Division:
    """By a field of the documents' metadata.

    Numbers with many values go into buckets of equal count. Of other values, the commonest get a cell each.
    """
    corpus, doc = scope.corpus, scope.item_doc
    values = [document.meta.get(field) for document in corpus.documents]
    if all(value is None for value in values):
        fields = sorted({key for document in corpus.documents for key in document.meta})
        known = f"Choose from: {listing(fields, 12)}." if fields else "These documents have no metadata."
        raise InputError(f"No document has the field '{field}'. {known}", code="unknown-field")
    present = [value for value in values if value is not None]
    if all(map(_is_number, present)) and len(set(present)) > 2 * size:
        numbers = np.array([math.nan if value is None else value for value in values], dtype=np.float64)[doc]
        known_rows = ~np.isnan(numbers)
        whole = all(isinstance(value, int) for value in present)
        return divide("", numbers, numbers[known_rows & (scope.item_layer == GOLD)], size, whole=whole)
    return _commonest([_name(value) for value in values], doc, scope.item_layer == GOLD)


def _commonest(names: list[str], doc: Ints, is_gold: Mask) -> Division:
    uses = Counter(dict.fromkeys(names, 0))
    uses.update(names[index] for index in doc[is_gold].tolist())
    kept = sorted(name for name, _ in uses.most_common(_MOST_CATEGORIES))
    position = {name: index for index, name in enumerate(kept)}
    cell = np.array([position.get(name, len(kept)) for name in names], dtype=np.int64)
    return categories([*kept, OTHERS] if len(uses) > len(kept) else kept, cell[doc])


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _name(value: Any) -> str:
    if value is None:
        return NO_VALUE
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
