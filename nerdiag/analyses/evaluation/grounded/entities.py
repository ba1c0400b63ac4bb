"""From claims to the entities that are scored: their types, and their regions in the image's pixels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from nerdiag.analyses.evaluation.grounded.matching import Entity
from nerdiag.analyses.evaluation.tuples.items import Claim
from nerdiag.analyses.evaluation.tuples.scores import LayerClaims, Scoring
from nerdiag.core.wording import count
from nerdiag.corpus.span import Annotation, Region
from nerdiag.formats.common.quoted_entities import repeats

Entities = dict[int, list[Entity]]


def _coarse(claim: Claim) -> str | None:
    given = claim.span.attributes.get("coarse") if claim.span and claim.span.attributes else None
    return given if isinstance(given, str) else None


def coarse_types(gold: LayerClaims) -> dict[str, str]:
    """The coarse type of each fine one, where the gold has both."""
    return {claim.label: coarse for claim in gold.all_claims() if (coarse := _coarse(claim))}


def _entities(claims: list[Claim], coarse: Mapping[str, str]) -> Iterator[tuple[Claim, Entity]]:
    for claim in claims:
        if claim.kind == "entity":
            label = (_coarse(claim) or coarse.get(claim.label, claim.label)) if coarse else claim.label
            yield claim, Entity(claim.mentions[0]._replace(label=label), claim.regions)


def gold_entities(gold: LayerClaims, coarse: Mapping[str, str]) -> Entities:
    """An entity with several boxes is one item, however often its file repeats it."""
    return {doc: [entity for _, entity in _entities(claims, coarse)] for doc, claims in gold.claims.items()}


def predicted_entities(scoring: Scoring, system: LayerClaims, coarse: Mapping[str, str]) -> Entities:
    """Each time that a system states an entity is a prediction, with the one box given there or none."""
    found: Entities = {}
    borrowed = 0
    for doc, claims in system.claims.items():
        shared = _shares_boxes(system.annotations.get(doc), scoring.gold.annotations[doc])
        borrowed += shared
        found[doc] = []
        for claim, entity in _entities(claims, coarse):
            regions = () if shared else entity.regions
            copies = repeats(claim.span) if claim.span else 1
            each = [regions] if copies == 1 else [regions[index : index + 1] for index in range(copies)]
            found[doc] += [entity._replace(regions=own) for own in each]
    if borrowed:
        message = f"The box files beside {system.name} are the gold's, so it is scored as giving no box."
        scoring.note("info", "gold-boxes-not-used", message)
    return found


def _shares_boxes(predicted: Annotation | None, gold: Annotation) -> bool:
    folder = predicted.meta.get("boxes") if predicted and predicted.meta else None
    return folder is not None and folder in map((gold.meta or {}).get, ("boxes", "boxes_replaced"))


def scaled_back(
    scoring: Scoring, system: LayerClaims, entities: Entities, box_scale: float | None
) -> Entities:
    """Boxes in the original image's pixels, from a scale of 0 to `box_scale` or from a resized image."""
    scaled, unknown = dict(entities), 0
    for doc, annotation in system.annotations.items():
        drawn_on = [box_scale] * 2 if box_scale else _size(annotation.meta)
        if not drawn_on or not any(entity.regions for entity in entities[doc]):
            continue
        size = _size(scoring.corpus.documents[doc].meta)
        if not size:
            unknown += any(claim.regions for claim in scoring.gold.claims[doc])
            continue
        scaled[doc] = [
            entity._replace(regions=tuple(_scaled(region, size, drawn_on) for region in entity.regions))
            for entity in entities[doc]
        ]
    if unknown:
        message = (
            f"The image's size is unknown for {count(unknown, 'post')}, so the boxes of {system.name} there"
        )
        scoring.note("warning", "image-size-unknown", f"{message} were not scaled. --boxes gives the sizes.")
    return scaled


def _size(meta: Mapping[str, object] | None) -> list[float] | None:
    size = meta.get("image_size") if meta else None
    if isinstance(size, list) and len(size) == 2 and all(type(s) in (int, float) and s > 0 for s in size):
        return size
    return None


def _scaled(region: Region, size: list[float], drawn_on: list[float]) -> Region:
    if region.box is None:
        return region
    left, top, right, bottom = (edge * size[i % 2] / drawn_on[i % 2] for i, edge in enumerate(region.box))
    return replace(region, box=(left, top, right, bottom))
