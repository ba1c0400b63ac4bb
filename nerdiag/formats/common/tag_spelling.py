"""What one tag says, however it is spelt."""

import re
from dataclasses import dataclass
from functools import lru_cache

from nerdiag.core.label_spelling import in_latin, latin_capitals

OUTSIDE, BEGIN, INSIDE, END, SINGLE, UNSEEN = range(6)
UNTYPED = "ENTITY"
"""The label of a span whose tags have no type."""

_PLACES = {"B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE, "W": SINGLE}
# The first two are what the I and B keys give on a phonetic Cyrillic keyboard.
_MISTYPED_PREFIXES = {"И": "I", "Б": "B", "1": "I", "OB": "B", "OI": "I", "BB": "B", "II": "I"}
_MISTYPED_OUTSIDE = {"O", "0", "OO", "OUT", "O-", "O-O"}
_PREFIXED = re.compile(r"(\w{1,2}?) ?[-_‐‑‒–—−] ?(.+)", re.DOTALL)
_SUFFIXED = re.compile(r"(.{2,})-([BIESLU])")


@dataclass(frozen=True, slots=True)
class Tag:
    """A token's place in a span. `mended` gives the usual spelling of a tag that was mistyped."""

    place: int
    label: str = ""
    mended: str | None = None


@lru_cache(maxsize=8192)
def parse_tag(written: str) -> Tag | None:
    """The meaning of a tag such as `B-WORK-OF-ART`, or None if it has neither a prefix nor is `O`."""
    if written in ("O", "*", "-", ""):
        return Tag(OUTSIDE)
    if written in ("?", "_"):
        return Tag(UNSEEN)
    if written in _PLACES:
        return Tag(_PLACES[written], UNTYPED)
    if written[0] in _PLACES and written[1] in "-_" and written[2:3].strip():
        return _typed(written, written[0], written[2:])
    if suffixed := _SUFFIXED.fullmatch(written):
        return Tag(_PLACES[suffixed[2]], suffixed[1])
    return _mistyped(written)


def _mistyped(written: str) -> Tag | None:
    plain = latin_capitals(written)
    if plain in _MISTYPED_OUTSIDE:
        return Tag(OUTSIDE, mended="O")
    if plain in _PLACES:
        return Tag(_PLACES[plain], UNTYPED, plain)
    prefixed = _PREFIXED.fullmatch(written)
    # `m_ner` is a name, where `b_PER` is a tag.
    if prefixed and not (written[1] == "_" and written.islower()):
        prefix = latin_capitals(prefixed[1])
        prefix = _MISTYPED_PREFIXES.get(prefix, prefix)
        if prefix in _PLACES:
            return _typed(written, prefix, prefixed[2])
    return None


def _typed(written: str, prefix: str, label: str) -> Tag:
    latin = in_latin(label)
    if latin.isascii() and re.search("[A-Za-z]", label):
        label = latin
    usual = written in (f"{prefix}-{label}", f"{prefix}_{label}")
    return Tag(_PLACES[prefix], label, None if usual else f"{prefix}-{label}")
