"""Long documents put together from the other version's short ones, which may come in any order.

A sentence that occurs twice may be paired with the wrong copy. A piece must fit exactly, so where the text
was also corrected, many short sentences count as removed and added.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from nerdiag.loading.alignment.letter_alignment import Stretch
from nerdiag.loading.alignment.letters import Letters

# Pieces are looked up by this many of their first letters.
_OPENING = 12


def tiled(wholes: Sequence[str], pieces: Sequence[str]) -> dict[int, list[Stretch]]:
    """The stretches of each whole. From its start on, it takes the longest unused piece that fits exactly."""
    copies: dict[str, list[int]] = defaultdict(list)
    for doc in reversed(range(len(pieces))):
        copies[Letters(pieces[doc]).key].append(doc)
    sizes: dict[str, set[int]] = defaultdict(set)
    for key in copies:
        sizes[key[:_OPENING]].add(len(key))
    found: dict[int, list[Stretch]] = defaultdict(list)
    for doc, letters in enumerate(map(Letters, wholes)):
        key, edges, done = letters.key, [0, *accumulate(map(len, letters.words))], 0
        ends = set(edges)
        for start in edges:
            if start < done:
                continue
            lengths = {*sizes.get(key[start : start + _OPENING], ()), *range(1, _OPENING)}
            for size in sorted(lengths, reverse=True):
                if start + size in ends and (unused := copies.get(key[start : start + size])):
                    done = start + size
                    found[doc].append(Stretch(start, done, 0, size, True, unused.pop()))
                    break
    return dict(found)
