"""Which letters of one text are which letters of another."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import fuzz

from nerdiag.loading.alignment.letters import Letters
from nerdiag.loading.alignment.word_diff import EqualRun, numbered, ordered_blocks

# Similarities, in percent, at which two words or two short phrases are one in two spellings.
_SAME_WORD = 70
_SAME_PHRASE = 85
_PHRASE_WORDS = 4
# A word or two that match in the middle of a rewritten passage do so by chance.
_ISLAND_WORDS = 2
_REWRITTEN_WORDS = 4


class Stretch(NamedTuple):
    """An aligned part of two texts.

    The letters `[start, stop)` of a source are the letters `[first, last)` of a shared text.

    The two sides are equal, or else one word in two spellings.
    """

    start: int
    stop: int
    first: int
    last: int
    exact: bool = True
    doc: int = -1


def align(source: Letters, target: Letters) -> list[Stretch]:
    """The stretches that two texts have in common, in order."""
    if source.key == target.key:
        return [Stretch(0, len(source), 0, len(target))] if source.key else []
    return align_words(source.words, target.words)


def align_words(ours: Sequence[str], theirs: Sequence[str]) -> list[Stretch]:
    """Stretches that ascend on both sides. Whatever lies between them differs in more than spelling."""
    at_ours, at_theirs = [0, *accumulate(map(len, ours))], [0, *accumulate(map(len, theirs))]
    blocks = _without_islands(ordered_blocks(*numbered(ours, theirs)))
    stretches: list[Stretch] = []
    for a, a_stop, b, b_stop, exact in _pieces(ours, theirs, blocks):
        new = Stretch(at_ours[a], at_ours[a_stop], at_theirs[b], at_theirs[b_stop], exact)
        old = stretches[-1] if stretches else None
        if old and exact and old.exact and (old.stop, old.last) == (new.start, new.first):
            stretches[-1] = Stretch(old.start, new.stop, old.first, new.last)
        else:
            stretches.append(new)
    return stretches


def matched(stretches: Sequence[Stretch]) -> int:
    """The number of letters that the stretches align."""
    return sum(min(stretch.stop - stretch.start, stretch.last - stretch.first) for stretch in stretches)


def _without_islands(blocks: list[EqualRun]) -> list[EqualRun]:
    def gap(left: EqualRun, right: EqualRun) -> int:
        return max(right.a - left.a, right.b - left.b) - left.size

    return [
        block
        for index, block in enumerate(blocks)
        if block.size > _ISLAND_WORDS
        or index in (0, len(blocks) - 1)
        or min(gap(blocks[index - 1], block), gap(block, blocks[index + 1])) < _REWRITTEN_WORDS
    ]


_Piece = tuple[int, int, int, int, bool]


def _pieces(ours: Sequence[str], theirs: Sequence[str], blocks: list[EqualRun]) -> Iterator[_Piece]:
    i = j = 0
    for a, b, size in (*blocks, (len(ours), len(theirs), 0)):
        if a > i and b > j:
            for x, x_stop, y, y_stop, exact in _within_gap(ours[i:a], theirs[j:b]):
                yield i + x, i + x_stop, j + y, j + y_stop, exact
        if size:
            yield a, a + size, b, b + size, True
        i, j = a + size, b + size


def _within_gap(ours: Sequence[str], theirs: Sequence[str]) -> list[_Piece]:
    """From both ends inwards: words that are only cut or spelt differently."""
    head = list(_from_start(ours, theirs))
    i, j = (head[-1][1], head[-1][3]) if head else (0, 0)
    backwards = [word[::-1] for word in reversed(ours[i:])], [word[::-1] for word in reversed(theirs[j:])]
    m, n = len(ours), len(theirs)
    tail = [(m - b, m - a, n - d, n - c, exact) for a, b, c, d, exact in _from_start(*backwards)][::-1]
    a, b = (tail[0][0], tail[0][2]) if tail else (m, n)
    if 0 < a - i <= _PHRASE_WORDS and 0 < b - j <= _PHRASE_WORDS:
        left, right = "".join(ours[i:a]), "".join(theirs[j:b])
        if not any(map(str.isalnum, left + right)) or fuzz.ratio(left, right) >= _SAME_PHRASE:
            head.append((i, a, j, b, False))
    return head + tail


def _from_start(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[_Piece]:
    i = j = 0
    while i < len(ours) and j < len(theirs):
        if stops := _recut(ours, theirs, i, j):
            yield i, stops[0], j, stops[1], True
            i, j = stops
        elif fuzz.ratio(ours[i], theirs[j]) >= _SAME_WORD and not _continues(ours, theirs, i, j):
            yield i, i + 1, j, j + 1, False
            i, j = i + 1, j + 1
        else:
            return


def _continues(ours: Sequence[str], theirs: Sequence[str], i: int, j: int) -> bool:
    """Whether one side's word is likelier to be two words of the other."""
    alone = fuzz.ratio(ours[i], theirs[j])
    longer = fuzz.ratio("".join(ours[i : i + 2]), theirs[j]), fuzz.ratio(ours[i], "".join(theirs[j : j + 2]))
    return max(longer) > alone


def _recut(ours: Sequence[str], theirs: Sequence[str], i: int, j: int) -> tuple[int, int] | None:
    """Where the shortest runs from `i` and `j` end that have the same letters."""
    left, right, i, j = ours[i], theirs[j], i + 1, j + 1
    while left != right:
        if left.startswith(right) and j < len(theirs):
            left, right, j = left[len(right) :], theirs[j], j + 1
        elif right.startswith(left) and i < len(ours):
            left, right, i = ours[i], right[len(left) :], i + 1
        else:
            return None
    return i, j
