"""The attributes and regions that most copies of a span or link have, in any order of annotators."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from nerdiag.corpus.attributes import NOTE, UNSET, compared
from nerdiag.corpus.boxes import iou, same_region
from nerdiag.corpus.span import Link, Region, Span, Spans
from nerdiag.project.records import Decision


@dataclass(frozen=True, slots=True)
class Attributes:
    """The `values` that won a vote. `differing` has those given for each name on which the voters differ.

    `tied` are the names where no value has a majority, and `unvoted` those that came with a decided span.
    """

    values: Mapping[str, Any] | None = None
    differing: Mapping[str, list[Any]] = field(default_factory=dict)
    tied: tuple[str, ...] = ()
    voters: int = 0
    unvoted: tuple[str, ...] = ()


def voted_attributes(copies: Sequence[Span] | Sequence[Link]) -> Attributes:
    return voted_values([copy.attributes or {} for copy in copies])


def voted_values(given: Sequence[Mapping[str, Any]]) -> Attributes:
    """A value needs more than half of the votes, and unset is a value. Notes are no values: all stay."""
    if len(given) == 1 or not any(given):
        return Attributes(next(filter(None, given), None), voters=len(given))
    values: dict[str, Any] = {}
    differing, tied = {}, []
    for name in sorted({name for own in given for name in own}):
        said = sorted((own.get(name) for own in given), key=written)
        if name == NOTE:
            values[name] = all_texts(said)
            continue
        winner, votes = Counter(map(compared, said)).most_common(1)[0]
        if votes < len(said):
            differing[name] = said
        if 2 * votes <= len(said):
            tied.append(name)
        elif winner != UNSET:
            values[name] = next(value for value in said if compared(value) == winner)
    return Attributes(values or None, differing, tuple(tied), len(given))


def all_texts(said: Sequence[Any]) -> str:
    """What everyone wrote, once each. A tool may keep a text as a list of lines."""
    lines = (line for text in said for line in (text if isinstance(text, list) else [text]))
    return "\n".join(dict.fromkeys(str(line) for line in lines if line))


def decided_attributes(span: Span, made: Decision, copies: Sequence[Span]) -> Attributes:
    """Choosing a version settles edges and labels. It carries one annotator's attributes by accident.

    The vote is among those who give the span or, failing them, gave what it was redrawn from.
    """
    given = [copy for version in made.inputs.values() for copy in version]
    if not any(copy.attributes for copy in (span, *given, *copies)):
        return Attributes(voters=len(copies))
    voters = copies or [copy for copy in given if copy == span] or redrawn_from(span, made.spans, made.inputs)
    voted = voted_attributes(voters)
    # What no voter speaks of came with an edit of another version, or from the adjudicator.
    others = voted_attributes([copy for copy in given if copy != span])
    taken = {name for copy in voters for name in copy.attributes or ()} | set(others.tied)
    own = {
        name: value
        for name, value in (span.attributes or {}).items()
        if name not in taken and (name not in others.differing or (others.values or {}).get(name) == value)
    }
    return replace(voted, values={**own, **(voted.values or {})} or None, unvoted=tuple(own))


def redrawn_from(span: Span, result: Spans, versions: Mapping[str, Spans]) -> list[Span]:
    """The annotators' spans that became this one of a site's `result`, without being split or joined."""
    overlapping = (list(filter(span.shared_length, version)) for version in versions.values())
    return [own[0] for own in overlapping if len(own) == 1 == len(list(filter(own[0].shared_length, result)))]


def written(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def voted_regions(versions: Sequence[tuple[Region, ...]]) -> tuple[tuple[Region, ...], int]:
    """The regions that more than half drew, each in its most central copy, and how many others there are."""
    if len(set(versions)) == 1:
        return versions[0], 0
    drawn = [region for version in versions for region in version]

    def rank(region: Region) -> tuple[int, float, tuple[float, ...], str]:
        backers = sum(any(same_region(region, other) for other in version) for version in versions)
        overlap = sum(iou(region.box, other.box) for other in drawn if region.box and other.box)
        return backers, round(overlap, 9), region.box or (), region.id or ""

    kept: list[Region] = []
    lost: list[Region] = []
    for region in sorted(set(drawn), key=rank, reverse=True):
        fate = kept if 2 * rank(region)[0] > len(versions) else lost
        # One annotator's overlapping boxes are all meant. Those of two annotators are one box.
        beside = {other for version in versions if region in version for other in version}
        if not any(same_region(region, other) for other in fate if other not in beside):
            fate.append(region)
    return tuple(kept), len(lost)
