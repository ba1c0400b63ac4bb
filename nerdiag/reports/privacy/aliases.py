"""Pseudonyms for the people behind a report. They are given before the report is built."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus

_IMPERSONAL = ("gold", "reference", "curation", "curated", "consensus", "adjudicated")


def people_in(corpus: "Corpus") -> list[str]:
    """The layers that may be named after a person. Gold often bears the name of whoever made it."""
    gold = (name for name in corpus.names("gold") if name.lower() not in _IMPERSONAL)
    return [*corpus.names("annotator"), *corpus.names("excluded"), *gold]


@dataclass(frozen=True)
class Aliases:
    """Each real name's pseudonym, which holds across the corpora of one report."""

    names: dict[str, str] = field(default_factory=dict)

    def __getitem__(self, name: str) -> str:
        return self.names.get(name, name)

    def add(self, people: Iterable[str], title: str = "Annotator", taken: Iterable[str] = ()) -> None:
        """Number those who have no pseudonym yet, in the order given."""
        used = {*self.names.values(), *taken}
        free = (alias for number in count(1) if (alias := f"{title} {number}") not in used)
        new = [name for name in dict.fromkeys(people) if name not in self.names]
        self.names.update(zip(new, free, strict=False))

    def apply(self, corpus: "Corpus") -> "Corpus":
        """A model keeps its name, unless that is also a person's."""
        from nerdiag.corpus.edits import rename_layers

        people, gold, models = people_in(corpus), corpus.names("gold"), corpus.names("model")
        self.add((name for name in people if name not in gold), taken=models)
        self.add((name for name in people if name in gold), "Gold", models)
        return rename_layers(corpus, self.names)
