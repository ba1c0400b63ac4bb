"""Aligning sources that cut the same text into documents differently, or hold its parts in another order.

A sentence of under four words that is also out of order cannot be placed, and becomes a document of its
own.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise, product

from nerdiag.corpus.arrays import Ints
from nerdiag.loading.alignment.letter_alignment import Stretch, align_words, matched
from nerdiag.loading.alignment.letters import Letters
from nerdiag.loading.alignment.word_diff import anchors, common_start, numbered

# Two anchors are in one passage if at most this many words lie between them.
_MAX_GAP_WORDS = 400
# About a clause: how far the two sides of a gap may differ, or a run grow to reach a document's edge.
_EDGE_WORDS = 12
# A run that reaches only this far into a neighbouring document does so by chance.
_OVERHANG_WORDS = 3
# The share of a source or target that must be aligned; the second holds inside a long common passage.
_WHOLE, _INSIDE_A_RUN = 0.85, 0.5
# Short matches count only if this share of the smaller side is aligned overall.
_RELATED = 0.3
# A couple of sentences, which two texts do not share by chance.
_LONG_RUN_LETTERS = 200


class _Stream:
    """Texts laid end to end."""

    def __init__(self, texts: Sequence[Letters]) -> None:
        self.texts = texts
        self.edges = [0, *accumulate(map(len, texts))]

    @cached_property
    def words(self) -> list[str]:
        return list(chain.from_iterable(text.words for text in self.texts))

    @cached_property
    def word_edges(self) -> list[int]:
        return [0, *accumulate(len(text.words) for text in self.texts)]

    @cached_property
    def word_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.words))]


@dataclass(slots=True)
class _Run:
    """Word ranges of the two streams that hold the same passage."""

    a: int
    a_stop: int
    b: int
    b_stop: int


def recut(sources: Sequence[Letters], targets: Sequence[Letters]) -> dict[int, list[Stretch]]:
    """For each source that can be placed, its stretches, whose `doc` is a position in `targets`."""
    ours, theirs = _Stream(sources), _Stream(targets)
    pairs: dict[tuple[int, int], list[Stretch]] = defaultdict(list)
    sure: set[tuple[int, int]] = set()
    for stretches in _passages(ours, theirs):
        cut = list(_cut_at_edges(stretches, ours.edges, theirs.edges))
        for source, stretch in cut:
            pairs[source, stretch.doc].append(stretch)
        if cut and matched(stretches) >= _LONG_RUN_LETTERS:
            ends = {(source, stretch.doc) for source, stretch in (cut[0], cut[-1])}
            sure |= {(source, stretch.doc) for source, stretch in cut} - ends
    return _accepted(pairs, sure, sources, targets)


def _accepted(
    pairs: dict[tuple[int, int], list[Stretch]],
    sure: set[tuple[int, int]],
    sources: Sequence[Letters],
    targets: Sequence[Letters],
) -> dict[int, list[Stretch]]:
    """A shared phrase is not enough: nearly all of the source, or of the target, must be accounted for."""
    of_source, of_target = [0] * len(sources), [0] * len(targets)
    for (source, target), stretches in pairs.items():
        of_source[source] += (size := matched(stretches))
        of_target[target] += size
    placed: dict[int, list[Stretch]] = defaultdict(list)
    for (source, target), stretches in pairs.items():
        ours, theirs = of_source[source] / len(sources[source]), of_target[target] / len(targets[target])
        is_substantial = ours >= _INSIDE_A_RUN or of_source[source] >= _LONG_RUN_LETTERS
        if is_substantial and max(ours, theirs) >= (_INSIDE_A_RUN if (source, target) in sure else _WHOLE):
            placed[source] += stretches
    # Unrelated texts of one genre have a few short sentences that are nearly the same.
    sizes = {source: matched(stretches) for source, stretches in placed.items()}
    related = sum(sizes.values()) >= _RELATED * min(sum(map(len, sources)), sum(map(len, targets)))
    in_runs = {source for source, target in sure if of_source[source] == len(sources[source])}
    return {
        source: sorted(stretches)
        for source, stretches in placed.items()
        if related or sizes[source] >= _LONG_RUN_LETTERS or source in in_runs
    }


def _passages(ours: _Stream, theirs: _Stream) -> Iterator[list[Stretch]]:
    size = ours.edges[-1]
    if size == theirs.edges[-1] and "".join(t.key for t in ours.texts) == "".join(
        t.key for t in theirs.texts
    ):
        yield [Stretch(0, size, 0, size)]
        return
    a, b = numbered(ours.words, theirs.words)
    for run in _grown(_runs(a, b), a, b, ours, theirs):
        x, y = ours.word_starts[run.a], theirs.word_starts[run.b]
        yield [
            Stretch(start + x, stop + x, first + y, last + y, exact)
            for start, stop, first, last, exact, _ in align_words(
                ours.words[run.a : run.a_stop], theirs.words[run.b : run.b_stop]
            )
        ]


def _runs(a: Ints, b: Ints) -> list[_Run]:
    """Anchors that follow one another in both streams, joined. No two runs overlap on either side."""
    blocks = anchors(a, b)
    by_target = sorted(range(len(blocks)), key=lambda index: blocks[index].b)
    following = dict(pairwise(by_target))
    runs: list[_Run] = []
    for index, (x, y, size) in enumerate(blocks):
        size = min(size, blocks[following[index]].b - y) if index in following else size
        if runs and following.get(index - 1) == index:
            gaps = x - runs[-1].a_stop, y - runs[-1].b_stop
            if abs(gaps[0] - gaps[1]) <= _EDGE_WORDS and (max(gaps) <= _MAX_GAP_WORDS):
                runs[-1].a_stop, runs[-1].b_stop = x + size, y + size
                continue
        runs.append(_Run(x, x + size, y, y + size))
    return runs or _unanchored(a, b)


def _unanchored(a: Ints, b: Ints) -> list[_Run]:
    """Streams too short or repetitive for anchors are taken from their start."""
    return [_Run(0, 0, 0, 0)] if common_start(a, b) else []


def _grown(runs: list[_Run], a: Ints, b: Ints, ours: _Stream, theirs: _Stream) -> list[_Run]:
    """Extend runs over equal words, which anchors miss where text repeats, then to a near document edge."""
    by_target = sorted(runs, key=lambda run: run.b)
    rank = {id(run): index for index, run in enumerate(by_target)}

    def room(index: int) -> tuple[int, int, int, int]:
        place = rank[id(runs[index])]
        return (
            runs[index - 1].a_stop if index else 0,
            runs[index + 1].a if index + 1 < len(runs) else len(a),
            by_target[place - 1].b_stop if place else 0,
            by_target[place + 1].b if place + 1 < len(runs) else len(b),
        )

    longest_first = sorted(range(len(runs)), key=lambda index: runs[index].a - runs[index].a_stop)
    for run in runs:
        _trim_overhang(run, ours)
    # First within each source document, so that no run takes the last words of another's.
    for within, index in product((True, False), longest_first):
        run, (a_low, a_high, b_low, b_high) = runs[index], room(index)
        if within:
            a_low = max(a_low, run.a - _to_start(ours, run.a))
            a_high = min(a_high, run.a_stop + _to_end(ours, run.a_stop))
        forward = common_start(a[run.a_stop : a_high], b[run.b_stop : b_high])
        back = common_start(a[a_low : run.a][::-1], b[b_low : run.b][::-1])
        run.a, run.b, run.a_stop, run.b_stop = (
            run.a - back,
            run.b - back,
            run.a_stop + forward,
            run.b_stop + forward,
        )
    for index in longest_first:
        run, (a_low, a_high, b_low, b_high) = runs[index], room(index)
        x, y = _reach(_to_start(ours, run.a), _to_start(theirs, run.b))
        run.a, run.b = max(a_low, run.a - x), max(b_low, run.b - y)
        x, y = _reach(_to_end(ours, run.a_stop), _to_end(theirs, run.b_stop))
        run.a_stop, run.b_stop = min(a_high, run.a_stop + x), min(b_high, run.b_stop + y)
    return runs


def _trim_overhang(run: _Run, ours: _Stream) -> None:
    """Many sentences end alike, so a run may reach into a neighbour by chance."""
    if (head := _to_end(ours, run.a)) <= _OVERHANG_WORDS and head < min(
        run.a_stop - run.a, run.b_stop - run.b
    ):
        run.a, run.b = run.a + head, run.b + head
    tail = _to_start(ours, run.a_stop)
    if tail <= _OVERHANG_WORDS and tail < min(run.a_stop - run.a, run.b_stop - run.b):
        run.a_stop, run.b_stop = run.a_stop - tail, run.b_stop - tail


def _to_start(stream: _Stream, word: int) -> int:
    return word - stream.word_edges[bisect_right(stream.word_edges, word) - 1]


def _to_end(stream: _Stream, word: int) -> int:
    return stream.word_edges[bisect_left(stream.word_edges, word)] - word


def _reach(ours: int, theirs: int) -> tuple[int, int]:
    """How many more words each side takes in, given its distance to the edge of its document."""
    nearer = min(ours, theirs)
    if not 0 < nearer <= _EDGE_WORDS:
        return 0, 0
    return (ours, theirs) if abs(ours - theirs) <= _EDGE_WORDS // 3 else (nearer, nearer)


def _cut_at_edges(
    stretches: list[Stretch], source_edges: list[int], target_edges: list[int]
) -> Iterator[tuple[int, Stretch]]:
    for start, stop, first, last, exact, _ in stretches:
        while start < stop:
            source, target = bisect_right(source_edges, start) - 1, bisect_right(target_edges, first) - 1
            x, y = source_edges[source], target_edges[target]
            ours, theirs = source_edges[source + 1] - start, target_edges[target + 1] - first
            if not exact:
                if stop - start <= ours and last - first <= theirs:
                    yield source, Stretch(start - x, stop - x, first - y, last - y, False, target)
                break
            size = min(stop - start, ours, theirs)
            yield source, Stretch(start - x, start - x + size, first - y, first - y + size, True, target)
            start, first = start + size, first + size
