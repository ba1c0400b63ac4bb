"""For writers whose formats hold spans, relations between two of them, and attributes that are text."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.corpus.attribute_kinds import is_id_field
from nerdiag.corpus.attributes import KB_ID, compared
from nerdiag.corpus.repeats import apart
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.document_tags import Tag, tags_of
from nerdiag.formats.common.linking import ids_in, with_kb_id
from nerdiag.formats.common.losses import Feature, tallied_losses
from nerdiag.formats.common.role_orders import ARGUMENT_ROLES, IMPLICIT, roles_of
from nerdiag.formats.common.standoff import DOCUMENT_LEVEL
from nerdiag.formats.common.xml_input import xml_safe

PLAIN_FEATURES: tuple[Feature, ...] = (
    "fragments",
    "relations",
    "implicit-ends",
    "link-attributes",
    "attributes",
    "document-labels",
    "repeats",
)
"""What every such format holds."""

_LOSSES = {
    "link-ends": ("span", "known only as the end of a relation will read back as an entity"),
    "implicit-ends": ("implicit end", "of relations will also read back as a document label"),
    "relations": ("relation", "without two ends will be left out"),
    "values": ("value", "other than text will read back as text"),
    "document-level": ("relation", "with no place in the text will be left out"),
    "ids": ("span", "will read back with other linking ids, since a mark in one looks like a separator"),
    "id-fields": ("span", "will lose an id from its source that differs from its kb_id"),
    "characters": ("text", "will get a stand-in for each control character, which XML cannot hold"),
}


@dataclass
class PlainExport:
    """Converts annotations to what such a format holds, and counts what is lost on the way.

    `is_linked` says that the corpus has `kb_id`.
    """

    lost: Counter[str] = field(default_factory=Counter)
    is_linked: bool = False

    def contents(self, work: Annotation) -> tuple[list[Span], list[Link]]:
        """The relations, and the spans with every end of a relation among them. An end may be implicit."""
        relations = [link for link in work.links if link.is_pair or _has_implicit_end(link)]
        spans = dict.fromkeys([*work.spans, *(end.span for link in relations for end in link.arguments)])
        self.lost["relations"] += sum(link.kind == "relation" for link in work.links) - len(relations)
        self.lost["link-ends"] += len(spans) - len(work.spans)
        self.lost["document-level"] += len((work.meta or {}).get(DOCUMENT_LEVEL) or ())
        return apart(spans), relations

    def tags(self, work: Annotation) -> list[Tag]:
        """The tags without a span: the document's labels, and the implicit ends of relations."""
        ends = [end for link in filter(_has_implicit_end, work.links) for end in ends_of(link)]
        labels = {name: value for name, value in (work.document_labels or {}).items() if compared(value)}
        tags = tags_of(labels)
        missing = {end for end in ends if isinstance(end, str)} - {name for name, _ in tags}
        self.lost["implicit-ends"] += len(missing)
        self.lost["values"] += sum(
            not isinstance(one, str) and value is not True
            for value in labels.values()
            for one in (value if isinstance(value, list) else [value])
        )
        return [*tags, *((name, {}) for name in sorted(missing))]

    def with_id_field(self, attributes: Mapping[str, Any] | None, name: str) -> dict[str, Any]:
        """With `kb_id` in the fields that it was read from if they still say the same, and else in `name`."""
        others = dict(attributes or {})
        if not self.is_linked:
            return others
        wanted = compared(others.pop(KB_ID, None))
        if compared(with_kb_id(others).get(KB_ID)) == wanted:
            return others
        fields = list(filter(is_id_field, others))
        self.lost["id-fields"] += bool(fields)
        self.lost["ids"] += compared(ids_in(";".join(wanted))) != wanted
        others = {key: value for key, value in others.items() if key not in fields}
        return others | {[*fields, name][0]: ";".join(wanted)} if wanted else others

    def texts(self, values: Mapping[str, Any] | None) -> dict[str, str]:
        given = [
            (key, value[0] if isinstance(value, list | tuple) and len(value) == 1 else value)
            for key, value in (values or {}).items()
        ]
        self.lost["values"] += sum(not isinstance(value, str) for _, value in given)
        return {
            key: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=plain)
            for key, value in given
        }

    def xml(self, text: str) -> str:
        safe = xml_safe(text)
        self.lost["characters"] += safe != text
        return safe

    def losses(self) -> list[Notice]:
        return tallied_losses(self.lost, _LOSSES)


def _has_implicit_end(link: Link) -> bool:
    return link.kind == "relation" and len(link.arguments) == 1 and implicit_end(link) is not None


def implicit_end(relation: Link) -> tuple[str, str] | None:
    """The role and the label of the end that has no place in the text."""
    attributes, roles = relation.attributes or {}, [one.role for one in relation.arguments]
    for role, other in (("head", "tail"), ("tail", "head")):
        if roles == [other] and isinstance(label := attributes.get(IMPLICIT[role]), str) and label:
            return role, label
    return None


def ends_of(relation: Link) -> list[Span | str]:
    """Its head and its tail. An implicit one is the name of a tag."""
    ends: list[Span | str] = [one.span for one in relation.arguments]
    if implicit := implicit_end(relation):
        ends.insert(implicit[0] == "tail", implicit[1])
    return ends


def roles_and_attributes(relation: Link) -> tuple[tuple[str, str] | None, dict[str, Any]]:
    """The names that the relation's source gave its two ends, if any, and its other attributes."""
    attributes = dict(relation.attributes or {})
    if roles := roles_of(relation):
        del attributes[ARGUMENT_ROLES]
    if implicit := implicit_end(relation):
        del attributes[IMPLICIT[implicit[0]]]
    return roles, attributes
