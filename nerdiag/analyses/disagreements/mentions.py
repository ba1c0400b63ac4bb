"""Aligned mentions: every site and every unanimous span, with what each annotator said there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nerdiag.analyses.disagreements.sites import UNANIMOUS, Sites
from nerdiag.corpus.arrays import Ints, Mask, group_bounds, number_rows, run_ids, run_starts, sort_order
from nerdiag.corpus.segments import sentences_in
from nerdiag.corpus.span_layers import span_layer_codes
from nerdiag.corpus.span_table import CONTIGUOUS

NOTHING = -1
"""The version, label, start and end of an annotator who gave no span."""
MIXED = -2
"""The label of a version whose spans have different labels."""
# A long document counts as several stretches of this many characters.
_PASSAGE = 5_000


@dataclass(frozen=True, eq=False)
class Responses:
    """What each annotator gave at each site, with one row for each entry of `Sites.covering`.

    Responses with the same spans have the same `version`, whatever the order of annotators. `start` and `end`
    are the outer edges in the corpus text, `size` counts spans, and `broken` says that one has fragments.
    Response i is the spans `rows[bounds[i]:bounds[i + 1]]` of the corpus.
    """

    site: Ints
    layer: Ints
    version: Ints
    size: Ints
    start: Ints
    end: Ints
    label: Ints
    broken: Mask
    rows: Ints
    bounds: Ints

    @classmethod
    def of(cls, sites: Sites) -> "Responses":
        spans, (site, layer) = sites.corpus.spans, sites.covering
        width, rows = len(sites.corpus.layers), sites.rows
        response = (site * width + layer).searchsorted(sites.site_of_row[rows] * width + spans.layer[rows])
        order = sort_order(response)
        rows, response = rows[order], response[order]
        bounds = group_bounds(response, len(site))
        size = np.diff(bounds)
        first, last = rows[bounds[:-1][size > 0]], rows[bounds[1:][size > 0] - 1]

        version, start, end, label = np.full((4, len(site)), NOTHING, dtype=np.int64)
        starts, ends = sites.corpus.span_edges
        version[size > 0], label[size > 0] = spans.identity[first], spans.label[first]
        start[size > 0], end[size > 0] = starts[first], ends[last]
        label[response[spans.label[rows] != label[response]]] = MIXED
        # A version of one span has that span's number. Those of several get numbers after all of those.
        several = np.flatnonzero(size > 1)
        given = [tuple(spans.identity[rows[bounds[i] : bounds[i + 1]]].tolist()) for i in several.tolist()]
        numbers = {spans_given: len(spans) + n for n, spans_given in enumerate(sorted(set(given)))}
        version[several] = [numbers[spans_given] for spans_given in given]
        broken = np.bincount(response[spans.shape[rows] != CONTIGUOUS], minlength=len(site)) > 0
        return cls(site, layer, version, size, start, end, label, broken, rows, bounds)

    def rows_of(self, response: int) -> Ints:
        return self.rows[self.bounds[response] : self.bounds[response + 1]]

    @cached_property
    def support(self) -> Ints:
        """For each response, how many annotators gave the same version."""
        return tally(self.site, self.version)[1]

    @cached_property
    def versions_at(self) -> list[int]:
        """For each site, how many different versions it has."""
        found: list[int] = np.bincount(self.site, 1 / self.support).round().astype(np.int64).tolist()
        return found


@dataclass(frozen=True, eq=False)
class Mentions:
    """Every place where someone marked something: the sites, by their numbers, then the unanimous spans.

    `start`, `end` and `label` are those that most annotators gave; `outer_start` and `outer_end` hold every
    version. Offsets are into the corpus text. `agreed` is (mention, layer) for the authors of unanimous
    spans.
    """

    sites: Sites
    responses: Responses
    start: Ints
    end: Ints
    outer_start: Ints
    outer_end: Ints
    label: Ints
    broken: Mask
    agreed: tuple[Ints, Ints]

    @classmethod
    def of(cls, sites: Sites) -> "Mentions":
        corpus, responses = sites.corpus, Responses.of(sites)
        spans, (starts, ends) = corpus.spans, corpus.span_edges
        rows = np.flatnonzero(sites.site_of_row == UNANIMOUS)
        agreed = rows[run_starts(spans.identity[rows])]

        marked = np.flatnonzero(responses.size > 0)
        site, start, end = responses.site[marked], responses.start[marked], responses.end[marked]
        usual = best_of(site, -tally(site, start, end)[1], end - start, start)
        site, label = sites.site_of_row[sites.rows], spans.label[sites.rows]
        label = label[best_of(site, -tally(site, label)[1], label)]
        shift = corpus.offsets[sites.doc]
        broken = np.bincount(responses.site[responses.broken], minlength=len(sites)) > 0
        return cls(
            sites,
            responses,
            np.concatenate((start[usual], starts[agreed])),
            np.concatenate((end[usual], ends[agreed])),
            np.concatenate((sites.start + shift, starts[agreed])),
            np.concatenate((sites.end + shift, ends[agreed])),
            np.concatenate((label, spans.label[agreed])),
            np.concatenate((broken, spans.shape[agreed] != CONTIGUOUS)),
            (len(sites) + run_ids(spans.identity[rows]), spans.layer[rows]),
        )

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def passage(self) -> Ints:
        """A number for each mention's document, or for its stretch of a long one."""
        offsets = self.sites.corpus.offsets
        first = offsets[offsets.searchsorted(self.outer_start, side="right") - 1]
        return first + (self.outer_start - first) // _PASSAGE

    def sentence_of(self, site: int) -> tuple[int, int]:
        """A site's document, and a number for its sentence there. Only that document is split."""
        doc, starts = int(self.sites.doc[site]), self._sentence_starts
        if doc not in starts:
            starts[doc] = sentences_in(self.sites.corpus.documents[doc])[:, 0]
        return doc, int(starts[doc].searchsorted(self.sites.start[site], side="right"))

    @cached_property
    def _sentence_starts(self) -> dict[int, Ints]:
        return {}

    @cached_property
    def nested(self) -> Mask:
        """Which mentions lie inside another one of their span layer, or share its extent."""
        sites, corpus = self.sites, self.sites.corpus
        of_label = np.zeros(len(corpus.labels), dtype=np.int64)
        of_label[corpus.spans.label] = span_layer_codes(corpus.declared_schema, corpus.spans)
        label = np.append(corpus.spans.label[sites.rows[sites.bounds[:-1]]], self.label[len(sites) :])
        # Each span layer gets a stretch of offsets of its own.
        shift = of_label[label] * corpus.offsets[-1]
        order = sort_order(self.outer_start + shift, self.outer_start - self.outer_end)
        start, end = (self.outer_start + shift)[order], (self.outer_end + shift)[order]
        inside = np.zeros(len(self), dtype=np.bool_)
        inside[1:] = end[1:] <= np.maximum.accumulate(end)[:-1]
        inside[:-1] |= ~run_starts(start, end)[1:]
        return inside[sort_order(order)]


def tally(*columns: Ints) -> tuple[Ints, Ints]:
    """For each row, the rank of its values among the distinct rows, and how many rows are equal to it."""
    rank = number_rows(*columns)
    return rank, np.bincount(rank)[rank]


def best_of(group: Ints, *keys: Ints) -> Ints:
    """For each group that occurs, in order, the row with the lowest keys."""
    order = sort_order(group, *keys)
    return order[run_starts(group[order])]
