"""What the XMI and WebAnno TSV writers put in a document, and what they cannot hold."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.file_names import file_stems
from nerdiag.formats.common.losses import Feature, list_losses, loss, without_fragments
from nerdiag.formats.common.uima.cas import NAMED_ENTITY
from nerdiag.formats.common.uima.export_layers import ExportLayer, ExportLayers
from nerdiag.formats.common.uima.features import IDENTIFIER

# Every document has much the same offsets and ids, and to look one up is quicker than to spell it.
_numeral = lru_cache(maxsize=2**14)(str)


def numerals(numbers: Iterable[int], units: Callable[[int], int] = int) -> list[str]:
    """Numbers as text. `units` converts offsets."""
    return list(map(_numeral, numbers if units is int else map(units, numbers)))


@dataclass(frozen=True)
class ExportedDocument:
    """A document's work. Relations are (link, head, tail), whose ends are positions in `spans`."""

    document: Document
    layers: ExportLayers
    spans: list[Span]
    relations: list[tuple[Link, int, int]]
    document_labels: Mapping[str, Any]

    @classmethod
    def of(cls, document: Document, layers: ExportLayers, work: Annotation) -> "ExportedDocument":
        ends = [
            (link, head, tail)
            for link in work.links
            if link.kind == "relation" and (head := link.span("head")) and (tail := link.span("tail"))
        ]
        spans = sorted(
            dict.fromkeys([*work.spans, *(span for _, *pair in ends for span in pair)]),
            key=lambda span: (span.start, -span.end, span.label),
        )
        position = {span: at for at, span in enumerate(spans if ends else ())}
        relations = [(link, position[head], position[tail]) for link, head, tail in ends]
        return cls(document, layers, spans, relations, work.document_labels or {})

    def within_layers(self) -> "ExportedDocument":
        """Without the relations between two span layers."""
        if not self.relations:
            return self
        layer = [self.layers.of_span(span) for span in self.spans]
        return replace(self, relations=[one for one in self.relations if layer[one[1]] is layer[one[2]]])


def write_documents(
    corpus: Corpus,
    layers: ExportLayers,
    title: str,
    suffix: str,
    render: Callable[[ExportedDocument], str],
    *,
    adjust: Callable[[Document, Annotation], Annotation] = lambda _, work: work,
    companions: Mapping[str, bytes] | None = None,
) -> Output:
    """A folder with a file for each document. `adjust` first makes the work fit the format."""
    works = [
        (corpus.documents[doc], adjust(corpus.documents[doc], without_fragments(work)))
        for doc, _, work in corpus.annotations()
    ]
    exports = [ExportedDocument.of(document, layers, work) for document, work in works]
    stems, losses = file_stems([document.id for document, _ in works])
    losses += list_losses(
        corpus, title, holds=("relations", "attributes", "link-attributes", "document-labels")
    )
    losses += _lost_attributes(title, layers, exports)
    if added := sum(
        len(export.spans) - len(set(work.spans)) for export, (_, work) in zip(exports, works, strict=True)
    ):
        losses.append(
            loss(
                "link-ends",
                f"{count(added, 'span')} known only as the end of a link will read back as an entity.",
            )
        )
    used = {layers.of_link(link).name for export in exports for link, _, _ in export.relations}
    relations = [layer for layer in layers.relations.values() if layer.name in used]
    losses += _needed([*layers.spans.values(), *relations, *layers.documents.values()])
    files = {
        f"{stem}{suffix}": render(export).encode(errors="replace")
        for stem, export in zip(stems, exports, strict=True)
    }
    return Output({**files, **(companions or {})}, losses)


def _lost_attributes(title: str, layers: ExportLayers, exports: Sequence[ExportedDocument]) -> list[Notice]:
    labels = {name: feature for layer in layers.documents.values() for name, feature in layer.held.items()}
    owners: dict[tuple[Feature, str], list[tuple[Mapping[str, Any] | None, Mapping[str, str]]]] = {
        ("attributes", "span"): [
            (span.attributes, layers.of_span(span).held)
            for one in exports
            for span in one.spans
            if span.attributes
        ],
        ("link-attributes", "link"): [
            (link.attributes, layers.of_link(link).held) for one in exports for link, _, _ in one.relations
        ],
        ("document-labels", "annotation"): [(one.document_labels, labels) for one in exports],
    }
    losses = []
    for (feature, noun), own in owners.items():
        lost = [
            [name for name in said if name not in held and compared(said[name])] for said, held in own if said
        ]
        if names := Counter(name for one in lost for name in one):
            number = count(sum(map(bool, lost)), noun)
            losses.append(
                loss(feature, f"{title} cannot hold {listing(sorted(names), 8)}: {number} will lose them.")
            )
    return losses


def _needed(layers: Iterable[ExportLayer]) -> list[Notice]:
    """What neither the corpus's own project nor INCEpTION itself has."""
    needs = []
    for layer in layers:
        built_in = {"", "value", IDENTIFIER} if layer.name == NAMED_ENTITY else {""}
        built_in |= {layer.home.label, *layer.home.features.values()} if layer.home else set()
        if features := [name for name in (layer.label, *layer.features) if name not in built_in]:
            needs.append(f"{layer.name} ({', '.join(features)})")
    message = f"To import this, a project needs these layers and features: {'; '.join(needs)}."
    return [Notice("info", "layer-needed", message)] if needs else []
