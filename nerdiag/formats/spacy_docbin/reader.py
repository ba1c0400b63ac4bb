"""Reading a DocBin from its arrays.

No `Doc` is built: spaCy's compiled code trusts the indices in the file, and a damaged one can crash it.
spaCy is needed for its table of strings, in which `ORG` and `PERSON` have fixed numbers.
"""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, compress, pairwise
from typing import Any

import numpy as np

from nerdiag.core.errors import import_extra
from nerdiag.corpus.attributes import KB_ID
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Fragment, Span
from nerdiag.formats.common.categories import CATS, scored_labels
from nerdiag.formats.common.contract import ID_FIELD, Entry, Reading, Record
from nerdiag.formats.common.json_input import Malformed, guarded
from nerdiag.formats.common.limits import FREELY_COMPRESSED_BYTES, MAX_COMPRESSION, MAX_UNZIPPED_BYTES, size
from nerdiag.formats.common.spacy_layers import ENTITIES, has_own_layer, in_group, layers_of
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.token_text import as_segments
from nerdiag.formats.spacy_docbin.layout import (
    ATTRIBUTES,
    BEGIN,
    ENT_IOB,
    ENT_KB_ID,
    ENT_TYPE,
    INSIDE,
    ORTH,
    SENT_START,
    SPAN,
    UNSEEN,
)

_DAMAGED = "This is not a spaCy DocBin, or it is damaged. Save it again with DocBin.to_disk."


@dataclass(frozen=True, slots=True)
class _Doc:
    """`covered` is what the entities cover."""

    document: Document
    groups: dict[str, list[Span]]
    covered: list[Fragment] | None
    labels: dict[str, Any]


def read(reading: Reading) -> list[Record]:
    spacy = import_extra("spacy", extra="spacy", purpose="Reading a .spacy file")
    msgpack = import_extra("srsly.msgpack", extra="spacy", purpose="Reading a .spacy file")
    # A hook for pairs turns off the decoders for arrays and other objects.
    unpack = partial(msgpack.unpackb, raw=False, use_list=False, object_pairs_hook=dict)
    try:
        content = unpack(_inflated(reading))
        strings = spacy.strings.StringStore(content["strings"])
        parts = list(_parts(content))
    except (
        zlib.error,
        ValueError,
        TypeError,
        KeyError,
        IndexError,
        ZeroDivisionError,
        AttributeError,
    ) as error:
        raise reading.error("bad-docbin", _DAMAGED) from error

    @cache
    def string(code: int) -> str:
        if code not in strings:
            raise Malformed("a word or label is missing from the file's table of strings.")
        return str(strings[code])

    docs = []
    for columns, spaces, groups, user_data, cats in parts:
        with guarded(reading, None):
            docs.append(
                _doc(columns, spaces, _groups(groups, unpack), user_data and unpack(user_data), cats, string)
            )
    layers = layers_of(reading, {key for doc in docs for key in doc.groups})
    return [Record(doc.document, list(_entries(reading, doc, layers))) for doc in docs]


def _inflated(reading: Reading) -> bytes:
    data = reading.source.data
    # Its arrays are mostly zeros, so a DocBin may shrink further than a zip of text.
    limit = min(MAX_UNZIPPED_BYTES, max(4 * FREELY_COMPRESSED_BYTES, len(data) * MAX_COMPRESSION))
    stream = zlib.decompressobj()
    content = stream.decompress(data, limit)
    if stream.unconsumed_tail:
        raise reading.error(
            "too-large", f"It unpacks to more than {size(limit)}. Split it into several files."
        )
    if not stream.eof:
        raise reading.error("bad-docbin", _DAMAGED)
    return content


def _parts(content: dict[str, Any]) -> Iterator[tuple[dict[int, list[int]], bytes, Any, Any, Any]]:
    attributes = content["attrs"]
    tokens = np.frombuffer(content["tokens"], dtype="<u8").reshape(-1, len(attributes))
    lengths = np.frombuffer(content["lengths"], dtype="<i4").tolist()
    if min(lengths, default=0) < 0 or not sum(lengths) == len(tokens) == len(content["spaces"]):
        raise ValueError("the arrays differ in length")
    wanted = {key: attributes.index(key) for key in ATTRIBUTES if key in attributes}
    nothing = [None] * len(lengths)
    groups, user_data = content.get("span_groups") or nothing, content.get("user_data") or nothing
    cats = content.get(CATS) or nothing
    for index, (first, stop) in enumerate(pairwise([0, *accumulate(lengths)])):
        columns = {key: tokens[first:stop, column].tolist() for key, column in wanted.items()}
        yield columns, content["spaces"][first:stop], groups[index], user_data[index], cats[index]


def _groups(packed: bytes | None, unpack: Callable[[bytes], Any]) -> dict[str, list[tuple[int, ...]]]:
    """Older files list the groups; newer ones map each to the keys that it goes by."""
    blobs = unpack(packed) if packed else ()
    groups = {}
    for blob in blobs:
        group = unpack(blob)
        if any(len(span) != SPAN.size for span in group["spans"]):
            raise Malformed("one of its span groups is damaged.")
        for key in blobs[blob] if isinstance(blobs, dict) else [group["name"]]:
            groups[str(key)] = [SPAN.unpack(span) for span in group["spans"]]
    return groups


def _doc(
    columns: dict[int, list[int]],
    spaces: bytes,
    packed_groups: dict[str, list[tuple[int, ...]]],
    user_data: Any,
    cats: Any,
    string: Callable[[int], str],
) -> _Doc:
    words = [string(code) for code in columns[ORTH]]
    text = "".join(word + " " * bool(space) for word, space in zip(words, spaces, strict=True))
    starts = accumulate(
        (len(word) + bool(space) for word, space in zip(words, spaces, strict=True)), initial=0
    )
    tokens = [(start, start + len(word)) for word, start in zip(words, starts, strict=False)]

    def span(first: int, stop: int, label: int, link: int) -> Span:
        if not 0 <= first < stop <= len(tokens) or tokens[first][0] == tokens[stop - 1][1]:
            raise Malformed("one of its spans is empty or outside its tokens.")
        attributes = {KB_ID: string(link)} if link else None
        return Span.at(tokens[first][0], tokens[stop - 1][1], string(label) or UNTYPED, attributes=attributes)

    groups = {
        key: [span(first, stop, label, link) for _, link, label, first, stop, _, _ in spans]
        for key, spans in packed_groups.items()
    }
    places = columns.get(ENT_IOB, [])
    if any(places):
        types, links = (columns.get(key, [0] * len(words)) for key in (ENT_TYPE, ENT_KB_ID))
        groups[ENTITIES] = [
            span(first, stop, types[first], links[first]) for first, stop in _entities(places, types)
        ]
    unseen = any(place == UNSEEN and word.strip() for place, word in zip(places, words, strict=False))
    covered = list(compress(tokens, places)) if unseen else None
    labels = scored_labels(cats, is_ours=isinstance(user_data, dict) and ID_FIELD in user_data)
    return _Doc(_document(text, tokens, columns.get(SENT_START, []), user_data), groups, covered, labels)


def _document(text: str, tokens: list[Fragment], opens_sentence: list[int], user_data: Any) -> Document:
    starts = [index for index, flag in enumerate(opens_sentence) if flag == 1 and index]
    bounds = pairwise([0, *starts, len(tokens)])
    sentences = as_segments(text, [(tokens[a][0], tokens[b - 1][1]) for a, b in bounds]) if starts else None
    data = user_data if isinstance(user_data, dict) else {}
    meta = {key: value for key, value in data.items() if type(key) is str and type(value) in (str, int)}
    name = str(meta.pop(ID_FIELD, None) or meta.pop("id", ""))
    return Document(name, text, as_segments(text, tokens), sentences, meta)


def _entities(places: list[int], types: list[int]) -> list[tuple[int, int]]:
    found: list[tuple[int, int]] = []
    for index, (place, label) in enumerate(zip(places, types, strict=True)):
        if place == INSIDE and found and found[-1][1] == index and types[index - 1] == label:
            found[-1] = (found[-1][0], index + 1)
        elif place in (BEGIN, INSIDE) and label:
            found.append((index, index + 1))
    return found


def _entries(reading: Reading, doc: _Doc, layers: dict[str, str | None]) -> Iterator[Entry]:
    own = [None] if doc.labels and has_own_layer(layers) else []
    for layer in dict.fromkeys([*(layers[key] for key in sorted(doc.groups) if key in layers), *own]):
        keys = [key for key in doc.groups if key in layers and layers[key] == layer]
        given = [in_group(reading, key, span) for key in keys for span in doc.groups[key]]
        linked = {span: span for span in given if span.attributes}
        spans = [linked.get(span, span) for span in dict.fromkeys(given)]
        labels = doc.labels if layer is None else None
        covered = doc.covered if ENTITIES in keys else None
        extents = [(span.start, span.end) for span in spans]
        yield Entry(
            Annotation(spans, covered=covered and [*covered, *extents], document_labels=labels or None), layer
        )
