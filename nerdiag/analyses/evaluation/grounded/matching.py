"""Matching the grounded entities of one post (Yu et al. 2023)."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scipy.optimize import linear_sum_assignment

from nerdiag.analyses.evaluation.tuples.items import Mention, Mode
from nerdiag.analyses.evaluation.tuples.matching import pair_off
from nerdiag.corpus.boxes import SAME_BOX_IOU, iou, same_region
from nerdiag.corpus.span import Region, shared_length


class GroundedSubtask(NamedTuple):
    """A subtask, and whether it needs the `type` and the `region` to be right besides the span."""

    title: str
    compares: str
    type: bool
    region: bool


SUBTASKS = {
    "mner": GroundedSubtask("MNER", "span and type", type=True, region=False),
    "eeg": GroundedSubtask("EEG", "span and region", type=False, region=True),
    "gmner": GroundedSubtask("GMNER", "span, type and region", type=True, region=True),
}


class Entity(NamedTuple):
    """A mention and its regions in the image, if it has any. Its type is the mention's label."""

    mention: Mention
    regions: tuple[Region, ...]


@dataclass(frozen=True)
class EntityMatcher:
    mode: Mode
    iou_inclusive: bool = False

    def region_is_right(self, gold: Entity, predicted: Entity) -> bool:
        """True if neither has a region, or the predicted one matches any one of the gold's.

        Where a prediction has several, each must match, so that offering more boxes never helps.
        """
        if not gold.regions or not predicted.regions:
            return not gold.regions and not predicted.regions
        return all(any(self._same(ours, theirs) for theirs in gold.regions) for ours in predicted.regions)

    def _same(self, first: Region, second: Region) -> bool:
        if self.iou_inclusive and first.box and second.box:
            return iou(first.box, second.box) >= SAME_BOX_IOU
        return same_region(first, second)

    def _span(self, entity: Entity) -> Hashable:
        return entity.mention.extent(self.mode)

    def _span_and_type(self, entity: Entity) -> Hashable:
        return self._span(entity), entity.mention.label

    def pairs(
        self, gold: Sequence[Entity], predicted: Sequence[Entity], needs: GroundedSubtask
    ) -> list[tuple[int, int]]:
        """A largest one-to-one matching, as (gold index, predicted index). Its size ignores their order."""
        key = self._span_and_type if needs.type else self._span
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, entities in enumerate((gold, predicted)):
            for index, entity in enumerate(entities):
                groups[key(entity)][side].append(index)
        found: list[tuple[int, int]] = []
        for ours, theirs in groups.values():
            if not needs.region:
                found += zip(ours, theirs, strict=False)
            elif ours and theirs:
                fits = [[self.region_is_right(gold[i], predicted[j]) for j in theirs] for i in ours]
                chosen = zip(*linear_sum_assignment(fits, maximize=True), strict=True)
                found += [(ours[i], theirs[j]) for i, j in chosen if fits[i][j]]
        return found

    def errors(
        self, gold: Sequence[Entity], predicted: Sequence[Entity], pairs: Sequence[tuple[int, int]]
    ) -> Iterator[tuple[str, Entity | None, Entity | None]]:
        """(kind, gold, predicted) for all that `pairs` leaves, named after the first thing that is wrong."""
        found, right = {i for i, _ in pairs}, {j for _, j in pairs}
        missed = [entity for i, entity in enumerate(gold) if i not in found]
        wrong = [entity for j, entity in enumerate(predicted) if j not in right]
        for ours, theirs in pair_off(missed, wrong, self._span_and_type, self._span_and_type):
            kind = "spurious box" if not ours.regions else "wrong box" if theirs.regions else "missed box"
            yield kind, ours, theirs
        for pair in pair_off(missed, wrong, self._span, self._span):
            yield "type", *pair
        for theirs in wrong:
            near = next((ours for ours in missed if _overlap(ours.mention, theirs.mention)), None)
            if near:
                missed.remove(near)
            yield "span" if near else "spurious entity", near, theirs
        for ours in missed:
            yield "missed entity", ours, None


def _overlap(first: Mention, second: Mention) -> bool:
    return bool(first.fragments and second.fragments and shared_length(first.fragments, second.fragments))
