"""Scores for grounded multimodal NER: span and type (MNER), span and region (EEG), and all three (GMNER)."""

from collections import Counter
from typing import Literal

from nerdiag.analyses.evaluation.grounded.entities import (
    Entities,
    coarse_types,
    gold_entities,
    predicted_entities,
    scaled_back,
)
from nerdiag.analyses.evaluation.grounded.matching import SUBTASKS, Entity, EntityMatcher
from nerdiag.analyses.evaluation.tuples.counts import GOLD, PREDICTED, RIGHT
from nerdiag.analyses.evaluation.tuples.items import Mode, start_of
from nerdiag.analyses.evaluation.tuples.result import TaskEvaluation
from nerdiag.analyses.evaluation.tuples.scores import LayerExtractions, Scoring
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, joined
from nerdiag.core.progress import Progress, silent
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.descriptions import describe_regions

Types = Literal["coarse", "fine"]
GROUNDING = ("groundable", "ungroundable")
SEARCH = ("with_search", "without_search")
_NO_BOXES = "No gold entity has a region, so every predicted box is wrong. Name the folder with --boxes DIR."


def score_grounded(
    corpus: Corpus,
    *,
    mode: Mode | None = None,
    types: Types | None = None,
    iou_inclusive: bool = False,
    box_scale: float | None = None,
    bootstrap: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
) -> TaskEvaluation:
    """Score each model layer against the gold layer (Yu et al. 2023; fine types: Wang et al. 2023).

    Each subtask is a micro F1 of its own, matched one to one within a post. A region is right if neither
    side has one, if its id is a gold one, or if its IoU with any gold box is above 0.5 (or equal to it, with
    `iou_inclusive`). Precision is undefined without predictions.
    """
    if box_scale is not None and not 0 < box_scale < float("inf"):
        raise InputError("--box-scale should be above 0, such as 1 or 1000.", code="bad-option")
    scoring = Scoring(corpus, bootstrap, seed, progress)
    hierarchy = coarse_types(scoring.gold)
    if types == "fine" and not hierarchy:
        scoring.note("info", "one-level-of-types", "The gold has one level of types, which is scored.")
    coarse = hierarchy if types == "coarse" else {}
    gold = gold_entities(scoring.gold, coarse)
    if not any(entity.regions for entities in gold.values() for entity in entities):
        scoring.note("warning", "no-gold-boxes", _NO_BOXES)
    known = set(_types(gold))
    groups = []
    for system in scoring.systems:
        matcher = EntityMatcher(scoring.begin(system, mode), iou_inclusive)
        predicted = scaled_back(scoring, system, predicted_entities(scoring, system, coarse), box_scale)
        searched = _searches(scoring, system)
        for doc in scoring.documents(system):
            _score_post(scoring, matcher, (system.name, doc), gold[doc], predicted[doc], searched.get(doc))
        unknown = Counter(name for name in _types(predicted) if name not in known)
        is_coarse = not coarse and not unknown.keys().isdisjoint(hierarchy.values())
        scoring.note_unknown_types(system, unknown, "--types coarse scores those." if is_coarse else "")
        groups += [
            (system.name, subtask, group)
            for subtask, needs in SUBTASKS.items()
            for group in (GROUNDING if needs.region else ()) + (SEARCH if searched else ())
        ]
    settings = {
        "types": (types or "fine") if hierarchy else None,
        "iou_inclusive": iou_inclusive,
        "box_scale": box_scale,
    }
    return scoring.result("gmner", list(SUBTASKS), "gmner", groups, settings)


def _types(entities: Entities) -> list[str]:
    return [entity.mention.label for own in entities.values() for entity in own]


def _searches(scoring: Scoring, system: LayerExtractions) -> dict[int, bool]:
    """Whether the system searched, for each post whose response is known. Their share is the search ratio."""
    calls = {doc: (annotation.meta or {}).get("searches") for doc, annotation in system.annotations.items()}
    searched = {doc: number > 0 for doc, number in calls.items() if isinstance(number, int)}
    scoring.describe(
        system,
        responses=len(searched),
        search_ratio=sum(searched.values()) / len(searched) if searched else None,
        search_reason=None if searched else "The predictions hold no responses.",
    )
    return searched


def _score_post(
    scoring: Scoring,
    matcher: EntityMatcher,
    where: tuple[str, int],
    gold: list[Entity],
    predicted: list[Entity],
    searched: bool | None,
) -> None:
    """Count one post's entities under each subtask, and list its GMNER errors. `where` is (system, doc)."""
    system, doc = where
    # Equal strings may lie in different sentences, yet a match must be resampled as a whole.
    units: dict[object, int] = {}
    for subtask, needs in SUBTASKS.items():
        pairs = matcher.pairs(gold, predicted, needs)
        for side, entities in ((GOLD, gold), (PREDICTED, predicted), (RIGHT, [gold[i] for i, _ in pairs])):
            for mention, regions in entities:
                cells: list[tuple[str, ...]] = [("subtask", system, subtask)]
                cells += [("label", system, subtask, mention.label)] * needs.type
                cells += [("group", system, subtask, GROUNDING[not regions])] * needs.region
                cells += [("group", system, subtask, SEARCH[not searched])] * (searched is not None)
                unit = units.setdefault(
                    mention.extent(matcher.mode), scoring.units.at(doc, start_of([mention]))
                )
                for cell in cells:
                    scoring.tally.add(cell, unit, side)
        if needs.type and needs.region:
            for kind, ours, theirs in matcher.errors(gold, predicted, pairs):
                mentions = ([ours.mention] if ours else [], [theirs.mention] if theirs else [])
                scoring.add_error((system, subtask, doc), kind, (_named(ours), _named(theirs)), mentions)


def _named(entity: Entity | None) -> str | None:
    """An entity's type and boxes, as the table of errors shows them."""
    if entity is None:
        return None
    regions = [
        f"[{', '.join(f'{edge:.0f}' for edge in region.box)}]" if region.box else describe_regions((region,))
        for region in entity.regions
    ]
    return Message("{}, {}", entity.mention.label, joined(" ", regions) or "no box")
