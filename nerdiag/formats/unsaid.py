"""What a format has no place for, so that its silence is nobody's answer."""

from functools import cache

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.registry import get_format

UNSAID = "unsaid"
"""In the metadata of newer work: the kinds of annotation that its file could not hold."""


def kinds_in(work: Annotation) -> set[str]:
    given = {
        "attributes": any(span.attributes for span in work.spans),
        "relations": work.links,
        "document-labels": work.document_labels,
    }
    return {kind for kind, found in given.items() if found}


@cache
def not_held(format: str) -> frozenset[str]:
    """The kinds that the format's writer says it loses."""
    if (write := get_format(format).write) is None:
        return frozenset()
    head, tail = Span.at(0, 1, "A", attributes={"sure": "yes"}), Span.at(2, 3, "A")
    work = Annotation([head, tail], [Link.relation("R", head, tail)], document_labels={"topic": "x"})
    sample = Corpus.build([Document("d", "a b")], [Layer("a")], [(0, 0, work)])
    lost = {loss.code for loss in write(sample, WriteOptions()).losses}
    return frozenset(kind for kind in kinds_in(work) if f"lost-{kind}" in lost)
