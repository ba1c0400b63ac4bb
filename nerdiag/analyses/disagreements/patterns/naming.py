"""The class, or the few strings, by which a question is known."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from nerdiag.analyses.disagreements.answers.answer import Condition, describe
from nerdiag.analyses.disagreements.patterns.lexicon import closed_group, is_legible, is_redacted, stem
from nerdiag.analyses.disagreements.wordforms import fold, words_of
from nerdiag.core.messages import Message
from nerdiag.core.wording import listing, quote
from nerdiag.corpus.arrays import Ints, Mask

_NAMED, _COUNTED, _WIDTH = 4, 6, 40
# The named strings are all there is to a question if they have this share of its disputes.
_NEARLY_ALL = 0.9
# A word names the strings if this share of the disputes has it.
_MOST = 0.8
_RECURRING, _FREQUENT, _CAPITALS = 4, 3, 3
# Among many strings, a runner-up that is in few passages would change with any document.
_MANY, _WIDESPREAD = 25, 5
_PLAIN_SHAPES = {
    "all capitals": "abbreviations and other words in capitals",
    "number": "numbers",
    "@": "@handles",
    "#": "#hashtags",
    "$": "mentions that start with $",
}


def plain_class(condition: Condition) -> str | None:
    """A class in plain words, if it can be the matter of a question. Lower case or an ending cannot."""
    if condition.feature == "shape":
        return _PLAIN_SHAPES.get(condition.value)
    if condition.feature in ("word before", "word after"):
        telling = is_legible(condition.value) and closed_group(condition.value, "left") is None
    else:
        telling = condition.feature in ("nested", "nearest word")
    return describe(condition) if telling else None


class SharedWord(NamedTuple):
    """A class of phrases in words, and the strings that are of it."""

    name: str
    keys: set[str]


@dataclass(frozen=True, eq=False)
class Names:
    """`keys` has each dispute's string, whatever its case. `spread` counts the passages that have each.

    The `plain` strings have a dispute in which the annotators differ in nothing else. `parts` has the names
    of each question that was merged into this one.
    """

    keys: list[str]
    spellings: dict[str, str]
    spread: Counter[str]
    plain: set[str]
    parts: tuple["Names", ...] = ()

    @classmethod
    def of(cls, strings: list[str], passage: Ints, plain: Mask) -> "Names":
        tidy = [_without_stop(" ".join(string.split())) for string in strings]
        times = Counter(tidy)
        key_of = {string: fold(string) for string in times}
        # The last spelling is kept: one with few capitals wins unless another is far more frequent.
        order = sorted(times, key=lambda s: (times[s] / _CAPITALS ** (s[:1].isupper() + s.isupper()), s))
        spellings = {key_of[string]: string for string in order}
        keys = [key_of[string] for string in tidy]
        spread = Counter(key for key, _ in set(zip(keys, passage.tolist(), strict=True)))
        return cls(keys, spellings, spread, set(compress(keys, plain.tolist())))

    def only(self, kept: set[str]) -> "Names":
        """The names of the disputes on some of the strings."""
        spread = Counter({key: size for key, size in self.spread.items() if key in kept})
        parts = tuple(part.only(kept) for part in self.parts if not kept.isdisjoint(part.spread))
        return replace(self, keys=[key for key in self.keys if key in kept], spread=spread, parts=parts)

    @cached_property
    def _times(self) -> Counter[str]:
        return Counter(self.keys)

    @cached_property
    def _legible(self) -> list[str]:
        shown = [key for key in self._times if not is_redacted(key)]
        return list(filter(is_legible, shown)) or shown or list(self._times)

    @cached_property
    def named(self) -> list[str]:
        """All of a few, or else the two that are in most passages, or only the first."""
        if self.parts:
            firsts = (max(part.named, key=part.spread.__getitem__) for part in self.parts)
            return sorted(set(firsts))[:_NAMED]
        # Frequency within a passage changes with that one passage, so it only ranks what has no other.
        reach = {key: (self.spread[key], self._times[key] * (self.spread[key] == 1)) for key in self._legible}
        ranked = sorted(reach, key=lambda key: (-reach[key][0], -reach[key][1], _is_odd(key), len(key), key))
        commonest = max(ranked, key=self._times.__getitem__)
        if self._times[commonest] >= _NEARLY_ALL * len(self.keys):
            return [commonest]
        if len(ranked) <= _NAMED and (len(ranked) <= 2 or min(map(self._times.__getitem__, ranked)) > 1):
            return sorted(ranked)
        first, second = sorted(ranked, key=lambda key: key not in self.plain)[:2]
        # A string that occurs once would be a poor companion for one that recurs.
        lone = self._times[second] == 1 and self._times[first] >= _RECURRING
        by_chance = self.spread[second] < _WIDESPREAD and len(ranked) > _MANY
        return [first] if lone or by_chance else sorted((first, second))

    @cached_property
    def featured(self) -> tuple[str, ...]:
        """The strings for the examples: the named ones and the most frequent, from the commonest down."""
        frequent = [key for key in self._ranked if self._times[key] >= _FREQUENT]
        chosen = list(dict.fromkeys([*self.named, *frequent]))[:_NAMED]
        return tuple(sorted(chosen, key=lambda key: (-self._times[key], len(key), key)))

    @cached_property
    def _ranked(self) -> list[str]:
        return sorted(self._legible, key=lambda key: (-self._times[key], len(key), key))

    @property
    def few(self) -> str:
        return listing(self._quoted, _NAMED)

    @cached_property
    def shared_word(self) -> SharedWord | None:
        """The last word, or else the first, that the named strings and nearly all others have."""
        words = {key: list(filter(is_legible, words_of(key))) or [""] for key in self._times}
        for place, verb in ((-1, "end in"), (0, "start with")):
            word = min((words[key][place] for key in self.named), key=lambda word: (len(word), word))
            having = {key for key in words if stem(words[key][place]) == stem(word)}
            phrases = sum(len(words[key]) > 1 for key in having)
            most = sum(self._times[key] for key in having) >= _MOST * len(self.keys)
            if (
                most
                and phrases > 1
                and having.issuperset(self.named)
                and word
                and not closed_group(word, "left")
            ):
                spelt = words_of(next(self.spellings[k] for k in self.named if words[k][place] == word))
                shown = next((one for one in spelt if fold(one) == word), word)
                return SharedWord(Message("phrases that {} {}", verb, quote(shown)), having)
        return None

    @property
    def are_complete(self) -> bool:
        return sum(self._times[key] for key in self.named) >= _NEARLY_ALL * len(self.keys)

    @property
    def recur(self) -> bool:
        """Whether a list of the most frequent strings would add to the named ones."""
        return len(self.named) < len(self._times) < 0.7 * len(self.keys)

    def with_counts(self) -> str:
        counted = [Message("{} ({:,})", self._quote(key), self._times[key]) for key in self._ranked]
        return listing(counted, _COUNTED)

    @property
    def _quoted(self) -> list[str]:
        return [self._quote(key) for key in self.named]

    def _quote(self, key: str) -> str:
        return quote(self.spellings[key], _WIDTH)


def _is_odd(string: str) -> bool:
    """Too short to recognise, cut inside a bracket, or with the end of the clause before it."""
    return len(string) < 4 or string[0] in ",;:" or string.count("(") != string.count(")")


def _without_stop(string: str) -> str:
    """Without a comma or full stop that was swept up with the last word. Abbreviations keep theirs."""
    bare = string.rstrip(",;:.")
    last = bare.rpartition(" ")[2]
    return bare if len(last) > 4 and "." not in last else string
