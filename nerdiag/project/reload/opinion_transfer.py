"""Keeping second opinions when the inputs under them change."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from nerdiag.corpus.span import bare, ordered
from nerdiag.project.inputs import IndexedInputs
from nerdiag.project.records import Decision, Opinion, Place, Remark
from nerdiag.project.reload.remap import Remap

Land = Callable[[Place, Decision], dict[Place, Decision]]


def moved_opinions(
    old: IndexedInputs, remap: Remap, land: Land, place: Place, remark: Remark
) -> Iterator[tuple[Place, Opinion]]:
    """Each goes where a decision with the same result would, and is marked where that would be."""
    for opinion in remark.opinions:
        spans = opinion.spans or ()
        dropped = len(remap.spans(place.document, spans)) < len(spans)
        dropped |= len(remap.links(place.document, opinion.links)) < len(opinion.links)
        for target, moved in land(place, _as_decision(old, place, opinion)).items():
            yield (
                target,
                replace(
                    opinion,
                    spans=None if opinion.spans is None else bare(moved.spans),
                    links=moved.links,
                    changed=opinion.changed or moved.changed or dropped,
                ),
            )


def with_opinion(remark: Remark, opinion: Opinion) -> Remark:
    """Where two places have become one, so do a person's two answers."""
    if not (other := next((one for one in remark.opinions if one.person == opinion.person), None)):
        return replace(remark, opinions=(*remark.opinions, opinion))
    first, last = sorted((other, opinion), key=lambda one: one.time)
    unsure = first.spans is None and last.spans is None
    both = replace(
        last,
        spans=None if unsure else ordered((*(first.spans or ()), *(last.spans or ()))),
        links=tuple(sorted({*first.links, *last.links})),
        value=first.value if last.spans is None else last.value,
        comment="\n".join(dict.fromkeys(filter(None, (first.comment, last.comment)))),
        changed=True,
    )
    return replace(remark, opinions=tuple(both if one is other else one for one in remark.opinions))


def _as_decision(old: IndexedInputs, place: Place, opinion: Opinion) -> Decision:
    if place.subject == "attribute":
        return Decision((), {}, value=opinion.value, value_inputs=old.values.values(place))
    if place.subject == "links":
        given = old.links_given(place.document).get(place, {})
        return Decision((), {}, links=opinion.links, link_inputs=given)
    return Decision(opinion.spans or (), old.versions(place))
