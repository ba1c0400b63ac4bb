"""What the consensus model chooses among: for each site, sets of candidate spans.

* An *item* is a site or a unanimous span. The latter has one option, but shows how each annotator works.
  Nested spans are separate items, so each item is flat.
* A *candidate* is a distinct span that someone gave, or a *blend*: a stretch that most annotators cover, and
  that nobody gave exactly.
* An *option* is a set of one item's candidates that do not overlap.
* A *response* is what one annotator gave at one item, which may be nothing.
* A *vote* is one span of a response.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from nerdiag.analyses.consensus.site_shapes import Option, Outline, options_of_site
from nerdiag.analyses.disagreements.sites import UNANIMOUS, Sites
from nerdiag.analyses.tagger.recut import recut
from nerdiag.analyses.tagger.tags import TokenSpans
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.arrays import (
    Floats,
    Ints,
    Mask,
    group_bounds,
    group_members,
    overlapping_pairs,
    run_starts,
)
from nerdiag.corpus.span_table import CONTIGUOUS, SpanTable


@dataclass(frozen=True, eq=False)
class SiteOptions:
    """The items, with their candidates, options, responses and votes. Its length is the number of items.

    A field `x_y` gives the y of each x: `candidate_row` is each candidate's row of `corpus.spans`, which
    for a blend is the nearest span with its label. `spans` has the candidates themselves. The sites are the
    first items. Candidates, options and responses are sorted by item, and a site's first option is
    "no entity". The corpus of `sites` is `recut`.
    """

    sites: Sites
    spans: SpanTable
    candidate_item: Ints
    candidate_row: Ints
    response_item: Ints
    response_layer: Ints
    vote_candidate: Ints
    vote_response: Ints
    option_item: Ints
    members: sparse.csr_array
    """Options × candidates: 1 where the option holds the candidate."""

    def __len__(self) -> int:
        return int(self.candidate_item[-1]) + 1

    @cached_property
    def candidates(self) -> TokenSpans:
        return TokenSpans.of(self.sites.corpus, self.spans)

    @cached_property
    def extents(self) -> tuple[Ints, Ints]:
        """The tokens `[first, stop)` of each item."""
        bounds = group_bounds(self.candidate_item, len(self))[:-1]
        spans = self.candidates
        return np.minimum.reduceat(spans.first, bounds), np.maximum.reduceat(spans.stop, bounds)

    @cached_property
    def option_bounds(self) -> Ints:
        return group_bounds(self.option_item, len(self))

    @cached_property
    def response_bounds(self) -> Ints:
        return group_bounds(self.response_item, len(self))

    @cached_property
    def support(self) -> Ints:
        """How many annotators gave exactly each option."""
        return np.bincount(self.supporters[0], minlength=len(self.option_item))

    @cached_property
    def vote_share(self) -> Floats:
        """`support` as a share of the annotators who read the item."""
        return self.support / np.diff(self.response_bounds)[self.option_item]

    @cached_property
    def supporters(self) -> tuple[Ints, Ints]:
        """(option, response) wherever an option is exactly what an annotator gave."""
        # Options × responses: the spans in common. The two are equal if those are all the spans of both.
        shared, given = (self.members @ self._votes).tocoo(), self._votes.sum(axis=0)
        same = (shared.data == np.diff(self.members.indptr)[shared.row]) & (shared.data == given[shared.col])
        empty = np.flatnonzero(given == 0)
        nothing = self.option_bounds[self.response_item[empty]]
        return np.concatenate((shared.row[same], nothing)), np.concatenate((shared.col[same], empty))

    @cached_property
    def votes(self) -> Ints:
        """How many annotators gave each candidate."""
        return np.bincount(self.vote_candidate, minlength=len(self.spans))

    @cached_property
    def markers(self) -> Ints:
        """How many annotators have a span that overlaps each candidate."""
        markers: Ints = ((self._touching @ self._votes) > 0).sum(axis=1)
        return markers

    @cached_property
    def admissible(self) -> Mask:
        """The options that lose nothing which everyone marked, however they drew or labelled it.

        Such an option overlaps each given span that all annotators overlap, and is empty only if someone
        gave nothing. Every annotator's own version is one.
        """
        everyone = self.markers == np.diff(self.response_bounds)[self.candidate_item]
        common = np.flatnonzero(everyone & (self.votes > 0))
        wanted = np.bincount(self.candidate_item[common], minlength=len(self))[self.option_item]
        held = ((self.members @ self._touching[:, common]) > 0).sum(axis=1)
        admissible: Mask = (held == wanted) & ((np.diff(self.members.indptr) > 0) | (self.support > 0))
        return admissible

    @cached_property
    def _votes(self) -> sparse.csr_array:
        """Candidates × responses: 1 where the response holds the candidate."""
        shape = (len(self.candidate_row), len(self.response_layer))
        return sparse.csr_array(
            (np.ones(len(self.vote_response)), (self.vote_candidate, self.vote_response)), shape
        )

    @cached_property
    def _touching(self) -> sparse.csr_array:
        """Candidates × candidates: above 0 where two of one item share a character."""
        owner, start, end = self.spans.pieces
        shift = self.candidate_item[owner] * int(end.max())
        order = np.argsort(start + shift, kind="stable")
        a, b = (
            owner[order[side]] for side in overlapping_pairs((start + shift)[order], (end + shift)[order])
        )
        edges = np.concatenate((a, b, owner)), np.concatenate((b, a, owner))
        return sparse.csr_array((np.ones(len(edges[0])), edges))

    def normalised(self, weights: Floats) -> Floats:
        """Scale the options of each item to sum to 1."""
        return normalised(weights, self.option_bounds)

    def softmax(self, scores: Floats) -> Floats:
        return softmax(scores, self.option_bounds)

    def best(self, scores: Floats) -> Ints:
        return best(scores, self.option_bounds)

    def candidates_of(self, options: Ints) -> tuple[Ints, Ints]:
        """Every member of the options, as (index into `options`, candidate)."""
        owner, entry = group_members(self.members.indptr, options)
        return owner, self.members.indices[entry].astype(np.int64)


def below_best(scores: Floats, bounds: Ints) -> Floats:
    """Each score less the highest in its group. Group g is `bounds[g]:bounds[g + 1]`, and never empty."""
    top: Floats = np.repeat(np.maximum.reduceat(scores, bounds[:-1]), np.diff(bounds))
    return scores - top


def normalised(weights: Floats, bounds: Ints) -> Floats:
    total: Floats = np.repeat(np.add.reduceat(weights, bounds[:-1]), np.diff(bounds))
    return weights / total


def softmax(scores: Floats, bounds: Ints) -> Floats:
    weights = np.exp(below_best(scores, bounds))
    return normalised(weights, bounds)


def best(scores: Floats, bounds: Ints) -> Ints:
    """The row of each group with the highest score; of equals, the first."""
    top = np.flatnonzero(below_best(scores, bounds) == 0)
    return top[top.searchsorted(bounds[:-1])]


def list_options(sites: Sites, progress: Progress = silent) -> SiteOptions:
    """List the options of every site and unanimous span. There must be at least one site."""
    spans, width = sites.corpus.spans, len(sites.corpus.layers)
    agreed = np.flatnonzero(sites.site_of_row == UNANIMOUS)
    agreed_item = len(sites) + np.cumsum(run_starts(spans.identity[agreed])) - 1
    rows = np.concatenate((sites.rows, agreed))
    item = np.concatenate((sites.site_of_row[sites.rows], agreed_item))
    response_item = np.concatenate((sites.covering[0], agreed_item))
    response_layer = np.concatenate((sites.covering[1], spans.layer[agreed]))
    first = run_starts(spans.identity[rows])
    candidate, disputed = np.cumsum(first) - 1, slice(len(sites.rows))
    by_item, blends = _options_by_site(sites, candidate[disputed], progress)
    by_item += [[(0,)]] * sites.unanimous

    # Candidates were numbered within their item, with its blends last. Now number them all, in text order.
    owner, row = np.append(item[first], blends[:, 0]), np.append(rows[first], blends[:, 1])
    table = spans.take(row)
    table.start[first.sum() :], table.end[first.sum() :] = blends[:, 2:].T
    order = np.lexsort((table.end, table.start, owner))
    number = np.argsort(order)
    option_item = np.repeat(np.arange(len(by_item)), [len(choices) for choices in by_item])
    sizes = np.array([len(option) for choices in by_item for option in choices])
    member = np.array([index for choices in by_item for option in choices for index in option])
    member += np.repeat(group_bounds(owner[order], len(by_item))[option_item], sizes)
    member = number[np.argsort(owner, kind="stable")[member]]
    return SiteOptions(
        replace(sites, corpus=recut(sites.corpus)),
        table.take(order),
        owner[order],
        row[order],
        response_item,
        response_layer,
        number[candidate],
        (response_item * width + response_layer).searchsorted(item * width + spans.layer[rows]),
        option_item,
        sparse.csr_array(
            (np.ones(len(member)), member, np.append(0, np.cumsum(sizes))), (len(sizes), len(row))
        ),
    )


def _options_by_site(sites: Sites, candidate: Ints, progress: Progress) -> tuple[list[list[Option]], Ints]:
    """Each site's options, and the blends as rows of (site, row of the nearest given span, start, end)."""
    spans, bounds, rows = sites.corpus.spans, sites.bounds.tolist(), sites.rows.tolist()
    local = (candidate - np.repeat(candidate[sites.bounds[:-1]], np.diff(sites.bounds))).tolist()
    columns = spans.layer, spans.start, spans.end, spans.label
    layer, start, end, label = (column[sites.rows].tolist() for column in columns)
    readers = np.where(_may_blend(sites), np.diff(sites.covering_bounds), 0).tolist()
    by_item: list[list[Option]] = []
    found = []
    for site in tracked(range(len(sites)), progress, "Listing the options"):
        versions: dict[int, Option] = {}
        entry = {}
        for at in range(bounds[site], bounds[site + 1]):
            versions[layer[at]] = (*versions.get(layer[at], ()), local[at])
            entry[local[at]] = at
        if len(entry) == 1:
            by_item.append([(), (0,)])
            continue
        edges = sorted({edge for at in entry.values() for edge in (start[at], end[at])})
        rank = {edge: index for index, edge in enumerate(edges)}
        given = tuple(Outline(rank[start[at]], rank[end[at]], label[at]) for at in entry.values())
        shape = given, tuple(sorted(versions.values()))
        options, blends = options_of_site(*shape, readers[site])
        if any(_is_given(spans, sites.doc[site], edges[a], edges[b], code) for a, b, code in blends):
            # It is unanimous or lies in another site, so it is not this site's to decide.
            options, blends = options_of_site(*shape, 0)
        by_item.append(options)
        for blend in blends:
            _, nearest = min(
                (abs(start[at] - edges[blend.start]) + abs(end[at] - edges[blend.end]), at)
                for at in entry.values()
                if label[at] == blend.label
            )
            found.append((site, rows[nearest], edges[blend.start], edges[blend.end]))
    return by_item, np.array(found, dtype=np.int64).reshape(-1, 4)


def _may_blend(sites: Sites) -> Mask:
    """The sites whose spans have no gaps. A stand-in is left alone, since a blend would lack its words."""
    broken = np.logical_or.reduceat(sites.corpus.spans.shape[sites.rows] != CONTIGUOUS, sites.bounds[:-1])
    plain: Mask = ~broken & ~sites.corpus.textless[sites.doc]
    return plain


def _is_given(spans: SpanTable, doc: int, start: int, end: int, label: int) -> bool:
    rows = spans.rows_in(doc)
    first, stop = rows.start + spans.start[rows].searchsorted((start, start + 1))
    return bool(((spans.end[first:stop] == end) & (spans.label[first:stop] == label)).any())
