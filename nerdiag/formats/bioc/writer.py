"""One layer as a BioC collection, in the shape of BioC JSON. Keys are in the order that the DTD requires."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.repeats import Names
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.linking import has_linking
from nerdiag.formats.common.losses import list_losses, loss
from nerdiag.formats.common.plain_export import PLAIN_FEATURES, PlainExport, ends_of, roles_and_attributes

_RESERVED = ("type", "annotator", "score")


def collection(
    corpus: Corpus, export: PlainExport, *, repeats: bool = False
) -> tuple[dict[str, Any], list[Notice]]:
    """With `repeats`, an infon may have a list of values, as it can in XML."""
    export.is_linked = has_linking(corpus)
    writer = _Writer(export, repeats)
    documents = [writer.document(corpus.documents[doc], work) for doc, _, work in corpus.annotations()]
    losses = list_losses(corpus, "BioC", holds=(*PLAIN_FEATURES, "scores", "metadata"))
    if writer.renamed:
        changes = listing([f"'{key}' to '{key}_'" for key in sorted(writer.renamed)])
        losses.append(
            loss("names", f"Attribute names that mean something else in BioC will change: {changes}.")
        )
    return {"source": "nerdiag", "date": "", "key": "", "infons": {}, "documents": documents}, losses


@dataclass
class _Writer:
    export: PlainExport
    repeats: bool
    renamed: set[str] = field(default_factory=set)

    def document(self, document: Document, work: Annotation) -> dict[str, Any]:
        spans, relations = self.export.contents(work)
        named = [(span, f"T{number}") for number, span in enumerate(spans, 1)]
        ids = Names(named)
        annotations = [self._annotation(name, span, document.text) for span, name in named]
        for number, (name, attributes) in enumerate(self.export.tags(work), 1):
            ids.add(Span((), name), f"D{number}")
            annotations.append(self._annotation(f"D{number}", Span((), name, attributes=attributes), ""))
        passage = {
            "infons": {},
            "offset": 0,
            "text": document.text,
            "sentences": [],
            "annotations": annotations,
            "relations": [
                self._relation(f"R{number}", link, ids) for number, link in enumerate(relations, 1)
            ],
        }
        infons = self.export.texts(document.meta)
        if "annotator" in infons and len(infons) > 1:
            # It would make the other infons that person's labels.
            self.renamed.add("annotator")
            infons["annotator_"] = infons.pop("annotator")
        return {
            "id": document.id,
            "infons": infons,
            "passages": [passage],
            "annotations": [],
            "relations": [],
        }

    def _infons(self, label: str, attributes: Mapping[str, Any] | None) -> dict[str, Any]:
        given = attributes or {}
        lists = {key: value for key, value in given.items() if self.repeats and _is_repeatable(value)}
        texts = self.export.texts({key: value for key, value in given.items() if key not in lists}) | lists
        self.renamed.update(key for key in texts if key in _RESERVED)
        return {"type": label} | {f"{key}_" if key in _RESERVED else key: text for key, text in texts.items()}

    def _annotation(self, name: str, span: Span, text: str) -> dict[str, Any]:
        score = {} if span.score is None else {"score": str(span.score)}
        return {
            "id": name,
            "infons": self._infons(span.label, self.export.with_id_field(span.attributes, "identifier"))
            | score,
            "locations": [{"offset": start, "length": end - start} for start, end in span.fragments],
            "text": span.text_in(text),
        }

    def _relation(self, name: str, link: Link, ids: Names) -> dict[str, Any]:
        roles, attributes = roles_and_attributes(link)
        ends = zip(roles or ("head", "tail"), ends_of(link), strict=True)
        nodes = [
            {"refid": ids[Span((), end) if isinstance(end, str) else end], "role": role} for role, end in ends
        ]
        return {"id": name, "infons": self._infons(link.label, attributes), "nodes": nodes}


def _is_repeatable(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 1 and all(one and isinstance(one, str) for one in value)
