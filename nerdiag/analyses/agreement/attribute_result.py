"""Agreement on one attribute or document label: its figures, its confusions and the cases behind them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.agreement.counts.attribute_values import SharedItems, Tally
from nerdiag.analyses.agreement.measures.value_alpha import Distance
from nerdiag.analyses.agreement.value_confusion import UNSET_NAME, ValueConfusion
from nerdiag.analyses.attribute_items import NOUNS, AttributeSite
from nerdiag.analyses.bootstrap import Estimate
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, user_value
from nerdiag.core.plain import plain
from nerdiag.core.wording import count, listing, score
from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.attributes import Attribute, Value

_JSON_CONFUSIONS = 50
ATTRIBUTE_COLUMNS = {
    "name": object, "kind": object, "distance": object,
    "items": int, "agreement": float, "alpha": float, "low": float, "high": float,
    "items_where_set": int, "agreement_where_set": float, "alpha_where_set": float,
    "f1": float, "reason": object,
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class ValueScores:
    """`agreement` is the share of annotator pairs with equal values, pooled over the items."""

    items: int
    agreement: Estimate
    alpha: Estimate

    def to_json(self, noun: str = "items") -> dict[str, Any]:
        return {
            noun: self.items,
            "agreement": self.agreement.value,
            "alpha": self.alpha.value,
            "low": self.alpha.low,
            "high": self.alpha.high,
            "agreement_low": self.agreement.low,
            "agreement_high": self.agreement.high,
            "reason": self.alpha.reason,
        }


@dataclass(frozen=True, eq=False, repr=False)
class AttributeAgreement:
    """`overall` is over all items, and `where_set` over those on which someone set a value.

    `f1` is span F1 where a match needs this attribute to be equal too; it is None for links and documents.
    `annotators` has a row for each one with an item. `codes` has, for each source of `items`, the position
    of its value in `values`.
    """

    attribute: Attribute
    distance: Distance
    overall: ValueScores
    where_set: ValueScores
    f1: Estimate | None
    annotators: pd.DataFrame
    values: tuple[Value, ...]
    met: ValueConfusion
    items: SharedItems
    codes: Ints

    def __repr__(self) -> str:
        found = self.overall
        return f"<{self.attribute.name}: {count(found.items, 'item')}, alpha {score(found.alpha.value)}>"

    @property
    def row(self) -> tuple[Any, ...]:
        """The values of ATTRIBUTE_COLUMNS."""
        overall, where_set, alpha = self.overall, self.where_set, self.overall.alpha
        return (
            *(self.attribute.name, self.attribute.kind, self.distance),
            *(overall.items, overall.agreement.value, alpha.value, alpha.low, alpha.high),
            *(where_set.items, where_set.agreement.value, where_set.alpha.value),
            *(self.f1.value if self.f1 else None, alpha.reason),
        )

    @property
    def title(self) -> str:
        noun = NOUNS[self.attribute.target]
        # Tools often call their only document label "label".
        says_more = self.attribute.name.casefold() not in noun.split()
        return Message("{} {}", noun, self.attribute.cited) if says_more else noun

    @property
    def is_disputed(self) -> bool:
        return self.overall.agreement.value not in (None, 1)

    def value_name(self, at: int) -> Message:
        """One of `met.names`. A value can hold a name or a document's words, so private reports hide it."""
        return user_value("metadata", self.met.names[at]) if at else Message(UNSET_NAME)

    @property
    def confusion(self) -> pd.DataFrame:
        """A symmetric table of up to 12 values, which counts each pair of annotators on an item once."""
        kept, cells = self.met.square
        names = [self.met.names[at] for at in kept]
        return pd.DataFrame(cells, index=names, columns=names)

    @property
    def confusions(self) -> pd.DataFrame:
        """Every two different values that annotators gave to one item, commonest first."""
        return pd.DataFrame(self.confusion_rows(None), columns=["value", "other_value", "count"])

    def confusion_rows(self, limit: int | None) -> list[dict[str, Any]]:
        return [
            {"value": self.value_name(b), "other_value": self.value_name(a), "count": times}
            for a, b, times in self.met.confused[:limit].tolist()
        ]

    def cases(self, value: str | None = None, other_value: str | None = None) -> list[AttributeSite]:
        """The items on which annotators differ, in document order.

        Args:
            value, other_value: Two names from `confusion`. With them, the items behind that cell instead.
        """
        if value is None and other_value is None:
            return list(map(self.case, self.items_behind(None).tolist()))
        names = self.met.names
        if value not in names or other_value not in names:
            message = f"Give two values of {self.attribute.name}. Choose from: {listing(names, 12)}."
            raise InputError(message, code="bad-option")
        cell = names.index(value), names.index(other_value)
        return list(map(self.case, self.items_behind(cell).tolist()))

    def items_behind(self, cell: tuple[int, int] | None) -> Ints:
        """The items that count in a cell of `met`, or with None all on which annotators differ."""
        tally, _ = Tally.of(self.items.item, self.codes[self.items.source])
        if cell is None:
            return np.flatnonzero(np.bincount(tally.item) > 1)
        return self.met.items_behind(tally, self.values, cell)

    def case(self, item: int) -> AttributeSite:
        """One item with each annotator's value, as text."""
        items = self.items
        rows = slice(*items.item.searchsorted((item, item + 1)).tolist())
        given = zip(items.layer[rows].tolist(), self.codes[items.source[rows]].tolist(), strict=True)
        values = {items.corpus.layers[layer].name: _as_given(self.values[code]) for layer, code in given}
        return AttributeSite(int(items.doc[item]), items.owner(item), self.attribute, values)

    def to_json(self) -> dict[str, Any]:
        noun = "documents" if self.attribute.target == "document" else "items"
        kept, cells = self.met.square
        return {
            "name": self.attribute.cited,
            "kind": self.attribute.kind,
            "distance": self.distance,
            **self.overall.to_json(noun),
            "where_set": self.where_set.to_json(noun),
            **({"f1": self.f1.to_json()} if self.f1 else {}),
            "by_annotator": plain(self.annotators),
            "confusion": {
                "values": list(map(self.value_name, kept)),
                "counts": cells.tolist(),
                "values_in_use": self.met.in_use,
            },
            "confusions": self.confusion_rows(_JSON_CONFUSIONS),
        }


def _as_given(value: Value) -> str | list[str] | None:
    return list(value) if len(value) > 1 else value[0] if value else None
