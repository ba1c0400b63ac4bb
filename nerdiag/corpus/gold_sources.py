"""Where a tool's gold came from: from nerdiag, or from an annotator, who is then not scored against it."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from nerdiag.corpus.corpus import Corpus, Key
from nerdiag.corpus.edits import rebuild
from nerdiag.corpus.packed_meta import PackedMeta
from nerdiag.corpus.span import Span

OWN_GOLD = "written_by_nerdiag"
"""In an annotation's metadata: set on gold that nerdiag wrote or pushed, and that has come back."""
GOLD_EDITED = "gold-edited"
"""The code of the notice that someone has changed such gold in the tool."""
STARRED = "starred"
"""Where gold is an annotator's own annotation, the metadata of both has the same value here."""


def fingerprint(spans: Iterable[Span]) -> str:
    """By which gold is told from people's work on the same document. No tool takes it for a number."""
    given = sorted({(span.start, span.end, span.label) for span in spans})
    return f"spans-{hashlib.sha256(ascii(given).encode()).hexdigest()[:12]}"


def is_own_gold(corpus: Corpus, gold: str) -> bool:
    """Whether any of a layer is nerdiag's."""
    return any(meta.get(OWN_GOLD) for _, meta in _metadata(corpus, gold))


def starred(corpus: Corpus, gold: str) -> set[Key]:
    """The other layers' annotations that this one has for its own."""
    own = corpus.layer_index(gold)
    return {
        (doc, layer)
        for doc, meta in _metadata(corpus, gold)
        if STARRED in meta
        for layer in corpus.coverage.layers_in(doc)
        if layer != own and corpus.annotation_meta.get((doc, layer), {}).get(STARRED) == meta[STARRED]
    }


def without(corpus: Corpus, keys: set[Key]) -> Corpus:
    """As if those layers had not seen those documents."""
    if not keys:
        return corpus
    return rebuild(corpus, corpus.layers, (one for one in corpus.annotations() if one[:2] not in keys))


def _metadata(corpus: Corpus, name: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    """Any other kind of mapping holds only a column file's tags, and is slow to spell out."""
    given, own = corpus.annotation_meta, corpus.layer_index(name)
    for doc, layer in given if isinstance(given, dict | PackedMeta) else ():
        if layer == own:
            yield doc, given[doc, layer]
