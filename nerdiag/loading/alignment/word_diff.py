"""Runs of equal words in two texts, in near-linear time."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Indel, Levenshtein

from nerdiag.corpus.arrays import Ints, run_starts
from nerdiag.loading.alignment.letters import window_hashes

# Most runs of four words occur once in a text, so they can pin two texts together.
_ANCHOR_WORDS = 4
# An exact diff takes time in proportion to the product of the lengths.
_SMALL_PRODUCT = 3000**2
# The cost of a diff with no anchors grows with the edits, so it gives up here.
_MAX_EDITS = 5000


class EqualRun(NamedTuple):
    """`size` equal words, from `a` in one text and `b` in the other."""

    a: int
    b: int
    size: int


def numbered(first: Sequence[str], second: Sequence[str]) -> tuple[Ints, Ints]:
    """Two lists of words as numbers, equal where the words are."""
    codes = {word: code for code, word in enumerate(dict.fromkeys((*first, *second)))}
    return (
        np.fromiter(map(codes.__getitem__, first), np.int64, len(first)),
        np.fromiter(map(codes.__getitem__, second), np.int64, len(second)),
    )


def common_start(a: Ints, b: Ints) -> int:
    """The number of equal leading items. Its cost follows the answer, not the lengths."""
    size, done, step = min(len(a), len(b)), 0, 64
    while done < size:
        stop = min(size, done + step)
        differing = np.flatnonzero(a[done:stop] != b[done:stop])
        if len(differing):
            return done + int(differing[0])
        done, step = stop, step * 4
    return size


def anchors(a: Ints, b: Ints) -> list[EqualRun]:
    """Runs of phrases that occur exactly once in each text. They ascend in `a`, without overlap."""
    if min(len(a), len(b)) < _ANCHOR_WORDS:
        return []
    (ours, at_a), (theirs, at_b) = _unique_phrases(a), _unique_phrases(b)
    _, in_a, in_b = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    if not len(in_a):
        return []
    order = at_a[in_a].argsort()
    at_a, at_b = at_a[in_a][order], at_b[in_b][order]
    # Phrases that advance by one word in both texts belong to one run.
    first = np.flatnonzero(run_starts(at_a - np.arange(len(at_a)), at_b - at_a))
    sizes = np.diff(first, append=len(at_a)) + _ANCHOR_WORDS - 1
    sizes[:-1] = np.minimum(sizes[:-1], np.diff(at_a[first]))
    return list(map(EqualRun, at_a[first].tolist(), at_b[first].tolist(), sizes.tolist()))


def _unique_phrases(words: Ints) -> tuple[Ints, Ints]:
    hashes = window_hashes(words, _ANCHOR_WORDS).view(np.int64)
    values, positions, counts = np.unique(hashes, return_index=True, return_counts=True)
    return values[counts == 1], positions[counts == 1]


def ordered_blocks(a: Ints, b: Ints, depth: int = 4) -> list[EqualRun]:
    """Equal runs that ascend in both texts. Long texts are first cut at their anchors."""
    if len(a) * len(b) <= _SMALL_PRODUCT:
        return _blocks_of(Indel.opcodes(a.tolist(), b.tolist()))
    fixed = _ascending(anchors(a, b)) if depth else []
    if not fixed:
        return _repetitive_blocks(a, b)
    blocks, i, j = [], 0, 0
    for block in (*fixed, EqualRun(len(a), len(b), 0)):
        if block.a > i and block.b > j:
            between = ordered_blocks(a[i : block.a], b[j : block.b], depth - 1)
            blocks += [EqualRun(x + i, y + j, size) for x, y, size in between]
        blocks.append(block)
        i, j = block.a + block.size, block.b + block.size
    return blocks[:-1]


def _blocks_of(opcodes: Any) -> list[EqualRun]:
    return [EqualRun(*block) for block in opcodes.as_matching_blocks() if block.size]


def _repetitive_blocks(a: Ints, b: Ints) -> list[EqualRun]:
    """Equal runs in texts with no unique phrase in common: unrelated ones, or one passage repeated."""
    ours, theirs = a.tolist(), b.tolist()
    limit = min(_MAX_EDITS, max(len(a), len(b)) // 2)
    if (edits := Levenshtein.distance(ours, theirs, score_cutoff=limit, score_hint=32)) <= limit:
        return _blocks_of(Levenshtein.opcodes(ours, theirs, score_hint=edits))
    head = common_start(a, b)
    tail = common_start(a[head:][::-1], b[head:][::-1])
    return [
        block for block in (EqualRun(0, 0, head), EqualRun(len(a) - tail, len(b) - tail, tail)) if block.size
    ]


def _ascending(blocks: list[EqualRun]) -> list[EqualRun]:
    """The chain that ascends in `b` too and holds the most words, without overlaps."""
    starts: list[int] = []
    best: list[tuple[int, int]] = []  # For each of `starts`: the heaviest chain's weight and last block.
    previous = []
    for index, block in enumerate(blocks):
        place = bisect_left(starts, block.b)
        weight, before = best[place - 1] if place else (0, -1)
        previous.append(before)
        stop = place
        while stop < len(best) and best[stop][0] <= weight + block.size:
            stop += 1
        starts[place:stop], best[place:stop] = [block.b], [(weight + block.size, index)]
    chain: list[EqualRun] = []
    index = best[-1][1] if best else -1
    while index >= 0:
        block = blocks[index]
        chain.append(block._replace(size=min(block.size, chain[-1].b - block.b)) if chain else block)
        index = previous[index]
    return chain[::-1]
