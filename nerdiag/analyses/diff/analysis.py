"""Comparing two versions of a dataset, layer by layer."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from nerdiag.analyses.diff.change import KINDS, NOWHERE, Change
from nerdiag.analyses.diff.documents import match_versions
from nerdiag.analyses.diff.patterns import find_patterns
from nerdiag.analyses.diff.result import Diff, LayerPair
from nerdiag.analyses.diff.spans import LayerComparison, annotations_of
from nerdiag.analyses.diff.texts import document_changes
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.core.wording import listing, name_listing
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.edits import for_comparison
from nerdiag.corpus.span import Annotation
from nerdiag.loading.alignment.letters import non_space


def diff_versions(
    old: Corpus,
    new: Corpus,
    *,
    layers: Sequence[str] = (),
    trim: bool = True,
    trust_ids: bool = False,
    progress: Progress = silent,
) -> Diff:
    """What changed from `old` to `new`, in all layers or in the named ones."""
    progress("Matching documents", 0)
    old, new = for_comparison(old, trim), for_comparison(new, trim)
    names = pair_layers(old, new, layers)
    before, after = [annotations_of(old, a) for a, _ in names], [annotations_of(new, b) for _, b in names]
    signatures = partial(_signature, old, before), partial(_signature, new, after)
    forward = match_versions(old, new, signatures, trust_ids=trust_ids)
    back = forward.reversed()
    declared = (*old.attributes, *new.attributes)
    skipped = {one.key for one in declared} - {one.key for one in declared if one.kind != "bookkeeping"}
    schema = replace(new.schema, span_layers={**old.schema.span_layers, **new.schema.span_layers})
    changes, pairs = list(document_changes(forward, back)), []
    for n in tracked(range(len(names)), portion(progress, 0.5, 0.9), "Comparing spans"):
        was, now = names[n]
        found = LayerComparison(now or was or "", before[n], after[n], forward, back, schema, skipped)
        found.run()
        changes += found.changes
        apart = (
            sum(len(work.spans) for doc, work in own.items() if not way.partners(doc))
            for own, way in ((after[n], back), (before[n], forward))
        )
        pairs.append(LayerPair(found.name, was, now, found.unchanged, found.unchanged_links, *apart))
    changes.sort(key=_position)
    recut = len(back.stretches.keys() - back.twins.keys())
    notices = dict.fromkeys((*old.notices, *new.notices, *_notices(pairs, bool(forward.twins or recut))))
    return Diff(old, new, pairs, changes, find_patterns(changes, old, new), recut, tuple(notices))


def pair_layers(old: Corpus, new: Corpus, wanted: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """By name. A version's only layer goes with the other's only layer or gold, whatever they are called."""
    everyone = list(dict.fromkeys(new.names() + old.names()))
    if unknown := [name for name in wanted if name not in everyone]:
        message = f"Neither version has a layer named '{unknown[0]}'. Choose from: {listing(everyone, 12)}."
        raise InputError(message, code="unknown-layer")
    ours, theirs = ([name for name in one.names() if name in wanted] or one.names() for one in (old, new))
    if set(ours).isdisjoint(theirs):
        ours, theirs = (
            [name for name in names if name in one.names("gold")] or names
            for names, one in ((ours, old), (theirs, new))
        )
        if len(ours) == len(theirs) == 1:
            return [(ours[0], theirs[0])]
        raise InputError(
            f"The versions have no layer of the same name: the old one has {listing(old.names())}, and the "
            f"new one {listing(new.names())}. Choose one of each with --layer A,B, or pair them with "
            "--rename OLD=NEW.",
            code="no-shared-layers",
        )
    return [(name if name in ours else None, name if name in theirs else None) for name in wanted or everyone]


def _signature(corpus: Corpus, layers: Sequence[Mapping[int, Annotation]], doc: int) -> Hashable:
    text = corpus.documents[doc].text

    def values(said: Mapping[str, object] | None) -> Hashable:
        return frozenset((name, compared(value)) for name, value in (said or {}).items())

    def spans(work: Annotation) -> Hashable:
        return frozenset(
            (len(non_space(text[: x.start])), non_space(x.text_in(text)), x.label, values(x.attributes))
            for x in work.spans
        )

    return tuple(
        work and (spans(work), values(work.document_labels), frozenset(link.label for link in work.links))
        for work in (layer.get(doc) for layer in layers)
    )


def _position(change: Change) -> tuple[int, ...]:
    """In the new version's order, and then the removed documents."""
    span = change.new or change.moved or change.old
    doc = (1, change.old_doc) if change.new_doc == NOWHERE else (0, change.new_doc)
    return *doc, span.start if span else -1, KINDS.index(change.kind)


def _notices(pairs: Sequence[LayerPair], related: bool) -> Iterable[Notice]:
    lone = {"old": [p.name for p in pairs if p.new is None], "new": [p.name for p in pairs if p.old is None]}
    for version, names in lone.items():
        if names:
            message = Message(
                "Only the {} version has {}, whose spans are not compared. If a layer got another name, use "
                "--rename OLD=NEW.",
                version,
                name_listing(names),
            )
            yield Notice("warning", "layer-in-one-version", message)
    if not related:
        yield Notice("warning", "no-shared-documents", Message("The versions have no text in common."))
