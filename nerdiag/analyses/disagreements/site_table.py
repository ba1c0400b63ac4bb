"""The sites as the columns of a table, and as JSON."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice, pairwise, repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from nerdiag.analyses.disagreements.mentions import Mentions
from nerdiag.analyses.disagreements.patterns.pattern import Pattern
from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.analyses.disagreements.surfaces import SURFACES, Surfaces
from nerdiag.corpus.arrays import Ints, bounds_of, distinct_groups, group_members, number_rows, unique
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.json_form import span_to_json
from nerdiag.corpus.span_table import CONTIGUOUS, NO_DETAILS
from nerdiag.corpus.stand_ins import FILLER

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, Any]
_SITES_AT_ONCE = 500
_LIST_KEYS = ("differences", "words")
_PLAIN_KEYS = ("document", "start", "end", "text", "kind", "surface", "detail", "pattern")


def site_columns(sites: Sites, surfaces: Surfaces, ranked: Collection[Pattern]) -> Mapping[str, Any]:
    corpus = sites.corpus
    docs, starts, ends = sites.doc.tolist(), sites.start.tolist(), sites.end.tolist()
    owners: list[Pattern | None] = [None] * len(sites)
    for pattern in ranked:
        for site in pattern.sites.tolist():
            owners[site] = pattern
    surface = [SURFACES[code] for code in surfaces.surface.tolist()]
    combinations = [tuple(name for bit, name in enumerate(SURFACES) if code >> bit & 1) for code in range(8)]
    # The sites with the same labels share one tuple.
    width = len(corpus.labels)
    site, label = np.divmod(
        unique(sites.site_of_row[sites.rows] * width + corpus.spans.label[sites.rows]), width
    )
    sizes = np.bincount(site, minlength=len(sites))
    example, kind = distinct_groups(sizes, label)
    names, bounds = [corpus.labels[code] for code in label.tolist()], bounds_of(sizes).tolist()
    labels = [tuple(names[bounds[site] : bounds[site + 1]]) for site in example.tolist()]
    return {
        "document": [corpus.documents[doc].id for doc in docs],
        "start": starts,
        "end": ends,
        "text": [corpus.documents[doc].text[a:b] for doc, a, b in zip(docs, starts, ends, strict=True)],
        "kind": ["schema" if owner else name for owner, name in zip(owners, surface, strict=True)],
        "surface": surface,
        "differences": [combinations[code] for code in (surfaces.shows @ np.array([1, 2, 4])).tolist()],
        "detail": surfaces.detail,
        "words": surfaces.words,
        "labels": [labels[number] for number in kind.tolist()],
        "pattern": [owner and owner.id for owner in owners],
        "reason": [owner and owner.reason for owner in owners],
        "evidence": [owner and owner.evidence for owner in owners],
    }


def sites_to_json(mentions: Mentions, table: "pd.DataFrame", numbers: Ints) -> Iterator[Json]:
    """The sites with these numbers, made as they are asked for. `table` has the `site_columns` of all.

    The annotators who gave one span share its object: see `with_own_spans`.
    """
    columns = {key: table[key].to_numpy() for key in (*_PLAIN_KEYS, *_LIST_KEYS)}
    for first in range(0, len(numbers), _SITES_AT_ONCE):
        own = numbers[first : first + _SITES_AT_ONCE]
        yield from _listed(mentions, {key: column[own].tolist() for key, column in columns.items()}, own)


def with_own_spans(site: Json) -> Json:
    """For a caller who may change one annotator's span."""
    return site | {"spans": {name: list(map(dict.copy, spans)) for name, spans in site["spans"].items()}}


def _listed(mentions: Mentions, values: dict[str, Any], numbers: Ints) -> Iterator[Json]:
    columns = {
        "site": numbers.tolist(),
        **values,
        **{key: map(list, values[key]) for key in _LIST_KEYS},
        "spans": _versions_to_json(mentions, numbers),
    }
    if mentions.sites.corpus.lacks_text:
        columns["text"] = [None if FILLER in words else words for words in values["text"]]
    return map(dict, map(zip, repeat(tuple(columns)), zip(*columns.values(), strict=True)))


def _versions_to_json(mentions: Mentions, numbers: Ints) -> list[dict[str, list[Json]]]:
    """As `Sites.versions` gives them."""
    sites, responses, names = mentions.sites, mentions.responses, mentions.sites.corpus.names()
    response = group_members(sites.covering_bounds, numbers)[1]
    spans = _spans_to_json(sites.corpus, responses.rows[group_members(responses.bounds, response)[1]])
    given = zip(
        map(names.__getitem__, responses.layer[response].tolist()),
        [spans[first:stop] for first, stop in pairwise(bounds_of(responses.size[response]).tolist())],
        strict=True,
    )
    sizes = sites.covering_bounds[numbers + 1] - sites.covering_bounds[numbers]
    return [dict(islice(given, size)) for size in sizes.tolist()]


def _spans_to_json(corpus: Corpus, rows: Ints) -> list[Json]:
    """Each row's `span_to_json`. A span that several annotators gave alike is worked out once."""
    spans = corpus.spans
    number = number_rows(spans.identity[rows], spans.detail[rows])
    own = np.empty(number.max(initial=-1) + 1, dtype=np.int64)
    own[number] = rows
    is_plain = (spans.shape[own] == CONTIGUOUS) & (spans.detail[own] == NO_DETAILS) & (not corpus.lacks_text)
    columns = (own, is_plain, spans.doc[own], spans.start[own], spans.end[own], spans.label[own])
    texts = {doc: corpus.documents[doc].text for doc in unique(spans.doc[own]).tolist()}
    made = [
        {"start": start, "end": end, "label": spans.labels[label], "text": texts[doc][start:end]}
        if plain
        else span_to_json(spans.span(row), texts[doc])
        for row, plain, doc, start, end, label in zip(*(column.tolist() for column in columns), strict=True)
    ]
    return list(map(made.__getitem__, number.data))
