"""When two labels look like one label, spelt in two ways."""

import re
import unicodedata
from functools import lru_cache

_LATIN_TWINS = str.maketrans(
    "АВЕКМНОРСТХІЅЈаеорсхіѕΑΒΕΖΗΙΚΜΝΟΡΤΥΧο",
    "ABEKMHOPCTXISJaeopcxisABEZHIKMNOPTYXo",
)
_SEPARATOR = re.compile(r"[\s._:/|-]+")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\W_]+(?=\d)")
# Shorter labels that differ by one letter are usually different labels, such as DNA and RNA.
_SHORTEST_TYPO = 4
# A typo is this many times rarer than the label that was meant. A single use needs less of a margin.
_RARITY, _RARITY_OF_ONE = 10, 3
_SYNONYMS = (
    ("per", "pers", "person", "persons", "people"),
    ("org", "organization", "organisation", "organizations", "organisations"),
    ("loc", "location", "locations"),
    ("misc", "miscellaneous"),
    ("fac", "facility"),
    ("prod", "product"),
    ("evt", "event"),
    ("veh", "vehicle"),
    ("woa", "workofart"),
)
_CANONICAL = {name: names[0] for names in _SYNONYMS for name in names}


def in_latin(text: str) -> str:
    """`text` with the Latin letter for each Cyrillic or Greek one that looks like it."""
    return text.translate(_LATIN_TWINS)


def latin_capitals(text: str) -> str:
    """`text` normalised, in capitals, and with Latin letters for their look-alikes."""
    return in_latin(unicodedata.normalize("NFKC", text).upper())


@lru_cache(maxsize=8192)
def skeleton(label: str) -> str:
    """What is left of a label without its case, separators and script. `A+` and `A-` stay apart,
    and so do `1.12` and `11.2`.
    """
    plain = latin_capitals(label).strip().rstrip("_.,;:")
    # Marks are kept, since in many scripts they are the vowels.
    kept = ".".join(
        "".join(char for char in piece if unicodedata.category(char)[0] in "LMN")
        for piece in _BETWEEN_DIGITS.split(plain)
    )
    return kept if kept and kept[-1] == plain[-1] else label


def label_family(label: str) -> str:
    """What a label has in common with its case variants, and its long and short forms."""
    plain = skeleton(label).lower()
    return _CANONICAL.get(plain, plain)


def one_slip_apart(first: str, second: str, *, short: bool = False) -> bool:
    """Whether one letter added, dropped or changed, or two swapped, turns one label into the other.

    Numbered labels differ on purpose, and so do short ones, such as DNA and RNA or DATE and RATE.
    `short` counts those too, for a caller that has other evidence.
    """
    a, b = skeleton(first), skeleton(second)
    is_too_short = max(len(a), len(b)) < _SHORTEST_TYPO - 1 if short else min(len(a), len(b)) < _SHORTEST_TYPO
    if is_too_short:
        return False
    from rapidfuzz.distance import OSA

    if OSA.distance(a, b, score_cutoff=1) != 1:
        return False
    if a[-1].isdigit() or b[-1].isdigit() or (any(map(str.isdigit, a)) and any(map(str.isdigit, b))):
        return False
    # A letter of these scripts is a syllable or a word.
    if any(unicodedata.east_asian_width(letter) == "W" for letter in set(a) ^ set(b)):
        return False
    # What holds for a short label holds for a short part of one, as in GPE.NAM and GPE.NOM.
    if len(a) == len(b) and (parts := differing_parts(first, second)):
        a, b = parts
    return short or max(len(a), len(b)) > _SHORTEST_TYPO or sorted(a) == sorted(b)


def label_parts(label: str) -> list[str]:
    """The skeletons of what stands between a label's separators."""
    return [skeleton(part) for part in _SEPARATOR.split(label) if part]


def differing_parts(first: str, second: str) -> tuple[str, str] | None:
    """The one part in which two labels with equally many differ."""
    a, b = label_parts(first), label_parts(second)
    pairs = [pair for pair in zip(a, b, strict=False) if pair[0] != pair[1]]
    return pairs[0] if len(a) == len(b) and len(pairs) == 1 else None


def rare_enough(uses: int, usual: int) -> bool:
    """Whether a label is so much rarer than another that it may be a typo for it."""
    return usual >= (_RARITY_OF_ONE if uses == 1 else _RARITY * uses)
