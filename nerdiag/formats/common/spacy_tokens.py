"""A layer's work in spaCy's terms, for both of its writers."""

from bisect import bisect_left
from dataclasses import dataclass, replace

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.attributes import KB_ID, compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Fragment, Span, shared_length
from nerdiag.corpus.token_layout import TokenLayout, Tokens, TokenSpan, lay_out
from nerdiag.formats.common.categories import Categories
from nerdiag.formats.common.losses import change_losses, loss, without_fragments
from nerdiag.formats.common.spacy_layers import DEFAULT_GROUP
from nerdiag.formats.options import WriteOptions


@dataclass(frozen=True)
class SpacyDoc:
    """A document and its spans on spaCy's tokens.

    spaCy allows one space after a token, and makes a token of any other whitespace.

    `entities` do not overlap, and `spans` are all. `unread` tokens lie outside what the layer covers.
    `kb_ids` has the spans that are linked to one id, and `cats` has every category, with 1 or 0.
    """

    document: Document
    tokens: list[Fragment]
    sentence_starts: list[int]
    entities: list[TokenSpan]
    spans: list[TokenSpan]
    unread: list[int]
    kb_ids: dict[TokenSpan, str]
    cats: dict[str, float]


def spacy_docs(corpus: Corpus, options: WriteOptions) -> tuple[list[SpacyDoc], list[Notice]]:
    docs: list[SpacyDoc] = []
    changes: list[tuple[str, Span]] = []
    categories, detailed = Categories(corpus), list[list[str]]()
    absent = dict.fromkeys(categories.all(), 0.0)
    options = replace(options, scheme="iob2")
    for doc, _, annotation in corpus.annotations():
        document = corpus.documents[doc]
        layout = lay_out(document, without_fragments(annotation).spans, options)
        chosen = dict.fromkeys(categories.of(annotation), 1.0)
        docs.append(_doc(document, annotation, layout, absent | chosen))
        for attributes in filter(None, (span.attributes for span in annotation.spans)):
            names = [name for name, value in attributes.items() if len(compared(value)) > (name == KB_ID)]
            detailed += [names] * bool(names)
        changes += layout.changes
    losses = change_losses(changes) + categories.losses("spaCy")
    if detailed:
        lost = f"{count(len(detailed), 'span')} will lose {listing(sorted(set().union(*detailed)))}"
        message = f"spaCy holds one kb_id and no other attribute: {lost}."
        losses.append(loss("attributes", message))
    if inner := sum(len(doc.spans) - len(doc.entities) for doc in docs):
        message = (
            f"Entities cannot overlap, so {count(inner, 'span')} will be only in the group '{DEFAULT_GROUP}'."
        )
        losses.append(Notice("info", "spans-not-entities", message))
    return docs, losses


def _doc(document: Document, annotation: Annotation, layout: TokenLayout, cats: dict[str, float]) -> SpacyDoc:
    tokens, blanks = _with_whitespace(document.text, layout.tokens)

    def moved(word: int) -> int:
        return word + bisect_left(blanks, layout.tokens.starts[word])

    levels = [
        [(moved(first), moved(stop - 1) + 1, label) for first, stop, label in level]
        for level in layout.levels
    ]
    spans = [span for level in levels for span in level]
    unread = []
    if annotation.covered is not None:
        marked = {number for first, stop, _ in spans for number in range(first, stop)}
        unread = [
            number
            for number, token in enumerate(tokens)
            if number not in marked and not shared_length([token], annotation.covered)
        ]
    starts = [0, *(moved(first) for first in layout.tokens.sentences[1:-1])] if tokens else []
    kb_ids = {
        (moved(first), moved(stop - 1) + 1, span.label): ids[0]
        for span in annotation.spans
        if span.attributes and len(ids := compared(span.attributes.get(KB_ID))) == 1
        for first, stop in [layout.tokens.touched(span.start, span.end)]
        if first < stop
    }
    return SpacyDoc(document, tokens, starts, levels[0], sorted(spans), unread, kb_ids, cats)


def _with_whitespace(text: str, words: Tokens) -> tuple[list[Fragment], list[int]]:
    """spaCy's tokens, and where those that are whitespace start."""
    gaps = zip([0, *words.ends], [*words.starts, len(text)], strict=True)
    blanks = [
        (start + (start > 0 and gap[0] == " "), end)
        for start, end in gaps
        if (gap := text[start:end]) and (gap != " " or not start)
    ]
    return sorted([*zip(words.starts, words.ends, strict=True), *blanks]), [start for start, _ in blanks]
