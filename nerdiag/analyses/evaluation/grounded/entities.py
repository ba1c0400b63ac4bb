"""The entities that are scored, with their types and with their regions in the image's pixels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from nerdiag.analyses.evaluation.grounded.matching import Entity
from nerdiag.analyses.evaluation.tuples.items import Extraction
from nerdiag.analyses.evaluation.tuples.scores import LayerExtractions, Scoring
from nerdiag.core.wording import count
from nerdiag.corpus.span import Annotation, Region
from nerdiag.formats.common.quoted_entities import repeats

Entities = dict[int, list[Entity]]


def _coarse(entry: Extraction) -> str | None:
    given = entry.span.attributes.get("coarse") if entry.span and entry.span.attributes else None
    return given if isinstance(given, str) else None


def coarse_types(gold: LayerExtractions) -> dict[str, str]:
    """The coarse type of each fine one, where the gold has both."""
    return {entry.label: coarse for entry in gold.all_extractions() if (coarse := _coarse(entry))}


def _entities(
    extractions: list[Extraction], coarse: Mapping[str, str]
) -> Iterator[tuple[Extraction, Entity]]:
    for entry in extractions:
        if entry.kind == "entity":
            label = (_coarse(entry) or coarse.get(entry.label, entry.label)) if coarse else entry.label
            yield entry, Entity(entry.mentions[0]._replace(label=label), entry.regions)


def gold_entities(gold: LayerExtractions, coarse: Mapping[str, str]) -> Entities:
    """Gold's entities by document. One with several boxes is one item, even if its file repeats it."""
    return {doc: [entity for _, entity in _entities(own, coarse)] for doc, own in gold.by_document.items()}


def predicted_entities(scoring: Scoring, system: LayerExtractions, coarse: Mapping[str, str]) -> Entities:
    """A system's entities by document. Each repeat is a prediction, with the box given there or none."""
    found: Entities = {}
    borrowed = 0
    for doc, extractions in system.by_document.items():
        shared = _shares_boxes(system.annotations.get(doc), scoring.gold.annotations[doc])
        borrowed += shared
        found[doc] = []
        for entry, entity in _entities(extractions, coarse):
            regions = () if shared else entity.regions
            copies = repeats(entry.span) if entry.span else 1
            each = [regions] if copies == 1 else [regions[index : index + 1] for index in range(copies)]
            found[doc] += [entity._replace(regions=own) for own in each]
    if borrowed:
        message = f"The box files beside {system.name} are the gold's, so it is scored as giving no box."
        scoring.note("info", "gold-boxes-not-used", message)
    return found


def _shares_boxes(predicted: Annotation | None, gold: Annotation) -> bool:
    """Whether a prediction's boxes came from gold's own folder, as for a tag file that lies beside it."""
    folder = predicted.meta.get("boxes") if predicted and predicted.meta else None
    return folder is not None and folder in map((gold.meta or {}).get, ("boxes", "boxes_replaced"))


def scaled_back(
    scoring: Scoring, system: LayerExtractions, entities: Entities, box_scale: float | None
) -> Entities:
    """Boxes in the original image's pixels, from a scale of 0 to `box_scale` or from a resized image."""
    scaled, unknown = dict(entities), 0
    for doc, annotation in system.annotations.items():
        drawn_on = [box_scale] * 2 if box_scale else _size(annotation.meta)
        if not drawn_on or not any(entity.regions for entity in entities[doc]):
            continue
        size = _size(scoring.corpus.documents[doc].meta)
        if not size:
            unknown += any(entry.regions for entry in scoring.gold.by_document[doc])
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
