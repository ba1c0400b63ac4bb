"""Comparing image regions."""

from collections.abc import Sequence

from nerdiag.corpus.span import Region

# The usual threshold in object detection, and the one that GMNER is scored with.
SAME_BOX_IOU = 0.5


def iou(first: Sequence[float], second: Sequence[float]) -> float:
    """Intersection over union of two (xmin, ymin, xmax, ymax) boxes; 0 if neither has an area."""
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    shared = max(width, 0) * max(height, 0)
    union = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (first, second)) - shared
    return shared / union if union > 0 else 0.0


def same_region(first: Region, second: Region) -> bool:
    """By IoU above one half where both have a box, and otherwise by id."""
    if first.box and second.box:
        return iou(first.box, second.box) > SAME_BOX_IOU
    return first.id is not None and first.id == second.id


def matched_regions(first: Sequence[Region], second: Sequence[Region]) -> int:
    """The size of the largest one-to-one matching of regions that are the same."""
    edges = [((0, i), (1, j)) for i, a in enumerate(first) for j, b in enumerate(second) if same_region(a, b)]
    if len(edges) < 2:
        return len(edges)
    import networkx as nx

    return len(nx.max_weight_matching(nx.Graph(edges), maxcardinality=True))
