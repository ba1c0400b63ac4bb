"""An answer to disputes about an attribute, which a pattern proposes and a rule holds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from nerdiag.analyses.attribute_items import AttributeSite
from nerdiag.core.messages import Message, joined
from nerdiag.core.wording import quote
from nerdiag.corpus.attributes import Attribute, Target, Value, compared, shown
from nerdiag.corpus.span import Span


@dataclass(frozen=True)
class ValueAnswer:
    """Where annotators differ on an attribute, give it `value`, which is None for unset.

    It holds only where every value given is `among` these, if any are named; and only for spans or links with
    `label`, and spans with `words`, if those are named.
    """

    target: Target
    name: str
    value: Any
    among: tuple[Value, ...] = ()
    label: str | None = None
    words: str | None = None

    def settles(self, site: AttributeSite, text: str) -> bool:
        owner = site.owner
        words = owner.text_in(text).casefold() if isinstance(owner, Span) else None
        return (
            site.attribute.key == (self.target, self.name)
            and (not self.among or set(map(compared, site.values.values())) <= set(self.among))
            and (self.label is None or (owner is not None and owner.label == self.label))
            and (self.words is None or words == self.words.casefold())
        )

    @property
    def scope(self) -> str:
        """What it holds for, as in `PER spans`."""
        owners = " ".join(filter(None, [self.label, f"{self.target}s"]))
        return Message("{} on {}", owners, quote(self.words)) if self.words else owners

    @property
    def statement(self) -> Message:
        def value(given: Any) -> str:
            return quote(shown(given), kind="free") if compared(given) else "unset"

        name = Attribute(self.name).cited
        what = Message("differ on {}", name)
        dispute = (
            Message("give {} as {}", name, joined(" or ", map(value, self.among))) if self.among else what
        )
        outcome = Message("use {}", value(self.value)) if compared(self.value) else "leave it unset"
        return Message("For {}, where annotators {}, {}.", self.scope, dispute, outcome)

    @property
    def message(self) -> Message:
        return self.statement

    def relabelled(self, mapping: Mapping[str, str | None]) -> "ValueAnswer | None":
        """This answer after spans' labels were renamed or (None) dropped. None if its label is gone."""
        if self.target != "span" or self.label is None:
            return self
        label = mapping.get(self.label, self.label)
        return None if label is None else replace(self, label=label)

    def to_json(self) -> dict[str, Any]:
        return {
            "subject": "attribute",
            "target": self.target,
            "name": self.name,
            "value": self.value,
            "among": [list(value) for value in self.among],
            "label": self.label,
            "words": self.words,
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> "ValueAnswer":
        among = tuple(map(tuple, value["among"]))
        return cls(value["target"], value["name"], value["value"], among, value["label"], value["words"])
