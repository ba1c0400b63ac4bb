"""What rework says to its annotator in a note. It is marked, so that it never comes back as their words."""

import re
from dataclasses import replace
from typing import TypeVar

from nerdiag.corpus.span import Annotation, Link, Span

Owner = TypeVar("Owner", Span, Link)

_START = "[nerdiag: "
_REMARK = re.compile(rf"\s?{re.escape(_START)}[^\]]*\]")
_WIDE_BRACKETS = str.maketrans("[]", "\uff3b\uff3d")


def as_remark(words: str) -> str:
    """Its first closing bracket ends it, so an annotator may write anything after it."""
    return f"{_START}{words.translate(_WIDE_BRACKETS)}]"


def without_remarks(work: Annotation) -> Annotation:
    given = (one.attributes for own in (work.spans, work.links) for one in own if one.attributes)
    if not any(_has_remark(value) for attributes in given for value in attributes.values()):
        return work
    links = (_cleared(link).map_spans(_cleared) for link in work.links)
    return replace(work, spans=list(map(_cleared, work.spans)), links=list(filter(None, links)))


def _has_remark(value: object) -> bool:
    return isinstance(value, str) and _START in value


def _cleared(owner: Owner) -> Owner:
    """In any attribute, since each tool has its own name for a note."""
    given = owner.attributes or {}
    marked = [name for name, value in given.items() if _has_remark(value)]
    if not marked:
        return owner
    left = {name: _REMARK.sub("", given[name]).strip() for name in marked}
    kept = {name: value for name, value in {**given, **left}.items() if left.get(name) != ""}
    return replace(owner, attributes=kept or None)
