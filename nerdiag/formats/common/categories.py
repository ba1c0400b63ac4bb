"""Document labels in a tool that has one nameless list of categories. Others go there as `name=value`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.losses import loss
from nerdiag.formats.common.standoff import as_score

CATS = "cats"
"""The document label that doccano's and spaCy's categories are read as."""


def category_labels(chosen: Iterable[Any], name: str = CATS, *, is_ours: bool) -> dict[str, Any]:
    """Chosen categories as the document label `name`. A file that nerdiag wrote may name others."""
    given: dict[str, list[Any]] = {}
    for category in filter(compared, chosen):
        own, named, value = str(category).partition("=")
        own, value = (own, value) if is_ours and named and own else (name, category)
        given.setdefault(own, []).append(value)
    return {key: values[0] if len(values) == 1 else values for key, values in given.items()}


def scored_labels(scores: Any, *, is_ours: bool) -> dict[str, Any]:
    """spaCy's `cats`: those of at least a half, or else the best of scores that add up to 1."""
    given = scores.items() if isinstance(scores, Mapping) else ()
    read = ((key, as_score(score)) for key, score in given)
    numbers = {key: score for key, score in read if score is not None}
    chosen = [key for key, score in numbers.items() if score >= 0.5]
    if not chosen and abs(sum(numbers.values()) - 1) < 1e-3:
        chosen = [max(numbers, key=numbers.__getitem__)]
    return category_labels(chosen, is_ours=is_ours)


def edited_categories(given: Any, changed: Mapping[str, Any], name: str = CATS, *, is_ours: bool) -> Any:
    """A file's list or scores of categories, with other values for some of the document labels in it."""
    wanted = {
        _spelt(own, item, name) if is_ours else item for own in changed for item in compared(changed[own])
    }

    def is_changed(category: Any) -> bool:
        return not changed.keys().isdisjoint(category_labels([category], name, is_ours=is_ours))

    if isinstance(given, dict):
        kept = {key: one for key, one in given.items() if (key in wanted) == ((as_score(one) or 0) >= 0.5)}
        keys = [*filter(is_changed, given), *sorted(wanted)]
        return given | {key: kept.get(key, float(key in wanted)) for key in keys}
    listed = given if isinstance(given, list) else [given] * bool(given)
    stay = [one for one in listed if not is_changed(one) or wanted.issuperset(compared(one))]
    chosen = stay + sorted(wanted.difference(compared(stay)))
    return chosen[0] if isinstance(given, str) and len(chosen) == 1 else chosen


def _spelt(label: str, value: str, name: str) -> str:
    return value if label == name and "=" not in value else f"{label}={value}"


@dataclass(frozen=True)
class Categories:
    """A corpus's document labels as categories. `name` is the one that the tool's own list is read as."""

    corpus: Corpus
    name: str = CATS

    def of(self, work: Annotation) -> list[str]:
        return self._spelt(work.document_labels or {})

    def all(self) -> list[str]:
        return sorted({one for labels in self.corpus.document_labels.values() for one in self._spelt(labels)})

    def losses(self, title: str, *, besides: str | None = None) -> list[Notice]:
        """`besides` is a document label that the writer holds in another way."""
        number = sum(
            any(compared(value) and name != besides and not self._holds(name) for name, value in own.items())
            for own in self.corpus.document_labels.values()
        )
        message = (
            f"{title} holds document labels as categories: {count(number, 'annotation')} will lose free "
            "text, bookkeeping or a label with = in its name."
        )
        return [loss("document-labels", message)] if number else []

    def _holds(self, name: str) -> bool:
        known = (one for one in self.corpus.attributes if one.key == ("document", name))
        return bool(name.strip()) and "=" not in name and all(one.is_compared for one in known)

    def _spelt(self, labels: Mapping[str, Any]) -> list[str]:
        return [
            _spelt(name, item, self.name)
            for name, value in labels.items()
            if self._holds(name)
            for item in compared(value)
        ]
