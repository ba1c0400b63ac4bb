"""One layer as a DocBin that `spacy train` takes, for the entity recogniser or the span categoriser.

The arrays are filled directly, since `DocBin.add` looks up nine strings for every token.
"""

import zlib
from collections.abc import Callable

import numpy as np

from nerdiag.core.errors import import_extra
from nerdiag.core.plain import plain
from nerdiag.corpus.corpus import Corpus
from nerdiag.formats.common.contract import ID_FIELD, Output
from nerdiag.formats.common.losses import list_losses
from nerdiag.formats.common.spacy_layers import DEFAULT_GROUP
from nerdiag.formats.common.spacy_tokens import SpacyDoc, spacy_docs
from nerdiag.formats.options import WriteOptions
from nerdiag.formats.spacy_docbin.layout import ATTRIBUTES, BEGIN, INSIDE, OUTSIDE, SPAN, UNSEEN

# spaCy's -1, in an unsigned column.
_WITHIN_SENTENCE = 2**64 - 1
_COMPRESSION = 3


class _Codes(dict[str, int]):
    """The strings in use, with spaCy's code for each."""

    def __init__(self, code_of: Callable[[str], int]) -> None:
        self._code_of = code_of

    def __missing__(self, string: str) -> int:
        return self.setdefault(string, self._code_of(string))


def write(corpus: Corpus, options: WriteOptions) -> Output:
    spacy = import_extra("spacy", extra="spacy", purpose="Writing a .spacy file")
    msgpack = import_extra("srsly.msgpack", extra="spacy", purpose="Writing a .spacy file")
    docs, changes = spacy_docs(corpus, options)
    strings, pack = _Codes(spacy.strings.StringStore().add), msgpack.Packer(use_bin_type=True).pack
    code = strings.__getitem__
    groups = (pack({"name": DEFAULT_GROUP, "attrs": {}, "spans": _spans(doc, code)}) for doc in docs)
    content = {
        "version": "0.1",
        "attrs": ATTRIBUTES,
        "tokens": b"".join(_tokens(doc, code) for doc in docs),
        "spaces": b"".join(map(_spaces, docs)),
        "lengths": np.array([len(doc.tokens) for doc in docs], dtype="<i4").tobytes(),
        "cats": [doc.cats for doc in docs],
        "flags": [{"has_unknown_spaces": False}] * len(docs),
        "span_groups": [pack({group: [DEFAULT_GROUP]}) for group in groups],
        "user_data": [pack({**plain(doc.document.meta), ID_FIELD: doc.document.id}) for doc in docs],
        "strings": sorted(strings),
    }
    losses = list_losses(corpus, "spaCy", holds=("coverage", "metadata", "attributes", "document-labels"))
    return Output({"": zlib.compress(pack(content), _COMPRESSION)}, losses + changes)


def _tokens(doc: SpacyDoc, code: Callable[[str], int]) -> bytes:
    text, rows = doc.document.text, np.zeros((len(doc.tokens), len(ATTRIBUTES)), dtype="<u8")
    word, place, label, opens_sentence, kb_id = rows.T
    word[:] = np.array([code(text[start:end]) for start, end in doc.tokens], dtype=np.uint64)
    place[:], opens_sentence[:] = OUTSIDE, _WITHIN_SENTENCE
    place[doc.unread], opens_sentence[doc.sentence_starts] = UNSEEN, 1
    for span in doc.entities:
        first, stop, name = span
        place[first:stop], label[first:stop] = INSIDE, code(name)
        place[first] = BEGIN
        if span in doc.kb_ids:
            kb_id[first:stop] = code(doc.kb_ids[span])
    return rows.tobytes()


def _spaces(doc: SpacyDoc) -> bytes:
    following = [start for start, _ in doc.tokens[1:]] + [len(doc.document.text)]
    return bytes([end < after for (_, end), after in zip(doc.tokens, following, strict=False)])


def _spans(doc: SpacyDoc, code: Callable[[str], int]) -> list[bytes]:
    packed = []
    for span in doc.spans:
        first, stop, label = span
        edges = doc.tokens[first][0], doc.tokens[stop - 1][1]
        packed.append(SPAN.pack(0, code(doc.kb_ids.get(span, "")), code(label), first, stop, *edges))
    return packed
