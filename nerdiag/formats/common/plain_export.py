"""For writers whose formats hold spans, relations between two of them, and attributes that are text."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.losses import tallied_losses
from nerdiag.formats.common.role_orders import ARGUMENT_ROLES, roles_of
from nerdiag.formats.common.standoff import DOCUMENT_LEVEL
from nerdiag.formats.common.xml_input import xml_safe

_LOSSES = {
    "link-ends": ("span", "known only as the end of a relation will read back as an entity"),
    "values": ("value", "other than text will read back as text"),
    "document-level": ("annotation", "of whole documents will be left out"),
    "characters": ("text", "will get a stand-in for each control character, which XML cannot hold"),
}


@dataclass
class PlainExport:
    """Converts annotations to what such a format holds, and counts what is lost on the way."""

    lost: Counter[str] = field(default_factory=Counter)

    def contents(self, work: Annotation) -> tuple[list[Span], list[Link]]:
        """The relations, and the spans with every end of a relation among them."""
        relations = [link for link in work.links if link.kind == "relation" and len(link.arguments) == 2]
        spans = dict.fromkeys([*work.spans, *(end.span for link in relations for end in link.arguments)])
        self.lost["link-ends"] += len(spans) - len(work.spans)
        self.lost["document-level"] += len((work.meta or {}).get(DOCUMENT_LEVEL) or ())
        return list(spans), relations

    def texts(self, values: Mapping[str, Any] | None) -> dict[str, str]:
        given = (values or {}).items()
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


def roles_and_attributes(relation: Link) -> tuple[tuple[str, str] | None, dict[str, Any]]:
    """The names that the relation's source gave its two ends, if any, and its other attributes."""
    attributes = dict(relation.attributes or {})
    if roles := roles_of(relation):
        del attributes[ARGUMENT_ROLES]
    return roles, attributes
