"""Which text of the old version is which text of the new one."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from rapidfuzz import fuzz, process

from nerdiag.analyses.diff.tiling import tiled
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, ids_of, texts_of
from nerdiag.corpus.span import Annotation, Span
from nerdiag.loading.alignment.letter_alignment import Stretch, align, matched
from nerdiag.loading.alignment.letters import Letters, TextKeys
from nerdiag.loading.alignment.span_transfer import SpanTransfer
from nerdiag.loading.documents.matcher import DocumentMatcher
from nerdiag.loading.documents.pool import IncomingRecord, text_ids

# Ids say nothing, as with row numbers, once this share of the texts stands under another id.
_RENAMED = 0.02
# Two leftover texts this alike, in percent, are one document that was corrected.
_SAME_TEXT = 85
# The start of a text is enough to propose it, and comparing takes quadratic time.
_LETTERS_COMPARED = 400
_MOST_COMPARISONS = 25_000_000
# Between aligned text, a word this short and this alike was corrected rather than replaced.
_WORD_LETTERS, _SAME_WORD = 20, 50
# Short pieces fit by chance, so tiles must cover this share of the smaller version and gain this.
_TILED, _TILING_GAIN = 0.8, 0.02
_DIGITS = re.compile(r"\d")

Landing = tuple[int, Span]
Signature = Callable[[int], Hashable]
"""What a document's layers say, in a form that is equal in both versions if they say the same."""


class Direction:
    """The way from one version's documents to the other's.

    `twins` are documents that are wholly each other, and `stretches` align those whose texts differ.
    """

    def __init__(
        self, source: Corpus, target: Corpus, twins: dict[int, int], stretches: dict[int, list[Stretch]]
    ) -> None:
        self.source, self.target, self.twins, self.stretches = source, target, twins, stretches
        self._letters = cache(lambda doc: Letters(target.documents[doc].text))
        self._transfers: dict[int, SpanTransfer] = {}

    def partners(self, doc: int) -> list[int]:
        """The other version's documents that hold any of this one's text."""
        if doc in self.twins:
            return [self.twins[doc]]
        return list(dict.fromkeys(stretch.doc for stretch in self.stretches.get(doc, ())))

    def place(self, doc: int, span: Span) -> Landing | None:
        """Where a span stands in the other version, or None if its words are not there."""
        if doc not in self.stretches:
            return (self.twins[doc], span) if doc in self.twins else None
        if doc not in self._transfers:
            own = Letters(self.source.documents[doc].text)
            self._transfers[doc] = SpanTransfer(own, self.stretches[doc], self._letters)
        return self._transfers[doc].place(span)

    def reversed(self) -> "Direction":
        emptied: dict[int, list[Stretch]] = {self.twins[d]: [] for d in self.stretches if d in self.twins}
        twins = {other: doc for doc, other in self.twins.items()}
        return Direction(self.target, self.source, twins, emptied | _inverted(self.stretches))


def _inverted(stretches: dict[int, list[Stretch]]) -> dict[int, list[Stretch]]:
    found = defaultdict(list)
    for doc, own in stretches.items():
        for start, stop, first, last, exact, other in own:
            found[other].append(Stretch(first, last, start, stop, exact, doc))
    return {doc: sorted(own) for doc, own in found.items()}


@dataclass(frozen=True)
class _Version:
    """`ids` are blank where they cannot identify a document."""

    corpus: Corpus
    texts: Sequence[str]
    keys: list[str]
    ids: list[str]
    signature: Signature

    def records(self, name: str) -> dict[int, IncomingRecord]:
        # The matcher only asks whether two records come from one file.
        file: Any = object()
        return {
            doc: IncomingRecord(file, Document(id, text), None, doc, id, None, {name: Annotation()})
            for doc, (id, text) in enumerate(zip(self.ids, self.texts, strict=True))
            if not self.corpus.textless[doc]
        }


def match_versions(
    old: Corpus, new: Corpus, signatures: tuple[Signature, Signature], *, trust_ids: bool = False
) -> Direction:
    """The way from old to new, by the loader's rules. Documents without text are known by their ids."""
    keys = TextKeys()
    before, after = (
        _Version(one, texts := texts_of(one.documents), [keys[text] for text in texts], [], signature)
        for one, signature in zip((old, new), signatures, strict=True)
    )
    before, after = (
        replace(one, ids=_telling_ids(one, other, trust_ids))
        for one, other in ((before, after), (after, before))
    )
    twins, stretches = _by_the_loader(before, after, keys, trust_ids)
    if stretches and (tiles := _by_tiling(before, after, twins, stretches)):
        twins, stretches = _apart({}, tiles)
    if before.keys != after.keys:
        _pair_copies(before, after, twins)
    twins |= _by_likeness(before, after, twins, stretches)
    for doc, other in twins.items():
        if before.texts[doc] != after.texts[other] and not (old.textless[doc] or new.textless[other]):
            found = align(Letters(before.texts[doc]), Letters(after.texts[other]))
            stretches[doc] = [stretch._replace(doc=other) for stretch in found]
    letters = cache(lambda doc: Letters(after.texts[doc]).key)
    for doc, own in stretches.items():
        stretches[doc] = sorted([*own, *_corrected_words(Letters(before.texts[doc]).key, own, letters)])
    return Direction(old, new, twins, stretches)


def _telling_ids(own: _Version, other: _Version, trust_ids: bool) -> list[str]:
    """An id that was made from the text tells nothing more, unless the other version kept it for an edit."""
    ids, theirs = ids_of(own.corpus.documents), ids_of(other.corpus.documents)
    if trust_ids:
        return list(ids)
    copies = Counter(own.keys) + Counter(other.keys)
    id_of = {key: id for key, id in zip(other.keys, theirs, strict=True) if copies[key] == 2}
    renamed = [id_of[key] != id for key, id in zip(own.keys, ids, strict=True) if key in id_of]
    if sum(renamed) > _RENAMED * len(renamed):
        return [""] * len(ids)
    key_of = dict(zip(theirs, other.keys, strict=True))
    return [
        "" if id.rpartition("-")[0] == made.rpartition("-")[0] and key_of.get(id, key) == key else id
        for id, made, key in zip(ids, text_ids(own.keys), own.keys, strict=True)
    ]


def _by_the_loader(
    old: _Version, new: _Version, keys: TextKeys, trust_ids: bool
) -> tuple[dict[int, int], dict[int, list[Stretch]]]:
    """The twins, and the stretches of the documents that were cut differently."""
    ours, theirs, twins = old.records("old"), new.records("new"), {}
    if old.corpus.lacks_text or new.corpus.lacks_text:
        for id, doc in old.corpus.document_index.items():
            other = new.corpus.document_index.get(id)
            if other is not None and (old.corpus.textless[doc] or new.corpus.textless[other]):
                twins[doc] = other
                ours.pop(doc, None)
                theirs.pop(other, None)
    if not (ours and theirs):
        return twins, {}
    matcher = DocumentMatcher(keys, trust_ids=trust_ids)
    matcher.add(list(theirs.values()))
    matcher.add(list(ours.values()))
    # The pool goes on with what only the old version has.
    position, found = list(theirs), {}
    for doc, item in ours.items():
        own = [part._replace(doc=position[part.doc]) for part in item.stretches if part.doc < len(position)]
        if own:
            found[doc] = own
        elif 0 <= item.doc < len(position):
            twins[doc] = position[item.doc]
    return _apart(twins, found)


def _apart(
    twins: dict[int, int], found: dict[int, list[Stretch]]
) -> tuple[dict[int, int], dict[int, list[Stretch]]]:
    """Documents that are aligned only with each other join the twins."""
    homes = {doc: {part.doc for part in own} for doc, own in found.items()}
    guests = Counter(home for own in homes.values() for home in own)
    for doc, (home, *more) in homes.items():
        if not more and guests[home] == 1:
            twins[doc] = home
            del found[doc]
    return twins, found


def _by_tiling(
    old: _Version, new: _Version, twins: dict[int, int], stretches: dict[int, list[Stretch]]
) -> dict[int, list[Stretch]]:
    """The loader follows passages, and so loses shuffled sentences. Empty unless this does clearly better."""
    size = min(sum(map(len, old.keys)), sum(map(len, new.keys)))
    aligned = sum(len(old.keys[doc]) for doc in twins) + sum(map(matched, stretches.values()))
    needed = max(_TILED * size, aligned + _TILING_GAIN * size)
    if needed > size or old.corpus.lacks_text or new.corpus.lacks_text:
        return {}
    is_split = len(old.texts) < len(new.texts)
    tiles = tiled(old.texts, new.texts) if is_split else _inverted(tiled(new.texts, old.texts))
    return tiles if sum(map(matched, tiles.values())) >= needed else {}


def _pair_copies(old: _Version, new: _Version, twins: dict[int, int]) -> None:
    """Copies of one text pair up by what they say, so that a new order alone changes nothing."""
    copies: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, version in enumerate((old, new)):
        for doc, key in enumerate(version.keys):
            copies[key][side].append(doc)
    origin = {other: doc for doc, other in twins.items()}

    def is_open(doc: int | None, other: int | None) -> bool:
        if doc is None or other is None:
            return True
        is_named = old.ids[doc] and old.ids[doc] == new.ids[other]
        return not (is_named or old.corpus.textless[doc]) and old.keys[doc] == new.keys[other]

    for ours, theirs in copies.values():
        if len(ours) + len(theirs) < 3:
            continue
        ours = [doc for doc in ours if is_open(doc, twins.get(doc))]
        theirs = [other for other in theirs if is_open(origin.get(other), other)]
        proposed = {doc: twins.pop(doc) for doc in ours if doc in twins}
        if proposed:
            twins |= _alike_first(old, new, ours, theirs, proposed)


def _alike_first(
    old: _Version, new: _Version, ours: list[int], theirs: list[int], proposed: dict[int, int]
) -> dict[int, int]:
    """Pairs with the same split and spans, then the same split, then the same spans, then any."""
    before, after = (
        {doc: (version.corpus.documents[doc].meta.get("split"), version.signature(doc)) for doc in docs}
        for version, docs in ((old, ours), (new, theirs))
    )
    pairs = {}
    for part in (slice(2), slice(1), slice(1, 2), slice(0)):
        for doc, other in proposed.items():
            if doc in before and other in after and before[doc][part] == after[other][part]:
                pairs[doc] = other
                del before[doc], after[other]
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for other, said in after.items():
            waiting[said[part]].append(other)
        for doc, said in list(before.items()):
            if alike := waiting[said[part]]:
                pairs[doc] = alike.popleft()
                del before[doc], after[pairs[doc]]
    return pairs


def _by_likeness(
    old: _Version, new: _Version, twins: dict[int, int], stretches: dict[int, list[Stretch]]
) -> dict[int, int]:
    """Leftover texts that are nearest to each other. They are too short for the loader's passages."""
    taken = {*twins.values(), *(part.doc for own in stretches.values() for part in own)}
    ours, theirs = (
        [doc for doc in np.flatnonzero(~version.corpus.textless).tolist() if doc not in placed]
        for version, placed in ((old, twins.keys() | stretches.keys()), (new, taken))
    )
    if not 0 < len(ours) * len(theirs) <= _MOST_COMPARISONS:
        return {}
    openings = [[v.keys[doc][:_LETTERS_COMPARED] for doc in docs] for v, docs in ((old, ours), (new, theirs))]
    alike = process.cdist(*openings, scorer=fuzz.ratio, score_cutoff=_SAME_TEXT, dtype=np.uint8)
    pairs, nearest = {}, alike.argmax(axis=0)
    for row, column in enumerate(alike.argmax(axis=1).tolist()):
        doc, other = ours[row], theirs[column]
        if alike[row, column] and nearest[column] == row and not (old.ids[doc] and new.ids[other]):
            a, b = Letters(old.texts[doc]), Letters(new.texts[other])
            if len(a) <= _LETTERS_COMPARED:
                # Lines of one table, or datelines, differ in their numbers.
                if _DIGITS.findall(a.key) == _DIGITS.findall(b.key):
                    pairs[doc] = other
            elif 100 * matched(align(a, b)) >= _SAME_TEXT * max(len(a), len(b)):
                pairs[doc] = other
    return pairs


def _corrected_words(ours: str, found: list[Stretch], letters: Callable[[int], str]) -> Iterator[Stretch]:
    """The loader leaves “Jon” and “Jan” apart, which is too careful where all around them agrees."""
    if not found:
        return
    size = len(letters(found[-1].doc))
    head = Stretch(0, 0, 0, 0, doc=found[0].doc)
    tail = Stretch(len(ours), len(ours), size, size, doc=found[-1].doc)
    for left, right in pairwise([head, *found, tail]):
        sizes = right.start - left.stop, right.first - left.last
        if left.doc == right.doc and min(sizes) > 0 and max(sizes) <= _WORD_LETTERS:
            words = ours[left.stop : right.start], letters(left.doc)[left.last : right.first]
            if fuzz.ratio(*words) >= _SAME_WORD:
                yield Stretch(left.stop, right.start, left.last, right.first, False, left.doc)
