"""Tokens are most of an XMI file. Runs of them that differ only in their values skip the XML parser."""

import re
from collections.abc import Container
from functools import cached_property, lru_cache
from itertools import accumulate, compress

import numpy as np

from nerdiag.corpus.arrays import Ints
from nerdiag.formats.common.uima.cas import TOKEN, FeatureStructure

RUN = "nerdiag-run"
"""The attribute of the one token that stays in place of a run."""

_TOKEN = re.compile(r':Token(?>(?: [\w:]++="[\w.-]*+")+) ?/>', re.ASCII)
_MEANINGFUL = re.compile(" target=| xmlns")
_NUMBERS = (" xmi:id=", " sofa=", " begin=", " end=")


@lru_cache(maxsize=64)
def _run_pattern(pieces: tuple[str, ...]) -> re.Pattern[str]:
    """`pieces` are what stands around a token's values."""
    values = ("[0-9]{1,9}+" if piece.endswith(_NUMBERS) else r"[\w.-]*+" for piece in pieces)
    token = "".join(f'{re.escape(piece)}"{value}"' for piece, value in zip(pieces[:-1], values, strict=False))
    token += re.escape(pieces[-1])
    return re.compile(rf"({token}(?>(?:[ \t\r\n]*+{token})*))", re.ASCII)


class TokenRuns:
    """`text` has one token in place of each run, and the same lines. The other fields are the runs' columns.

    It stands for the file only if the parser then finds all those tokens among the root's children. Their
    `lines` are to be set from there.
    """

    def __init__(self, text: str = "") -> None:
        self.text, self.runs, self.lines = text, list[str](), list[int]()
        self.keys, self.sofas, self._edges = list[str](), list[str](), np.zeros((0, 2), np.int64)
        self._referred: dict[str, FeatureStructure] = {}
        first = _TOKEN.search(text)
        start = text.rfind("<", 0, first.start()) if first else -1
        if (
            not first
            or not re.fullmatch(r"<\w+", text[start : first.start()])
            or _MEANINGFUL.search(first[0])
        ):
            return
        pieces = tuple(text[start : first.end()].split('"')[::2])
        places = {
            name: 2 * at + 1 for name in _NUMBERS for at, one in enumerate(pieces) if one.endswith(name)
        }
        if len(places) < len(_NUMBERS) or RUN in text:
            return
        parts = _run_pattern(pieces).split(text)
        self.runs = parts[1::2]
        parts[1::2] = [f'{run[: run.index("/>")]} {RUN}=""/>' + "\n" * run.count("\n") for run in self.runs]
        self.text, cells = "".join(parts), "".join(self.runs).split('"')
        self.keys, self.sofas, begins, ends = (cells[at :: 2 * len(pieces) - 2] for at in places.values())
        self._edges = np.fromstring(" ".join(begins + ends), np.int64, sep=" ").reshape(2, -1).T

    def edges(self, members: Container[str]) -> Ints:
        """The begin and the end of each token that is one of `members`."""
        edges: Ints = self._edges[np.fromiter(map(members.__contains__, self.keys), bool)]
        return edges.ravel()

    def in_sofa(self, sofa: str | None) -> list[str]:
        return list(compress(self.keys, (one == sofa for one in self.sofas)))

    def token(self, key: str) -> FeatureStructure | None:
        """A token gets a structure when something first refers to it."""
        if key not in self._referred and key in self._places:
            (begin, end), line = self._places[key]
            self._referred[key] = FeatureStructure(TOKEN, begin, end, line=line, key=key)
        return self._referred.get(key)

    @cached_property
    def _places(self) -> dict[str, tuple[list[int], int]]:
        lines = [
            line
            for first, run in zip(self.lines, self.runs, strict=True)
            for line in accumulate((one.count("\n") for one in run.split("<")[1:-1]), initial=first)
        ]
        return dict(zip(self.keys, zip(self._edges.tolist(), lines, strict=True), strict=True))
