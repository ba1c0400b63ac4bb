"""What the XMI and WebAnno TSV writers put in a document, and what neither can hold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.file_names import file_stems
from nerdiag.formats.common.losses import list_losses, loss, without_fragments
from nerdiag.formats.common.uima.cas import RELATION


@dataclass(frozen=True)
class ExportedDocument:
    """A document for the named entity layer. Relations are (label, head, tail), by position in `spans`."""

    document: Document
    spans: list[Span]
    relations: list[tuple[str, int, int]]

    @classmethod
    def of(cls, document: Document, work: Annotation) -> "ExportedDocument":
        ends = [
            (link.label, head, tail)
            for link in work.links
            if link.kind == "relation" and (head := link.span("head")) and (tail := link.span("tail"))
        ]
        spans = sorted(
            dict.fromkeys([*work.spans, *(span for _, *pair in ends for span in pair)]),
            key=lambda span: (span.start, -span.end, span.label),
        )
        position = {span: at for at, span in enumerate(spans)}
        return cls(document, spans, [(label, position[head], position[tail]) for label, head, tail in ends])


def identifier(span: Span) -> str | None:
    """The one feature that the named entity layer has besides the label."""
    value = (span.attributes or {}).get("identifier")
    return None if value is None else str(value)


def write_documents(
    corpus: Corpus,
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
    exports = [ExportedDocument.of(document, work) for document, work in works]
    stems, losses = file_stems([document.id for document, _ in works])
    only_identifiers = all(set(span.attributes or ()) <= {"identifier"} for span in corpus.spans.details)
    losses += list_losses(
        corpus, title, holds=("relations", "attributes") if only_identifiers else ("relations",)
    )
    if added := sum(
        len(export.spans) - len(set(work.spans)) for export, (_, work) in zip(exports, works, strict=True)
    ):
        losses.append(
            loss(
                "link-ends",
                f"{count(added, 'span')} known only as the end of a link will read back as an entity.",
            )
        )
    if any(export.relations for export in exports):
        message = f"To import relations, a project needs the layer {RELATION}, with a feature 'label'."
        losses.append(Notice("info", "layer-needed", message))
    files = {
        f"{stem}{suffix}": render(export).encode(errors="replace")
        for stem, export in zip(stems, exports, strict=True)
    }
    return Output({**files, **(companions or {})}, losses)
