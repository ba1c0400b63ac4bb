"""What a mention and the words around it look like, in any script."""

from collections.abc import Callable
from functools import partial

import regex

from nerdiag.corpus.tokenizer import UNSPACED_SCRIPTS

_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_]--[{UNSPACED_SCRIPTS}]]"
_WORD = regex.compile(rf"(?V1){_LETTER}+|\S\p{{M}}*")
_LAST_WORD = regex.compile(rf"(?V1r){_LETTER}+|\S\p{{M}}*")
_INSIDE_WORD = regex.compile(rf"(?V1)(?<={_LETTER}){_LETTER}")
# A full stop after "U.S" or "a.m", after an initial, or after "Inc" or "Jan" where the sentence runs on.
_ABBREVIATION_STOP = regex.compile(
    r"(?<=\b\p{L}{1,2}\.\p{L}{1,2}|(?<![\w'’])\p{Lu})\.|(?<=\b\p{Lu}\p{Ll}{1,4})\.(?=[,;:]| [\p{Ll}\d])"
)
_SIGILS = "@#$"
# How many characters are searched for the word beside a mention.
_LONGEST_WORD = 80

PUNCTUATION = "punctuation"
WHITESPACE = "whitespace"
WORD_PART = "part of a word"
ABBREVIATION, OTHER_STOP = "abbreviation", "other"
LINE_EDGE = ""
"""In place of the neighbouring word, where the line has none."""


def fold(words: str) -> str:
    """Lower case, with each run of whitespace as one space and none at the edges."""
    # Most words and names take this short cut, here and below.
    if words.isascii():
        return words.lower() if words.isalnum() else " ".join(words.lower().split())
    # Final sigma and dotted I are the two letters whose lower case depends on the position or changes length.
    return " ".join(words.replace("İ", "i").lower().replace("ς", "σ").split())


def words_of(text: str) -> list[str]:
    """Words, single marks and single ideographs."""
    found: list[str] = _WORD.findall(text)
    return found


def first_word(text: str) -> str:
    if text.isascii() and (word := text.partition(" ")[0]).isalnum():
        return word.lower()
    found = _WORD.search(text)
    return fold(found[0]) if found else LINE_EDGE


def last_word(text: str) -> str:
    if text.isascii() and (word := text.rpartition(" ")[2]).isalnum():
        return word.lower()
    found = _LAST_WORD.search(text)
    return fold(found[0]) if found else LINE_EDGE


def word_before(text: str, position: int) -> str:
    return last_word(text[max(0, position - _LONGEST_WORD) : position].rpartition("\n")[2])


def word_after(text: str, position: int) -> str:
    return first_word(text[position : position + _LONGEST_WORD].partition("\n")[0])


def inside_word(text: str, position: int) -> bool:
    return _INSIDE_WORD.match(text, position) is not None


def full_stop_at(text: str, position: int) -> str | None:
    """ABBREVIATION or OTHER_STOP, if a full stop stands here."""
    if text[position : position + 1] != ".":
        return None
    return ABBREVIATION if _ABBREVIATION_STOP.match(text, position) else OTHER_STOP


def full_stop(text: str, start: int, end: int) -> str | None:
    """ABBREVIATION or OTHER_STOP, if the text between two versions of an edge is a full stop."""
    return full_stop_at(text, text.index(".", start)) if text[start:end].strip() == "." else None


def shape(words: str) -> str:
    """A coarse class by case and first character. A sigil, as in @handles, is its own class."""
    words = words.strip()
    if not words:
        return WHITESPACE
    first = words[0]
    if first in _SIGILS:
        return first
    if not first.isalnum():
        rest = next((index for index, character in enumerate(words) if character.isalnum()), None)
        return PUNCTUATION if rest is None else shape(words[rest:])
    if first.isnumeric():
        return "number"
    if first.isupper():
        return "all capitals" if len(words) > 1 and words.isupper() else "capitalised"
    return "lower case" if first.islower() else "uncased"


def edge_shape(text: str, start: int, end: int) -> str:
    """The class of the text that one version has at its edge and another lacks."""
    return WORD_PART if inside_word(text, start) or inside_word(text, end) else shape(text[start:end])


def length_class(words: str) -> str:
    size = len(words.split())
    return "one word" if size <= 1 else "two words" if size == 2 else "three words or more"


def ending(size: int, words: str) -> str:
    return fold(words)[-size:]


ENDINGS = {"last 3 letters": 3, "last 2 letters": 2}
MENTION_FEATURES: dict[str, Callable[[str], str]] = {
    "text": fold,
    "shape": shape,
    "length": length_class,
    "last word": last_word,
    "first word": first_word,
    **{name: partial(ending, size) for name, size in ENDINGS.items()},
}
"""What can be said of a mention from its own words, the more telling first."""
