"""What the consensus model chooses among: for each site, sets of the spans that someone gave there."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from nerdiag.analyses.disagreements.sites import UNANIMOUS, Sites
from nerdiag.analyses.tagger.tags import TokenSpans
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.arrays import (
    Floats,
    Ints,
    Mask,
    expand_ranges,
    group_bounds,
    overlapping_pairs,
    run_starts,
)

MOST_OPTIONS = 24
"""A site keeps this many of the annotators' own versions, and this many mixtures of them."""


@dataclass(frozen=True, eq=False)
class SiteOptions:
    """Questions, and the options for each.

    The questions are the sites, followed by the unanimous spans: these have one option, but show how
    each annotator works. A candidate is a distinct span, and an option a set of a question's candidates
    that do not overlap. Nested spans are separate questions, so each question is flat.

    A seat is an annotator who answers a question, and a vote is a span given from a seat. Candidates,
    options and seats are sorted by question, and a site's first option is "no entity".
    """

    sites: Sites
    candidate_question: Ints
    candidate_row: Ints
    seat_question: Ints
    seat_layer: Ints
    vote_candidate: Ints
    vote_seat: Ints
    option_question: Ints
    members: sparse.csr_array
    """Options by candidates: 1 where the option holds the candidate."""

    def __len__(self) -> int:
        return int(self.candidate_question[-1]) + 1

    @cached_property
    def candidates(self) -> TokenSpans:
        return TokenSpans.of(self.sites.corpus).take(self.candidate_row)

    @cached_property
    def extents(self) -> tuple[Ints, Ints]:
        """The tokens `[first, stop)` of each question."""
        bounds = group_bounds(self.candidate_question, len(self))[:-1]
        spans = self.candidates
        return np.minimum.reduceat(spans.first, bounds), np.maximum.reduceat(spans.stop, bounds)

    @cached_property
    def option_bounds(self) -> Ints:
        return group_bounds(self.option_question, len(self))

    @cached_property
    def seat_bounds(self) -> Ints:
        return group_bounds(self.seat_question, len(self))

    @cached_property
    def support(self) -> Ints:
        """How many annotators gave exactly each option."""
        return np.bincount(self.backers[0], minlength=len(self.option_question))

    @cached_property
    def backing(self) -> Floats:
        """`support` as a share of those who answered."""
        return self.support / np.diff(self.seat_bounds)[self.option_question]

    @cached_property
    def backers(self) -> tuple[Ints, Ints]:
        """(option, seat) wherever an option is exactly what the seat gave."""
        shared, given = (self.members @ self._votes).tocoo(), self._votes.sum(axis=0)
        same = (shared.data == np.diff(self.members.indptr)[shared.row]) & (shared.data == given[shared.col])
        silent_seats = np.flatnonzero(given == 0)
        nothing = self.option_bounds[self.seat_question[silent_seats]]
        return np.concatenate((shared.row[same], nothing)), np.concatenate((shared.col[same], silent_seats))

    @cached_property
    def admissible(self) -> Mask:
        """The options that lose nothing which everyone marked, however they drew or labelled it.

        Such an option overlaps each candidate that all annotators overlap, and is empty only if someone
        gave nothing. Every annotator's own version is one.
        """
        touching = self._touching()
        markers = ((touching @ self._votes) > 0).sum(axis=1)
        common = np.flatnonzero(markers == np.diff(self.seat_bounds)[self.candidate_question])
        wanted = np.bincount(self.candidate_question[common], minlength=len(self))[self.option_question]
        held = ((self.members @ touching[:, common]) > 0).sum(axis=1)
        admissible: Mask = (held == wanted) & ((np.diff(self.members.indptr) > 0) | (self.support > 0))
        return admissible

    @cached_property
    def _votes(self) -> sparse.csr_array:
        """Candidates by seats."""
        shape = (len(self.candidate_row), len(self.seat_layer))
        return sparse.csr_array((np.ones(len(self.vote_seat)), (self.vote_candidate, self.vote_seat)), shape)

    def _touching(self) -> sparse.csr_array:
        """Candidates by candidates: above 0 where two of one question share a character."""
        owner, start, end = self.sites.corpus.spans.take(self.candidate_row).pieces
        shift = self.candidate_question[owner] * int(end.max())
        order = np.argsort(start + shift, kind="stable")
        a, b = (
            owner[order[side]] for side in overlapping_pairs((start + shift)[order], (end + shift)[order])
        )
        edges = np.concatenate((a, b, owner)), np.concatenate((b, a, owner))
        return sparse.csr_array((np.ones(len(edges[0])), edges))

    def normalised(self, weights: Floats) -> Floats:
        """Scale the options of each question to sum to 1."""
        return normalised(weights, self.option_bounds)

    def softmax(self, scores: Floats) -> Floats:
        return softmax(scores, self.option_bounds)

    def best(self, scores: Floats) -> Ints:
        return best(scores, self.option_bounds)

    def candidates_of(self, options: Ints) -> tuple[Ints, Ints]:
        """Every member of the options, as (index into `options`, candidate)."""
        owner, entry = expand_ranges(self.members.indptr[options], self.members.indptr[options + 1])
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


def draw_ballot(sites: Sites, progress: Progress = silent) -> SiteOptions:
    """There must be at least one site."""
    spans, width = sites.corpus.spans, len(sites.corpus.layers)
    agreed = np.flatnonzero(sites.site_of_row == UNANIMOUS)
    agreed_question = len(sites) + np.cumsum(run_starts(spans.identity[agreed])) - 1
    rows = np.concatenate((sites.rows, agreed))
    question = np.concatenate((sites.site_of_row[sites.rows], agreed_question))
    seat_question = np.concatenate((sites.covering[0], agreed_question))
    seat_layer = np.concatenate((sites.covering[1], spans.layer[agreed]))
    first = run_starts(spans.identity[rows])
    candidate, disputed = np.cumsum(first) - 1, slice(len(sites.rows))
    options = _site_options(sites, candidate[disputed], progress)
    options += [[(0,)]] * sites.unanimous

    option_question = np.repeat(np.arange(len(options)), [len(choices) for choices in options])
    sizes = np.array([len(option) for choices in options for option in choices])
    member = np.array([index for choices in options for option in choices for index in option])
    member += np.repeat(group_bounds(question[first], len(options))[option_question], sizes)
    return SiteOptions(
        sites,
        question[first],
        rows[first],
        seat_question,
        seat_layer,
        candidate,
        (seat_question * width + seat_layer).searchsorted(question * width + spans.layer[rows]),
        option_question,
        sparse.csr_array((np.ones(len(member)), member, np.append(0, np.cumsum(sizes)))),
    )


def _site_options(sites: Sites, candidate: Ints, progress: Progress) -> list[list[tuple[int, ...]]]:
    spans, bounds = sites.corpus.spans, sites.bounds.tolist()
    local = (candidate - np.repeat(candidate[sites.bounds[:-1]], np.diff(sites.bounds))).tolist()
    layer, start, end = (column[sites.rows].tolist() for column in (spans.layer, spans.start, spans.end))
    options = []
    for site in tracked(range(len(sites)), progress, "Listing the options"):
        versions: dict[int, tuple[int, ...]] = {}
        edges = {}
        for row in range(bounds[site], bounds[site + 1]):
            versions[layer[row]] = (*versions.get(layer[row], ()), local[row])
            edges[local[row]] = (start[row], end[row])
        if len(edges) == 1:
            options.append([(), (0,)])
            continue
        rank = {
            edge: index for index, edge in enumerate(sorted({e for pair in edges.values() for e in pair}))
        }
        layout = tuple((rank[first], rank[stop]) for first, stop in edges.values())
        options.append(_options(layout, tuple(sorted(versions.values()))))
    return options


@lru_cache(maxsize=4096)
def _options(
    edges: tuple[tuple[int, int], ...], versions: tuple[tuple[int, ...], ...]
) -> list[tuple[int, ...]]:
    """Nothing, the most given versions, and the sets of disjoint candidates that have the most votes."""
    votes = [0] * len(edges)
    for version in versions:
        for index in version:
            votes[index] += 1
    mixtures: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    for index, (start, _) in enumerate(edges):
        mixtures += [
            (total + votes[index], (*chosen, index))
            for total, chosen in mixtures
            if not chosen or edges[chosen[-1]][1] <= start
        ]
        mixtures = [(0, ()), *sorted(mixtures[1:], reverse=True)[:MOST_OPTIONS]]
    given = sorted(dict.fromkeys(versions), key=versions.count, reverse=True)[:MOST_OPTIONS]
    return list(dict.fromkeys([(), *given, *(chosen for _, chosen in mixtures)]))
