"""Random edits to a corpus, and ways to compare a copy with the files that it was made from."""

import io
import re
import zipfile
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from nerdiag.corpus.attributes import compared
from nerdiag.corpus.edits import rebuild
from nerdiag.corpus.span import Link, Span
from nerdiag.formats.common.compression import unpacked

EDITS = ("relabel", "resize", "add", "remove", "attribute", "link")


def files_in(path):
    """Each file's bytes, by its path from a folder, or by a lone file's name."""
    path = Path(path)
    found = [path] if path.is_file() else [one for one in path.rglob("*") if one.is_file()]
    top = path.parent if path.is_file() else path
    return {
        one.relative_to(top).as_posix(): one.read_bytes() for one in sorted(found) if one.suffix != ".nerdiag"
    }


def unpacked_files(files):
    """With each archive's members in its place."""
    found = {}
    for name, stored in files.items():
        data = unpacked(stored, name)
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                found |= unpacked_files({f"{name}/{one}": archive.read(one) for one in archive.namelist()})
        else:
            found[name] = data
    return found


def other_differences(before, after, old, new):
    """The files in which more differs than that `old` has become `new`, a word that they did not have."""
    before, after = unpacked_files(before), unpacked_files(after)
    spellings = [(new.encode(codec), old.encode(codec)) for codec in ("utf-8", "utf-16-le", "utf-16-be")]
    spellings.append((new.encode(), old.encode("unicode_escape").replace(b"\\x", b"\\u00")))
    # In JSON, a label may have been a number, or the steps of a path.
    spellings.append((f'"{new}"'.encode(), old.encode()))
    if "/" in old:
        path = re.compile(rb'",\s*"'.join(re.escape(step.encode()) for step in old.split("/")))
        before = {name: path.sub(lambda _: old.encode(), data) for name, data in before.items()}
    return [
        name
        for name in sorted({*before, *after})
        if not any(after.get(name, b"").replace(*pair) == before.get(name) for pair in spellings)
    ]


def said(corpus, attributes=()):
    """All that each layer says, with the values of these attributes. Ids and order play no part."""
    names = {one.key for one in attributes if one.kind != "bookkeeping"}

    def of(target, given):
        return {(k, compared(v)) for k, v in (given or {}).items() if (target, k) in names and compared(v)}

    facts = set()
    for doc, layer, work in corpus.annotations():
        document = corpus.documents[doc]
        where = (
            corpus.layers[layer].name.removesuffix(" (copy)"),
            document.id if corpus.textless[doc] else document.text,
        )
        facts |= {(*where, span.fragments, span.label) for span in work.spans}
        facts |= {(*where, span.fragments, one) for span in work.spans for one in of("span", span.attributes)}
        facts |= {(*where, link.in_order()) for link in work.links}
        facts |= {(*where, one) for one in of("document", work.document_labels)}
    return facts


def edited(corpus, rng, times, kinds=EDITS):
    """With up to `times` edits. Spans stay on whole words, and overlap nothing that they did not."""
    works = {(doc, layer): work for doc, layer, work in corpus.annotations()}
    keys = [key for key in works if corpus.layers[key[1]].role != "excluded"]
    marked = [key for key in keys if works[key].spans] or keys
    for _ in range(times if keys else 0):
        key = rng.choice(rng.choice([keys, marked, marked]))
        works[key] = _edited(corpus, corpus.documents[key[0]], works[key], rng.choice(kinds), rng)
    return rebuild(corpus, corpus.layers, [(*key, work) for key, work in works.items()])


def _edited(corpus, document, work, kind, rng):
    spans, links = list(work.spans), list(work.links)
    old = rng.choice(spans) if spans and kind != "add" else None
    labels = [one for one in corpus.labels if not old or corpus.schema.compares(one, old.label)] or ["PER"]
    if kind == "link":
        pairs = [link for own in corpus.links.values() for link in own if link.is_pair]
        if links and rng.random() < 0.5:
            links.remove(rng.choice(links))
        elif pairs and len(spans) > 1:
            model = rng.choice(pairs)
            new = Link.relation(model.label, *rng.sample(spans, 2), attributes=model.attributes)
            links += [new] * all(
                {a.span for a in one.arguments} != {a.span for a in new.arguments} for one in links
            )
        return replace(work, links=links)
    if kind in ("add", "resize"):
        words = _free_words(document, work, [span for span in spans if span is not old])
        words = [one for one in words if not old or (old.start - 2 <= one[1] and one[0] <= old.end + 2)]
        if not words:
            return work
        new = (
            replace(old, fragments=(rng.choice(words),))
            if old
            else Span.at(*rng.choice(words), rng.choice(labels))
        )
    elif old is None:
        return work
    elif kind == "attribute":
        asked = [one for one in corpus.attributes if one.target == "span" and one.kind == "single"]
        given = [
            (one.name, span.attributes[one.name])
            for span in corpus.spans.details
            for one in asked
            if one.applies_to(old.label) and one.name in (span.attributes or ())
        ]
        new = replace(
            old, attributes={**(old.attributes or {}), **dict(rng.sample(given, bool(given)))} or None
        )
    else:
        new = replace(old, label=rng.choice(labels)) if kind == "relabel" else None
    if new != old and new in spans:
        return work
    moved = (link.map_spans(lambda span: new if span == old else span) for link in links)
    spans = [span for span in spans if span is not old] + [new] * bool(new)
    return replace(work, spans=spans, links=list(filter(None, moved)))


def _free_words(document, work, spans):
    """Words and pairs of words that the layer covers and has not marked."""
    text = document.text
    given = document.tokens
    words = (
        [m.span() for m in re.finditer(r"\w+", text)] if given is None else list(map(tuple, given.tolist()))
    )
    words += [(a[0], b[1]) for a, b in pairwise(words) if text[a[1] : b[0]] == " "]
    starts = [] if document.sentences is None else document.sentences[:, 0].tolist()
    return [
        (start, end)
        for start, end in words
        if text[start:end].strip() == text[start:end] != ""
        and any(low <= start and end <= high for low, high in work.covered or [(0, len(text))])
        and not any(span.start < end and start < span.end for span in spans)
        and not any(start < edge < end for edge in starts)
    ]
