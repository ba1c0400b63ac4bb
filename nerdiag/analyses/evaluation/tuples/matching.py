"""Matching the tuples of one document, and naming what went wrong with the rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeVar

from nerdiag.analyses.evaluation.tuples.items import ScoredTuple

T = TypeVar("T")
Duplicates = Literal["multiset", "set", "multi-match"]


class Matched(NamedTuple):
    """The outcome of matching: all `gold` and `predicted` tuples that count, and three parts of those."""

    gold: Sequence[ScoredTuple]
    predicted: Sequence[ScoredTuple]
    right: list[ScoredTuple]
    wrong: list[ScoredTuple]
    missed: list[ScoredTuple]


def match(gold: Sequence[ScoredTuple], predicted: Sequence[ScoredTuple], duplicates: Duplicates) -> Matched:
    """Match one document's predicted tuples with its gold ones, under a rule for repeats.

    * `multiset` (UIE) lets each gold tuple be found once.
    * `set` (Gao et al. 2023, InstructUIE) first removes repeats on both sides.
    * `multi-match` (DyGIE++'s arguments) credits every prediction that is in the gold.
    """
    if duplicates == "set":
        gold, predicted = _distinct(gold), _distinct(predicted)
    free = Counter(item.key for item in gold)
    right, wrong = [], []
    for item in predicted:
        if free[item.key] > 0 or (duplicates == "multi-match" and item.key in free):
            free[item.key] -= 1
            right.append(item)
        else:
            wrong.append(item)
    missed = []
    for item in reversed(gold):
        if free[item.key] > 0:
            free[item.key] -= 1
            missed.append(item)
    return Matched(gold, predicted, right, wrong, missed[::-1])


def _distinct(items: Sequence[ScoredTuple]) -> list[ScoredTuple]:
    first: dict[Hashable, ScoredTuple] = {}
    for item in items:
        first.setdefault(item.key, item)
    return list(first.values())


def pair_off(
    gold: list[T], predicted: list[T], of_gold: Callable[[T], Hashable], of_predicted: Callable[[T], Hashable]
) -> list[tuple[T, T]]:
    """Take out of both lists, in order, the pairs whose keys are equal."""
    waiting: dict[Hashable, list[int]] = defaultdict(list)
    for index in reversed(range(len(gold))):
        waiting[of_gold(gold[index])].append(index)
    partners = {
        j: same.pop() for j, item in enumerate(predicted) if (same := waiting.get(of_predicted(item)))
    }
    pairs, taken = [(gold[i], predicted[j]) for j, i in partners.items()], set(partners.values())
    gold[:] = [item for i, item in enumerate(gold) if i not in taken]
    predicted[:] = [item for j, item in enumerate(predicted) if j not in partners]
    return pairs


def errors_in(matched: Matched) -> Iterator[tuple[str, ScoredTuple | None, ScoredTuple | None]]:
    """(kind, gold, predicted) for each mistake. A miss and a false alarm on the same spans are one."""
    missed, wrong = list(matched.missed), list(matched.wrong)
    for pair in pair_off(missed, wrong, _place, _place):
        yield "type", *pair
    for pair in pair_off(missed, wrong, _place, lambda item: (item.scope, item.extents[::-1])):
        yield "direction", *pair
    known = {item.key for item in matched.right}
    for item in wrong:
        lost = any(mention.fragments is None for mention in item.mentions)
        yield "not in text" if lost else "repeat" if item.key in known else "spurious", None, item
    for item in missed:
        yield "missed", item, None


def _place(item: ScoredTuple) -> Hashable:
    return item.scope, item.extents
