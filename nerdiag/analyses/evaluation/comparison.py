"""Rules that all evaluation tasks share: which layers are systems, and how unplaced predictions count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, named
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing, quote
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import rebuild
from nerdiag.corpus.gold_sources import starred, without
from nerdiag.corpus.span import Annotation, Piece, Rejected, Span


def system_names(corpus: Corpus, gold: str, chosen: Sequence[str] | None) -> list[str]:
    """The chosen layers, or else the models."""
    names = [n for n in dict.fromkeys(corpus.names("model") if chosen is None else chosen) if n != gold]
    if not names:
        raise InputError(
            "There is no system to score. Give a file of predictions, or name a layer with --model NAME.",
            code="no-systems",
        )
    return names


def without_own_work(corpus: Corpus, gold: str, systems: Sequence[str]) -> Corpus:
    """Without gold that is the very annotation of someone who is scored. All are scored on the same rest."""
    own, scored = corpus.layer_index(gold), set(map(corpus.layer_index, systems))
    found = [(doc, layer) for doc, layer in starred(corpus, gold) if layer in scored]
    if not found:
        return corpus
    people = listing([named(corpus.layers[layer].name) for layer in sorted({layer for _, layer in found})])
    corpus = without(corpus, {(doc, own) for doc, _ in found})
    if own not in corpus.coverage.layer:
        raise InputError(
            f"All of {gold} is the annotation of someone who is scored ({people}), and nobody is scored "
            "against themselves. Score one person at a time, or use `nerdiag agree`.",
            code="own-gold",
        )
    template = "Not scored: {} where gold is the annotation of {}."
    message = Message(template, count(len({doc for doc, _ in found}), "document"), people)
    return replace(corpus, notices=(*corpus.notices, Notice("warning", "own-gold", message)))


def outside_gold(system: str, number: int, noun: str) -> Notice:
    """The notice that a system has so many predictions in text that gold does not cover."""
    template = "{} has {} in text that gold does not cover. These were not scored."
    return Notice("info", "outside-gold", Message(template, named(system), count(number, noun)))


def with_misquoted_rejected(corpus: Corpus) -> Corpus:
    """The corpus with each system's misquoted spans, and their links, moved among its rejected work.

    A span is misquoted if its file quotes other words than those at its offsets. Loading keeps it, but it
    must count as a false positive. Layer 0 is gold.
    """
    if not any(one.kept for (_, layer), own in corpus.rejected.items() if layer for one in own):
        return corpus
    annotations = (
        (
            doc,
            layer,
            _without_misquoted(work, corpus.documents[doc].text) if layer and work.rejected else work,
        )
        for doc, layer, work in corpus.annotations()
    )
    return rebuild(corpus, corpus.layers, annotations)


def _without_misquoted(work: Annotation, text: str) -> Annotation:
    def tight(span: Span) -> Span:
        return span.joined(text).trimmed(text)

    def piece(role: str, span: Span) -> Piece:
        words = quoted.get(tight(span))
        return Piece(role, span.label, words or span.text_in(text), span.fragments, sound=words is None)

    marks = [one.pieces[0] for one in work.rejected if one.kept]
    quoted = {tight(Span(mark.fragments, mark.label)): mark.words for mark in marks}
    rejected = [one for one in work.rejected if not one.kept]
    rejected += [Rejected.of(span, quoted[tight(span)]) for span in work.spans if tight(span) in quoted]
    links = []
    for link in work.links:
        pieces = tuple(piece(one.role, one.span) for one in link.arguments)
        if all(one.sound for one in pieces):
            links.append(link)
        else:
            rejected.append(Rejected(link.kind, link.label, pieces))
    spans = [span for span in work.spans if tight(span) not in quoted]
    return replace(work, spans=spans, links=links, rejected=rejected)


def scored_rejections(corpus: Corpus) -> Iterator[tuple[int, int, Rejected]]:
    """The systems' rejected predictions that count as false positives, as (doc, layer, prediction).

    Those whose offsets lie in text that gold does not cover are left out.
    """
    for (doc, layer), own in sorted(corpus.rejected.items()):
        read = corpus.coverage.ranges(doc, 0) if layer else ()
        for one in own if read else ():
            starts = [piece.fragments[0][0] for piece in one.pieces if piece.fragments]
            inside = [start for start in starts if 0 <= start < corpus.lengths[doc]]
            if all(any(low <= start < high for low, high in read) for start in inside):
                yield doc, layer, one


def not_placed(corpus: Corpus, rejections: Iterable[tuple[int, int, Rejected]]) -> list[Notice]:
    """A notice for each system that has rejected predictions."""
    words: dict[int, list[str]] = defaultdict(list)
    for _, layer, one in rejections:
        words[layer].append(quote(" ".join(piece.words for piece in one.pieces)))
    return [
        Notice(
            "warning",
            "prediction-not-placed",
            Message(
                "{} has {} with no place in gold's text ({}). These count as false positives.",
                named(corpus.layers[layer].name),
                count(len(quoted), "prediction"),
                listing(quoted, 4),
            ),
        )
        for layer, quoted in sorted(words.items())
    ]
