"""Text reduced to what survives a change of tool: no whitespace, case, line ends or Unicode form."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerdiag.core.unicode_patterns import unicode_pattern
from nerdiag.corpus.arrays import Ints, unique
from nerdiag.corpus.tokenizer import UNSPACED_SCRIPTS, code_points

_WORD = rf"(?V1)[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]+|[^ ]"
_ASCII_WORD = re.compile(r"[a-z0-9]+|[^ ]")
_PLAIN_MARKS = str.maketrans("“”„«»‘’`‐‑‒–—−", '"""""\'\'\'------')
# A fingerprint covers about three words, and one in eight is kept.
_SHINGLE = 16
_SAMPLE_RATE = 8
# Few enough that their hashes stay in the processor's cache.
_LETTERS_AT_ONCE = 30_000
# 2**64 divided by the golden ratio, as in Fibonacci hashing.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isspace() or unicodedata.category(character) in ("Cc", "Cf"):
            folded = " " if character.isspace() else ""
        else:
            folded = unicodedata.normalize("NFKD", character.casefold()).lower().translate(_PLAIN_MARKS)
        self[code] = folded
        return folded


class _Widths(dict[int, int]):
    def __missing__(self, code: int) -> int:
        self[code] = len(_FOLDING[code].replace(" ", ""))
        return self[code]


_FOLDING, _WIDTHS = _Folding(), _Widths()
_ASCII_SPACES = bytes(code for code in range(128) if chr(code).isspace())


def non_space(text: str) -> str:
    """The text without whitespace, in NFC: the key by which copies of a document are recognised."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_SPACES).decode()
    return unicodedata.normalize("NFC", "".join(text.replace("\ufeff", "").split()))


class TextKeys(dict[str, str]):
    """A cache of `non_space`, by text."""

    def __missing__(self, text: str) -> str:
        key = self[text] = non_space(text)
        return key


class Letters:
    """A text's folded, non-space characters (`key`), and where in the text each comes from (`at`)."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._folded = text.translate(_FOLDING)
        self.key = self._folded.replace(" ", "")

    def __len__(self) -> int:
        return len(self.key)

    @cached_property
    def at(self) -> Ints:
        widths = np.frombuffer(self.text.translate(_WIDTHS).encode("latin-1"), dtype=np.uint8)
        return np.arange(len(widths)).repeat(widths)

    @cached_property
    def words(self) -> list[str]:
        """Words and single marks. Joined, they give `key`."""
        words: list[str] = (_ASCII_WORD if self._folded.isascii() else unicode_pattern(_WORD)).findall(
            self._folded
        )
        return words

    def before(self, position: int) -> int:
        """How many letters come before a position of the text."""
        return int(self.at.searchsorted(position))

    def extent(self, first: int, stop: int) -> tuple[int, int]:
        """The range of the text that holds the letters `[first, stop)`."""
        return int(self.at[first]), int(self.at[stop - 1]) + 1


def window_hashes(values: NDArray[Any], width: int) -> NDArray[np.uint64]:
    """A hash of each run of `width` values, where `width` is a power of two."""
    hashes, covered = values.astype(np.uint64) + np.uint64(1), 1
    while covered < width:
        # Each round joins the hashes of two neighbouring windows into that of one twice as wide.
        hashes *= _MIXER
        mixed = hashes[:-covered] >> np.uint64(29)
        mixed ^= hashes[:-covered]
        mixed *= _MIXER
        mixed += hashes[covered:]
        hashes = mixed
        covered *= 2
    return hashes


def fingerprints(keys: Sequence[str]) -> tuple[Ints, Ints]:
    """Hashes of some runs of letters in each text, chosen by content, so that overlapping texts share some.

    Returns the distinct (hash, index of its text), sorted.
    """
    codes, ends = code_points("".join(keys)), np.cumsum([0, *map(len, keys)])[1:]
    found = [np.empty(0, dtype=np.int64)]
    for first in range(0, len(codes) - _SHINGLE + 1, _LETTERS_AT_ONCE):
        hashes = window_hashes(codes[first : first + _LETTERS_AT_ONCE + _SHINGLE - 1], _SHINGLE)
        hashes >>= np.uint64(32)
        at = np.flatnonzero(hashes & np.uint64(_SAMPLE_RATE - 1) == 0)
        text = ends.searchsorted(first + at, "right")
        # The texts lie end to end, so a run may straddle two.
        inside = first + at + _SHINGLE <= ends[text]
        found.append((hashes[at].astype(np.int64) * len(keys) + text)[inside])
    return np.divmod(unique(np.concatenate(found)), max(len(keys), 1))
