"""Scrolling through blocks whose heights are known only once they have been in view."""

from collections.abc import Callable, Collection, Iterator

import numpy as np
from numpy.typing import ArrayLike

from nerdiag_ui.widgets.text_view.blocks import TextBlock

PADDING = 6.0
_KEPT_BLOCKS = 300


class Scroller:
    """The position is a block and a distance into it, so a corrected estimate never moves the text."""

    def __init__(self, estimates: ArrayLike, lay_out: Callable[[int], TextBlock]) -> None:
        self._heights = np.array(estimates, dtype=np.float64)
        self._lay_out = lay_out
        self.blocks: dict[int, TextBlock] = {}
        self._first, self._into = 0, -PADDING

    @property
    def total(self) -> float:
        return float(self._heights.sum()) + 2 * PADDING

    @property
    def position(self) -> float:
        return float(self._heights[: self._first].sum()) + self._into + PADDING

    def block(self, number: int) -> TextBlock:
        if number not in self.blocks:
            if len(self.blocks) >= _KEPT_BLOCKS:
                del self.blocks[next(iter(self.blocks))]
            self.blocks[number] = self._lay_out(number)
            self._heights[number] = self.blocks[number].height
        return self.blocks[number]

    def keep(self, blocks: Collection[TextBlock]) -> None:
        """Any other is laid out anew when it comes into view."""
        self.blocks = {number: block for number, block in self.blocks.items() if block in blocks}

    def visible(self, height: float) -> Iterator[tuple[TextBlock, float]]:
        """Each block in view, with the y of its top."""
        number, top = self._first, -self._into
        while number < len(self._heights) and top < height:
            yield (block := self.block(number)), top
            number, top = number + 1, top + block.height

    def move(self, distance: float, height: float) -> None:
        self.place(self._first, self._into + distance, height)

    def jump(self, position: float, height: float) -> None:
        ends = np.cumsum(self._heights)
        number = min(int(ends.searchsorted(position)), len(ends) - 1)
        self.place(number, position - float(ends[number] - self._heights[number]) - PADDING, height)

    def to_end(self, height: float) -> None:
        last = len(self._heights) - 1
        self.place(last, self.block(last).height, height)

    def place(self, number: int, into: float, height: float) -> None:
        """Put the view's top `into` a block, or as near as the text's ends allow."""
        self._settle(number, into)
        bottom = -self._into + sum(block.height for block, _ in self.visible(height)) + PADDING
        if bottom < height:
            self._settle(self._first, self._into - (height - bottom))

    def _settle(self, number: int, into: float) -> None:
        while into < 0 and number > 0:
            number -= 1
            into += self.block(number).height
        while number < len(self._heights) - 1 and into >= self.block(number).height:
            into -= self.block(number).height
            number += 1
        self._first, self._into = number, float(round(max(into, -PADDING)))
