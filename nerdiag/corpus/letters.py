"""A text as an array of small numbers, in which millions of ranges can be compared at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nerdiag.corpus.arrays import Ints, distinct
from nerdiag.corpus.tokenizer import code_points

# Each few letters cost a pass over the ranges. For longer ones a dictionary is faster.
_LONGEST = 48


@dataclass(frozen=True, eq=False)
class Letters:
    """`codes` has the place in the sorted `alphabet` of each character of the `text`."""

    text: str
    alphabet: str
    codes: NDArray[np.unsignedinteger]

    @classmethod
    def of(cls, text: str) -> "Letters":
        points = np.frombuffer(text.encode(), np.uint8) if text.isascii() else code_points(text)
        seen = np.zeros(int(points.max(initial=0)) + 1, dtype=np.bool_)
        seen[points] = True
        alphabet = "".join(map(chr, np.flatnonzero(seen).tolist()))
        table: NDArray[np.unsignedinteger] = (np.cumsum(seen) - seen).astype(
            np.min_scalar_type(len(alphabet))
        )
        return cls(text, alphabet, table[points])

    def places(self, letter: str) -> Ints:
        return np.flatnonzero(self.codes == self.alphabet.find(letter))

    def numbered(self, start: Ints, end: Ints) -> tuple[Ints, list[str]]:
        """Equal ranges get equal numbers, in order of first appearance. Also returns the distinct strings."""
        size, width = end - start, self.codes.itemsize
        number, known = np.minimum(size, _LONGEST), dict[str, int]()
        for row in np.flatnonzero(size > _LONGEST).tolist():
            number[row] = _LONGEST + 1 + known.setdefault(self.text[start[row] : end[row]], len(known))
        # A view in which item i is the four bytes from character i, and masks that keep its first letters.
        fours = np.ndarray(len(self.codes), "<u4", self.codes.tobytes() + bytes(3), strides=(width,))
        masks = 256 ** np.arange(0, 5, width) - 1
        rows, bound = np.flatnonzero((size > 0) & (size <= _LONGEST)), _LONGEST + 1 + len(known)
        for at in range(0, _LONGEST, 4 // width):
            if not len(rows):
                break
            # Ranges that are equal so far share a number. Their next letters divide them into new ones.
            left = size[rows] - at
            keys = number[rows] << 32 | fours[start[rows] + at] & masks.take(left, mode="clip")
            found, refined = distinct(keys, bound << 32)
            number[rows], bound = refined + bound, bound + len(found)
            rows = rows[left > 4 // width]
        first = np.full(bound, len(number))
        np.minimum.at(first, number, np.arange(len(number)))
        first, number = distinct(first[number], len(number))
        return number, [self.text[a:b] for a, b in zip(start[first].data, end[first].data, strict=True)]
