"""What an adjudicator can choose for one attribute, and what they should know first."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.core.wording import listing, quote
from nerdiag.corpus.attributes import UNSET, Value, compared, shown
from nerdiag.project.choices import LAST_DIGIT
from nerdiag.project.records import Place
from nerdiag.project.state import AdjudicationState
from nerdiag.project.value_inputs import Values
from nerdiag.project.values.actions import as_given
from nerdiag.project.values.owners import Owners
from nerdiag.project.values.rules import settles

# An attribute with more values in use than this, such as a linking id, is typed and not picked.
_MOST_OFFERED = 60


@dataclass(frozen=True)
class ValueOption:
    """`names` are the annotators who gave the value, and `key` the digit that chooses it, if any does.

    Among sets, `remark` says what stands behind a value that nobody gave just so.
    """

    key: str
    value: Any
    names: list[str]
    remark: str = ""
    advisers: tuple[str, ...] = ()
    """Those who gave it as a second opinion."""


def value_options(
    adjudication: AdjudicationState, place: Place, *, advised: bool = True
) -> list[ValueOption]:
    """The values given, by votes; others that are declared or in use; unset. A scale keeps its order."""
    values, made = adjudication.inputs.values, adjudication.decision(place)
    attribute, given = values.attribute(place), values.values(place)
    names: dict[Value, list[str]] = defaultdict(list)
    for name, value in given.items():
        names[compared(value)].append(name)
    in_use = values.in_use.get(attribute.key, {})
    others = attribute.values or (sorted(in_use) if len(in_use) <= _MOST_OFFERED else [])
    offered = sorted(given.values(), key=lambda value: (-len(names[compared(value)]), compared(value)))
    has_sets = attribute.kind == "multiple" or any(len(value) > 1 for value in names)
    remarks = _parts_of_sets(given) if has_sets else {}
    distinct: dict[Value, Any] = {}
    advisers: dict[Value, list[str]] = defaultdict(list)
    for opinion in adjudication.remark(place).opinions if advised else ():
        if opinion.spans is not None:
            advisers[opinion.value].append(opinion.author)
    decided = made.value if made and compared(made.value) not in advisers else None
    for value in (*offered, *remarks, *others, decided, *advisers):
        if compared(value) and compared(value) not in distinct:
            distinct[compared(value)] = as_given(values, place, value)
    order = list(distinct)
    unusual = advisers.keys() - set(map(compared, (*offered, *others)))
    if attribute.kind == "scale":
        steps: dict[Value, int] = {(step,): number for number, step in enumerate(attribute.values)}
        order.sort(key=lambda value: (value in unusual, steps.get(value, len(steps)), len(value[0]), value))
    options = [
        ValueOption(
            str(number) * (number <= LAST_DIGIT),
            distinct[value],
            names[value],
            remarks.get(value, ""),
            tuple(advisers[value]),
        )
        for number, value in enumerate(order, 1)
    ]
    # What an annotator chose must not be lost below a long list of other values.
    at = (
        sum(bool(option.names) for option in options)
        if names[UNSET] and attribute.kind != "scale"
        else len(options)
    )
    return [*options[:at], ValueOption("0", None, names[UNSET], "", tuple(advisers[UNSET])), *options[at:]]


def _parts_of_sets(given: Values) -> dict[Value, str]:
    """The set of the items that more than half included, and then each item alone."""
    votes = Counter(item for value in given.values() for item in compared(value))
    usual = tuple(sorted(item for item in votes if 2 * votes[item] > len(given)))
    items = sorted(votes, key=lambda item: (-votes[item], item))
    return {usual: "most gave each", **{(item,): f"in {votes[item]} of {len(given)}" for item in items}}


def typed_value(adjudication: AdjudicationState, place: Place, typed: str) -> Any:
    """Commas separate the values of an attribute that takes several, unless a known value has one."""
    values = adjudication.inputs.values
    attribute = values.attribute(place)
    is_known = typed.strip() in (*attribute.values, *values.in_use.get(attribute.key, ()))
    return as_given(
        values, place, typed.split(",") if attribute.kind == "multiple" and not is_known else typed
    )


def value_warnings(adjudication: AdjudicationState, place: Place, value: Any) -> list[str]:
    """Sentences on what the schema or a rule has against a value."""
    attribute, owners, warnings = adjudication.inputs.values.attribute(place), Owners(adjudication), []
    if attribute.values and (
        unknown := [quote(one) for one in compared(value) if one not in attribute.values]
    ):
        warnings.append(f"The schema has no {listing(unknown)} for {attribute.name}.")
    if attribute.required and not compared(value):
        warnings.append(f"The schema requires {attribute.name}.")
    for rule in adjudication.ledger.rules.values():
        answer = rule.answer
        if (
            isinstance(answer, ValueAnswer)
            and compared(answer.value) != compared(value)
            and place not in rule.exceptions
            and settles(answer, adjudication, owners, place)
        ):
            warnings.append(f"A rule gives {shown(answer.value)} here: {answer.statement}")
    return warnings
