"""What a corpus holds and a format cannot, listed before anything is written."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Literal

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation, Span
from nerdiag.corpus.span_table import CONTIGUOUS, NO_DETAILS
from nerdiag.corpus.token_layout import CHANGES
from nerdiag.formats.common.contract import implied_role

Feature = Literal[
    "fragments", "relations", "tuples", "link-attributes", "attributes", "scores", "regions", "coverage",
    "roles", "documents", "metadata", "document-labels", "implicit-ends", "repeats",
]  # fmt: skip
"""`tuples` are events and triplets, `documents` those that nobody annotated, `metadata` that of documents."""

# What is counted, and what becomes of it.
_WORDING: dict[Feature, tuple[str, str, str]] = {
    "fragments": ("discontinuous spans", "span", "will run from the first fragment to the last"),
    "relations": ("relations", "relation", "will be left out"),
    "implicit-ends": ("relations without two spans", "relation", "will be left out"),
    "tuples": ("events or triplets", "link", "will be left out"),
    "link-attributes": ("attributes of links", "link", "will lose them"),
    "attributes": ("attributes or notes", "span", "will lose them"),
    "document-labels": ("document labels", "annotation", "will lose them"),
    "scores": ("scores", "span", "will lose them"),
    "regions": ("image regions", "span", "will lose them"),
    "coverage": (
        "partly annotated texts",
        "annotation",
        "will look complete, the unread part as if it were empty",
    ),
    "roles": ("the role of a layer", "layer", "will read back as an annotator's work"),
    "documents": ("texts that nobody annotated", "document", "will be left out"),
    "metadata": ("metadata", "document", "will lose it"),
}
_NAMED = 12


def list_losses(corpus: Corpus, title: str, *, holds: tuple[Feature, ...] = ()) -> list[Notice]:
    """One notice, with the code `lost-<feature>`, for each feature in use that the format does not hold."""
    found = []
    for feature, number in _uses(corpus).items():
        if number and feature == "repeats" and feature not in holds:
            values = ", with all their values together" * ("attributes" in holds)
            message = (
                f"{count(number, 'span')} marked again with other attributes will be written once{values}."
            )
            found.append(loss(feature, message))
        elif number and feature not in holds:
            what, noun, outcome = _WORDING[feature]
            if names := _names(corpus, feature):
                outcome = f"will lose {listing(names, _NAMED)}"
            found.append(loss(feature, f"{title} cannot hold {what}: {count(number, noun)} {outcome}."))
    return found


def _names(corpus: Corpus, feature: Feature) -> list[str]:
    """The fields that a feature stands for."""
    values: dict[Feature, Iterable[Iterable[str]]] = {
        "metadata": (document.meta for document in corpus.documents),
        "attributes": (span.attributes or () for _, _, work in corpus.annotations() for span in work.spans),
        "document-labels": corpus.document_labels.values(),
    }
    return sorted({str(name) for own in values.get(feature, ()) for name in own})


def unread_losses(corpus: Corpus) -> list[Notice]:
    """No writer has what the readers passed over."""
    names = list(dict.fromkeys(name for origin in corpus.origins for name in origin.unread))
    message = f"What was not read will be left out: {listing(names, _NAMED)}. --to source keeps it."
    return [loss("columns", message)] if names else []


def change_losses(changes: Iterable[tuple[str, Span]]) -> list[Notice]:
    """One notice for each kind of change that `lay_out` made. A change that keeps the span is only `info`."""
    return [
        Notice(
            "info" if outcome.startswith("kept") else "warning",
            code,
            f"{count(number, 'span')} will be {outcome}.",
        )
        for code, number in Counter(code for code, _ in changes).items()
        for outcome in [CHANGES[code]]
    ]


def unplaced_losses(corpus: Corpus) -> list[Notice]:
    """No format holds what was rejected on reading, although it counts against a model."""
    rejected = [one for own in corpus.rejected.values() for one in own]
    kept = sum(one.kept for one in rejected)
    outcomes = {
        "unplaced": (len(rejected) - kept, "with no place in the text will be left out"),
        "misquoted": (kept, "whose quote is not in the text will keep only the offsets"),
    }
    advice = "If a model made this file, score the original: the copy can score higher."
    return [
        loss(what, f"{count(number, 'annotation')} {outcome}. {advice}")
        for what, (number, outcome) in outcomes.items()
        if number
    ]


def loss(what: str, message: str) -> Notice:
    """A warning, with the code `lost-<what>`, that an export will lack something."""
    return Notice("warning", f"lost-{what}", message)


def _uses(corpus: Corpus) -> dict[Feature, int]:
    table = corpus.spans
    special = table.take((table.shape != CONTIGUOUS) | (table.detail != NO_DETAILS))
    works = [annotation for _, _, annotation in replace(corpus, spans=special).annotations()]
    spans = [span for work in works for span in work.spans]
    links = [link for work in works for link in work.links]
    return {
        "fragments": sum(len(span.fragments) > 1 for span in spans),
        "relations": sum(link.is_pair for link in links),
        "implicit-ends": sum(link.kind == "relation" and not link.is_pair for link in links),
        "tuples": sum(link.kind != "relation" for link in links),
        "link-attributes": sum(bool(link.attributes) for link in links if link.kind == "relation"),
        "attributes": sum(bool(span.attributes) for span in spans),
        "repeats": sum(bool(span.repeats) for span in spans),
        "document-labels": len(corpus.document_labels),
        "scores": sum(span.score is not None for span in spans),
        "regions": sum(bool(span.regions) for span in spans),
        "coverage": sum(work.covered is not None for work in works),
        # A lone layer is the whole file, and whoever opens it says what it is.
        "roles": (len(corpus.layers) > 1)
        * sum(layer.role != implied_role(layer.name) for layer in corpus.layers),
        "documents": len(corpus.documents) - len(set(corpus.coverage.doc.tolist())),
        "metadata": sum(bool(document.meta) for document in corpus.documents),
    }


def in_one_piece(span: Span) -> Span:
    return span if len(span.fragments) == 1 else replace(span, fragments=((span.start, span.end),))


def without_fragments(annotation: Annotation) -> Annotation:
    """Each span from its first fragment to its last, as `list_losses` announces."""
    links = (link.map_spans(in_one_piece) for link in annotation.links)
    spans = dict.fromkeys(map(in_one_piece, annotation.spans))
    return replace(annotation, spans=list(spans), links=list(filter(None, links)))


# The noun of each kind that most formats count, and what becomes of it.
_TALLIED = {
    "fragments": ("discontinuous span", "will run from the first fragment to the last"),
    "attributes": ("span", "will lose attributes or notes that the file has no place for"),
    "scores": ("span", "will lack a score, which the file has no place for"),
    "relations": ("link", "will be left out, as the file has no place for them"),
    "coverage": ("annotation", "will look complete, the unread part as if it were empty"),
}


def tallied_losses(lost: Counter[str], wording: Mapping[str, tuple[str, str]]) -> list[Notice]:
    """One notice for each kind that a writer counted. `wording` has the format's own words."""
    wording = {**_TALLIED, **wording}
    return [
        loss(what, f"{count(number, wording[what][0])} {wording[what][1]}.")
        for what, number in (+lost).items()
    ]
