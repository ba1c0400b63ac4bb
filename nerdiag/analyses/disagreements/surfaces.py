"""How the versions in a site differ, apart from any pattern: in boundary, in type, or by a missing span."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nerdiag.analyses.disagreements.answers.effects import gaps
from nerdiag.analyses.disagreements.mentions import NOTHING, Mentions, best_of, tally
from nerdiag.analyses.disagreements.sites import Sites
from nerdiag.corpus.arrays import Ints, Mask, pairs_within
from nerdiag.corpus.span import Span
from nerdiag.corpus.stand_ins import FILLER, is_stand_in

SURFACES = ("boundary", "type", "missing")
KINDS = (*SURFACES, "schema")
BOUNDARY, TYPE, MISSING = range(3)
_TIE_ORDER = np.array([TYPE, BOUNDARY, MISSING])


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Each site's surface kind, and the details of its difference.

    `shows` (sites × SURFACES) says which kinds any pair of annotators shows, and `surface` is the one that
    most pairs show. `words` is the text that one version has at its edges and another lacks. `label_pairs` is
    (site, label, label) for the spans on which two versions differ, with NOTHING opposite a missing span.
    """

    shows: NDArray[np.bool_]
    surface: Ints
    detail: list[str]
    words: list[tuple[str, ...]]
    label_pairs: tuple[Ints, Ints, Ints]


def find_surfaces(mentions: Mentions) -> Surfaces:
    """Classify each site. Each two distinct versions are compared once, for all the pairs who gave them."""
    sites, responses = mentions.sites, mentions.responses
    distinct = best_of(tally(responses.site, responses.version)[0])
    a, b = (distinct[side] for side in pairs_within(responses.site[distinct]))
    site, weight = responses.site[a], responses.support[a] * responses.support[b]
    shows, label_pairs = _compare(mentions, a, b)

    votes = np.column_stack([np.bincount(site, weight * column, len(sites)) for column in shows.T])
    surface = _TIE_ORDER[votes[:, _TIE_ORDER].argmax(axis=1)]
    detail = ["nested" if flag else "" for flag in mentions.nested[: len(sites)] & (surface == MISSING)]
    words: list[tuple[str, ...]] = [()] * len(sites)
    drawn = np.flatnonzero(shows[:, BOUNDARY])
    commonest = drawn[best_of(site[drawn], -weight[drawn])]
    commonest = commonest[surface[site[commonest]] != MISSING]
    described = _describe_boundaries(mentions, a[commonest], b[commonest])
    for number, description in zip(site[commonest].tolist(), described, strict=True):
        detail[number], words[number] = description
    return Surfaces(votes > 0, surface, detail, words, label_pairs)


def _compare(mentions: Mentions, a: Ints, b: Ints) -> tuple[Mask, tuple[Ints, Ints, Ints]]:
    """Which SURFACES each two responses show, as pairs × 3, and their `label_pairs`."""
    responses, spans = mentions.responses, mentions.sites.corpus.spans
    extent = np.full(len(responses.site), NOTHING)
    extent[responses.size > 0] = spans.extent[responses.rows[responses.bounds[:-1][responses.size > 0]]]
    both = (responses.size[a] > 0) & (responses.size[b] > 0)
    shows = np.column_stack(
        (both & (extent[a] != extent[b]), both & (responses.label[a] != responses.label[b]), ~both)
    )

    simple = (responses.size[a] <= 1) & (responses.size[b] <= 1)
    codes = {label: code for code, label in enumerate(spans.labels)}
    further = []
    for pair in np.flatnonzero(~simple).tolist():
        first, second = _unshared(mentions, a[pair], b[pair])
        labels = [{codes[span.label] for span in side} or {NOTHING} for side in (first, second)]
        # Neither side keeps a span that the other gave, so equal extents and equal sets of labels can only
        # mean that the labels have changed places.
        redrawn = {span.fragments for span in first} != {span.fragments for span in second}
        relabelled = labels[0] != labels[1] or not redrawn
        shows[pair] = (redrawn, relabelled, False) if first and second else (False, False, True)
        further += [(responses.site[a[pair]], x, y) for x in labels[0] for y in labels[1]]
    plain = np.column_stack((responses.site[a], responses.label[a], responses.label[b]))[simple]
    site, x, y = np.concatenate((plain, np.array(further, dtype=np.int64).reshape(-1, 3))).T
    return shows, (site, x, y)


def _unshared(mentions: Mentions, a: int, b: int) -> tuple[list[Span], list[Span]]:
    spans = mentions.sites.corpus.spans
    first, second = spans.spans(mentions.responses.rows_of(a)), spans.spans(mentions.responses.rows_of(b))
    return [span for span in first if span not in second], [span for span in second if span not in first]


def _describe_boundaries(mentions: Mentions, a: Ints, b: Ints) -> Iterator[tuple[str, tuple[str, ...]]]:
    """`_describe_boundary` for each two responses. Most are two plain spans that overlap, and need less."""
    responses, sites, text = mentions.responses, mentions.sites, mentions.sites.corpus.text
    edges = np.vstack([np.sort([edge[a], edge[b]], axis=0) for edge in (responses.start, responses.end)])
    single = (responses.size == 1) & ~responses.broken & (not sites.corpus.lacks_text)
    plain = single[a] & single[b] & (edges[1] < edges[2])
    for pair, (is_plain, start, inner_start, inner_end, end) in enumerate(
        zip(plain.tolist(), *edges.tolist(), strict=True)
    ):
        if not is_plain:
            own = sites.text_of(responses.site[a[pair]])
            yield _describe_boundary(own, *_unshared(mentions, a[pair], b[pair]))
        elif words := tuple(filter(None, (text[start:inner_start].strip(), text[inner_end:end].strip()))):
            yield _edges_moved(left=start < inner_start, right=inner_end < end), words
        else:
            yield "whitespace only", ()


def _edges_moved(*, left: bool, right: bool) -> str:
    return "both edges" if left and right else "left edge" if left else "right edge"


def _describe_boundary(
    text: str, first: Sequence[Span], second: Sequence[Span]
) -> tuple[str, tuple[str, ...]]:
    """How two versions with different extents differ, and the words that only one of them covers."""
    ranges = [{edges for span in version for edges in span.fragments} for version in (first, second)]
    # Each edge switches between "one version covers this" and "both or neither do".
    switches = Counter(edge for version in ranges for edges in version for edge in edges)
    edges = sorted(edge for edge, times in switches.items() if times % 2)
    edge_texts = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    words = tuple(edge_text.strip() for edge_text in edge_texts if edge_text.strip())
    blank = edge_texts and not words
    if is_stand_in(text):
        words = tuple(word for word in words if FILLER not in word)
    if gaps(first, within_spans=True) != gaps(second, within_spans=True):
        return "fragments", words
    if len(first) != len(second):
        return "split or merge", words
    if blank:
        return "whitespace only", ()
    left = any(x.start != y.start for x, y in zip(first, second, strict=True))
    right = any(x.end != y.end for x, y in zip(first, second, strict=True))
    return _edges_moved(left=left, right=right), words


def count_span_pairs(sites: Sites, numbers: Ints, a: str, b: str) -> dict[str, int]:
    """Two annotators' differences as published studies count them: by overlapping pairs of spans.

    A pair differs in `type`, `boundary` or `both`, so a split counts twice. A span that overlaps no
    unmatched span of the other annotator is `missing`.
    """
    counts = dict.fromkeys(("type", "boundary", "both", "missing"), 0)
    for site in numbers.tolist():
        versions = sites.versions(site)
        first, second = set(versions[a]) - set(versions[b]), set(versions[b]) - set(versions[a])
        pairs = [(x, y) for x in first for y in second if x.shared_length(y)]
        for x, y in pairs:
            kind = "type" if x.fragments == y.fragments else "boundary" if x.label == y.label else "both"
            counts[kind] += 1
        counts["missing"] += len((first | second).difference(*pairs))
    return counts
