"""Pseudonyms for the layers that are people."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus

_IMPERSONAL = ("gold", "reference", "curation", "curated", "consensus", "adjudicated")


def pseudonyms(names: Iterable[str]) -> dict[str, str]:
    """`Annotator 1`, `Annotator 2` and so on, in the order given."""
    return {name: f"Annotator {number}" for number, name in enumerate(dict.fromkeys(names), 1)}


def people_in(corpus: "Corpus") -> list[str]:
    """The layers that may be named after a person. Gold often bears the name of whoever made it."""
    gold = (name for name in corpus.names("gold") if name.lower() not in _IMPERSONAL)
    return [*corpus.names("annotator"), *corpus.names("excluded"), *gold]


@dataclass(frozen=True)
class Aliases:
    """Pseudonyms that are given before an analysis, and hold across the corpora of one report."""

    names: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, name: str) -> str:
        return self.names.get(name, name)

    def apply(self, corpus: "Corpus") -> "Corpus":
        """Models keep their names."""
        from nerdiag.corpus.edits import rename_layers

        taken = {*self.names.values(), *corpus.names("model")}
        gold = corpus.names("gold")
        for title in ("Annotator", "Gold"):
            names = [name for name in people_in(corpus) if (name in gold) == (title == "Gold")]
            free = (alias for number in count(1) if (alias := f"{title} {number}") not in taken)
            self.names.update(zip([name for name in names if name not in self.names], free, strict=False))
        return rename_layers(corpus, self.names)
