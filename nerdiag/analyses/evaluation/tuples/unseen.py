"""Which types and task forms a system was not trained on (Gao et al. 2023).

A wrong prediction goes by its own type, so an invented type is unseen given training data, and seen where
the user only names the unseen types.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from nerdiag.analyses.evaluation.tuples.items import SUBTASKS, ScoredTuple, TupleBuilder, extractions_of
from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing
from nerdiag.corpus.corpus import Corpus


def types_by_subtask(items: Iterable[Mapping[str, list[ScoredTuple]]]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for of_document in items:
        for subtask, own in of_document.items():
            found.setdefault(subtask, set()).update(item.type for item in own)
    return found


def _names(subtask: str, type_name: str) -> set[str]:
    """All that a user may call a tuple: its subtask, its task form, its type, and an argument's two parts."""
    parts = type_name.rsplit("/", 1) if subtask == "argument" else []
    return {subtask, SUBTASKS[subtask].form, type_name, *parts} - {""}


@dataclass(frozen=True)
class Unseen:
    """Sorts tuples into seen and unseen.

    A tuple is unseen if the user `named` it, or if there is training data and its subtask has no such type
    there.
    """

    named: frozenset[str]
    trained: Mapping[str, set[str]] | None

    @classmethod
    def of(
        cls, named: Collection[str], train: Corpus | None, gold: Mapping[str, set[str]]
    ) -> "Unseen | None":
        known = {name for subtask, types in gold.items() for one in types for name in _names(subtask, one)}
        if absent := sorted(set(named) - known):
            message = f"--unseen names {listing(absent)}, but the gold has {listing(sorted(known), 40)}."
            raise InputError(message, code="unknown-label")
        if train is None:
            return cls(frozenset(named), None) if named else None
        builder = TupleBuilder("offsets", has_triplets="triplet" in gold)
        counted = [layer.role not in ("model", "excluded") for layer in train.layers]
        items = (
            builder.items(extractions_of(annotation, train.documents[doc].text))
            for doc, layer, annotation in train.annotations()
            if counted[layer]
        )
        return cls(frozenset(named), types_by_subtask(items))

    def group(self, subtask: str, type_name: str) -> str:
        untrained = self.trained is not None and type_name not in self.trained.get(subtask, ())
        return "unseen" if untrained or self.named & _names(subtask, type_name) else "seen"
