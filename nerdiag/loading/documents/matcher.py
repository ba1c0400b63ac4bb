"""Which records are the same document: by id where the texts agree or nearly so, else by text.

One source's records are never merged by text, and splits stay apart. A text that recurs under another
document's name is a document of its own.
"""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import TypeVar

from rapidfuzz.distance import Levenshtein

from nerdiag.loading.alignment.document_breaks import recut
from nerdiag.loading.alignment.letter_alignment import Stretch, align, matched
from nerdiag.loading.alignment.letters import Letters, TextKeys
from nerdiag.loading.alignment.passages import LONG_TEXT, MOSTLY, PassageIndex
from nerdiag.loading.documents.pool import IncomingRecord, Pool

# The share of letters that two texts must have in common, by how much else says that they are one.
_WITH_SAME_ID = 0.6
_IN_SAME_PLACE = 0.7
_ALONE = 0.85
# Similar texts under different ids are one document only if they are at least this long.
_LETTERS_DESPITE_IDS = 150
# How many documents with a record's id are compared with it.
_MAX_NAMESAKES = 20
# This many records show whether a source's ids can be trusted.
_SAMPLED_IDS = 40
# If less than the share below of a record is placed, each unplaced part this long becomes a document.
_OWN_DOCUMENT_LETTERS = 200
_MOSTLY_PLACED = 0.75
# A corpus is searched whole while it is within this many times the size of what is looked for.
_SEARCH_RATIO = 10
# Short documents have no fingerprints, so this many on either side of a hit are searched too.
_NEIGHBOURS = 5
# For long records, whose fingerprints are reliable, the most letters that are searched whole.
_SMALL_CORPUS = 100_000
# Equal texts this long are not equal by chance.
_SURE_MATCH = 400
# A shared run of more letters than this is evidence; a shorter one may be a stock phrase.
_LONGEST_PHRASE = 40
# This many matches at one distance show that two files keep the same order.
_SUPPORT = 20
# How many neighbours on either side are checked for being as similar as the candidate.
_RIVALS = 10
# Longer texts are not made from a template, and are slow to compare.
_LONGEST_TEMPLATE = 2000

T = TypeVar("T")


def _around(values: Sequence[T], place: int) -> Sequence[T]:
    return values[max(0, place - _RIVALS) : place + _RIVALS + 1]


def _letters_by_document(stretches: Iterable[Stretch]) -> Counter[int]:
    sizes: Counter[int] = Counter()
    for stretch in stretches:
        sizes[stretch.doc] += matched([stretch])
    return sizes


class DocumentMatcher:
    """Assigns each source's records to the shared documents in `pool`, adding those that are new.

    A source's records are never matched with each other by text.
    """

    def __init__(self, keys: TextKeys | None = None, *, trust_ids: bool = False) -> None:
        self._trust_ids = trust_ids
        self._ids_clash = False
        self.pool = Pool()
        self._key = (TextKeys() if keys is None else keys).__getitem__
        self._splits: set[str | None] = set()
        self._passages = PassageIndex()
        self._any_split = False
        self._same_ids = False
        self._source: Sequence[IncomingRecord] = ()

    def add(self, items: Sequence[IncomingRecord]) -> None:
        if self._is_parallel(items):
            for doc, item in enumerate(items):
                self.pool.land(item, doc)
            return
        keys = {item: self._key(item.document.text) for item in items}
        if self.pool.docs:
            self._match(items, keys)
        for item in items:
            if not item.is_placed and not (item.id and self._by_id(item, keys[item])):
                self.pool.add(item, keys[item])
        self._splits |= {item.split for item in items}

    def _is_parallel(self, items: Sequence[IncomingRecord]) -> bool:
        """The usual case: the very documents of the corpus so far, in the same order."""
        return len(items) == len(self.pool.docs) and all(
            item.document.text == shared.document.text and item.id == shared.id and shared.admits(item)
            for item, shared in zip(items, self.pool.docs, strict=True)
        )

    def _match(self, items: Sequence[IncomingRecord], keys: dict[IncomingRecord, str]) -> None:
        # A prediction file called `dev_run` may well hold the test set.
        self._any_split = self._splits.isdisjoint(item.split for item in items) and (
            sum(key in self.pool.by_key for key in keys.values()) > len(items) / 2
        )
        self._same_ids, self._source = False, items
        for item in items:
            if item.id and self._by_id(item, keys[item]):
                self._same_ids = True
        proposed = self._by_text([item for item in items if not item.is_placed], keys)
        left = [item for item in items if not item.is_placed and item not in proposed and item.work]
        # A sentence can equal a whole document by chance, so a few such matches wait for the other evidence.
        if sum(len(keys[item]) for item in proposed) >= sum(len(keys[item]) for item in left):
            self._land_all(proposed)
        else:
            self._land_all({item: doc for item, doc in proposed.items() if len(keys[item]) >= _SURE_MATCH})
        if left:
            self._ids_clash = not self._trust_ids and self._are_row_numbers(items, left, proposed)
            if not self._ids_clash:
                self._same_ids |= sum(self._by_near_id(item) for item in left if item.id) > 0
            self._by_place(items, proposed)
            self._by_passage([item for item in items if not item.is_placed and item.work], proposed)
        self._land_all(self._by_text([item for item in items if not item.is_placed], keys))

    def _admits(self, doc: int, item: IncomingRecord) -> bool:
        return self.pool.docs[doc].admits(item, any_split=self._any_split)

    def _land_all(self, proposed: dict[IncomingRecord, int]) -> None:
        for item, doc in proposed.items():
            self.pool.land(item, doc)

    def _by_id(self, item: IncomingRecord, key: str) -> bool:
        """The same id and text are the same document, even for a layer that has it already."""
        twins = self.pool.by_id_and_key.get((item.id, key), ())
        again = (doc for doc in twins if self.pool.docs[doc].items[0].split == item.split)
        doc = next((doc for doc in twins if self._admits(doc, item)), next(again, None))
        if doc is not None:
            self.pool.land(item, doc)
        return doc is not None

    def _by_text(
        self, items: Sequence[IncomingRecord], keys: dict[IncomingRecord, str]
    ) -> dict[IncomingRecord, int]:
        """The k-th copy of a text goes with the k-th, unless their neighbours say otherwise."""
        copies: dict[tuple[str, str | None], Iterator[int]] = {}
        proposed = self._by_neighbours(items, keys)
        used = set(proposed.values())
        for item in items:
            if item not in proposed and (candidates := self.pool.by_key.get(key := keys[item])):
                remaining = (
                    copies.setdefault((key, item.split), iter(candidates))
                    if len(candidates) > 1
                    else candidates
                )
                for doc in remaining:
                    if doc not in used and self._admits(doc, item):
                        used.add(doc)
                        proposed[item] = doc
                        break
        return proposed

    def _by_neighbours(
        self, items: Sequence[IncomingRecord], keys: dict[IncomingRecord, str]
    ) -> dict[IncomingRecord, int]:
        """Where one side has a text more often, the texts before and after tell which copies are the same."""
        by_key = self.pool.by_key
        copies = Counter(keys[item] for item in items)
        uneven = {key for key, times in copies.items() if key in by_key and len(by_key[key]) != times}
        proposed: dict[IncomingRecord, int] = {}
        if not uneven:
            return proposed
        # With a blank at the end, -1 and the place after the last are both blank.
        ours, theirs = [*keys.values(), None], [*(shared.key for shared in self.pool.docs), None]
        waiting = set(items)
        places = {item: at for at, item in enumerate(keys) if ours[at] in uneven and item in waiting}
        free = {doc: None for key in uneven for doc in by_key[key]}
        for steps in (-1, 0, 1), (-1, 0), (0, 1):
            alike: dict[tuple[str | None, ...], deque[int]] = defaultdict(deque)
            for doc in free:
                alike[tuple(theirs[doc + step] for step in steps)].append(doc)
            for item, at in places.items():
                docs = alike.get(tuple(ours[at + step] for step in steps))
                if docs and item not in proposed and self._admits(docs[0], item):
                    proposed[item] = docs.popleft()
                    del free[proposed[item]]
        return proposed

    def _alignment(self, item: IncomingRecord, doc: int, share: float) -> list[Stretch] | None:
        ours, theirs = self.pool.letters_of(item.document.text), self.pool.letters(doc)
        needed = share * max(len(ours), len(theirs), 1)
        if min(len(ours), len(theirs)) < needed:
            return None
        stretches = align(ours, theirs)
        return [stretch._replace(doc=doc) for stretch in stretches] if matched(stretches) >= needed else None

    def _land_near(self, item: IncomingRecord, doc: int, share: float) -> bool:
        if stretches := self._admits(doc, item) and self._alignment(item, doc, share):
            item.stretches = stretches
            self.pool.land(item, doc)
        return bool(stretches)

    def _by_near_id(self, item: IncomingRecord) -> bool:
        namesakes = [doc for doc in self.pool.by_id.get(item.id, ()) if self._admits(doc, item)]
        share = 0 if self._trust_ids else _WITH_SAME_ID
        return any(self._land_near(item, doc, share) for doc in namesakes[:_MAX_NAMESAKES])

    def _are_row_numbers(
        self,
        items: Sequence[IncomingRecord],
        left: Sequence[IncomingRecord],
        proposed: dict[IncomingRecord, int],
    ) -> bool:
        """Whether equal ids mean nothing: most are on texts no more alike than their neighbours are."""
        by_id = self.pool.by_id
        agreeing = sum(item.is_placed and item not in proposed for item in items if item.id in by_id)
        moved = sum(item.id in by_id and self.pool.docs[doc].id != item.id for item, doc in proposed.items())
        edited = [item for item in left if item.id in by_id]
        if agreeing >= len(edited) + moved:
            return False
        sample = edited[:: len(edited) // _SAMPLED_IDS + 1]
        unlike = sum(
            all(self._is_rivalled(item, doc) for doc in by_id[item.id][:_MAX_NAMESAKES]) for item in sample
        )
        chance = moved + len(edited) * unlike / max(len(sample), 1)
        return 2 * chance > agreeing + moved + len(edited)

    def _ids_forbid(self, item: IncomingRecord, doc: int) -> bool:
        """Short texts that are merely similar, under different ids, are different documents."""
        other = self.pool.docs[doc].id
        if not item.id or not other or (item.id == other and not self._ids_clash):
            return False
        ours, theirs = self.pool.letters_of(item.document.text), self.pool.letters(doc)
        return ours.key != theirs.key and (
            self._same_ids or min(len(ours), len(theirs)) < _LETTERS_DESPITE_IDS
        )

    def _has_rival(self, item: IncomingRecord, doc: int) -> bool:
        return not self._is_namesake(item, doc) and self._is_rivalled(item, doc)

    def _is_namesake(self, item: IncomingRecord, doc: int) -> bool:
        return bool(item.id) and item.id == self.pool.docs[doc].id and not self._ids_clash

    def _is_rivalled(self, item: IncomingRecord, doc: int) -> bool:
        """Texts made from one template are all nearly equal. An edited copy is nearest to its original."""
        ours, theirs = self._key(item.document.text), self.pool.docs[doc].key
        if len(ours) > _LONGEST_TEMPLATE:
            return False
        letters = self.pool.letters_of(item.document.text).key, self.pool.letters(doc).key
        if letters[0] in letters[1] or letters[1] in letters[0]:
            return False
        place = bisect_left(self._source, item.position, key=lambda other: other.position)
        rivals = {self._key(other.document.text) for other in _around(self._source, place)}
        rivals |= {shared.key for shared in _around(self.pool.docs, doc)}
        distance = Levenshtein.distance(ours, theirs)
        rivals -= {ours, theirs}
        return all(
            any(Levenshtein.distance(text, rival, score_cutoff=distance) <= distance for rival in rivals)
            for text in (ours, theirs)
        )

    def _by_place(self, items: Sequence[IncomingRecord], proposed: dict[IncomingRecord, int]) -> None:
        """Between two matches, as many records as there are free documents are those documents, edited."""
        docs = self.pool.docs
        places = [item.doc if item.doc >= 0 else proposed.get(item, -1) for item in items]
        share = _IN_SAME_PLACE if max(places) >= 0 else _ALONE
        # Tables of results match here and there by chance; true neighbours keep their distance for long.
        shifts = Counter(place - index for index, place in enumerate(places) if place >= 0)
        support = min(_SUPPORT, shifts.total() / 4)
        for unmatched, run in groupby(range(len(items)), key=lambda index: places[index] < 0):
            indices = list(run)
            if not unmatched:
                continue
            low = places[indices[0] - 1] + 1 if indices[0] else 0
            high = places[indices[-1] + 1] if indices[-1] + 1 < len(items) else len(docs)
            if high - low == len(indices) and shifts[low - indices[0]] >= support:
                for index, doc in zip(indices, range(low, high), strict=True):
                    item = items[index]
                    if item.work and not self._ids_forbid(item, doc) and not self._has_rival(item, doc):
                        self._land_near(item, doc, share)

    def _by_passage(self, items: Sequence[IncomingRecord], proposed: dict[IncomingRecord, int]) -> None:
        for split in dict.fromkeys(item.split for item in items):
            own = [item for item in items if item.split == split]
            docs = self._searched(own)
            sources = [self.pool.letters_of(item.document.text) for item in own] if docs else []
            found = recut(sources, [self.pool.letters(doc) for doc in docs]) if docs else {}
            landings = {
                own[source]: [stretch._replace(doc=docs[stretch.doc]) for stretch in stretches]
                for source, stretches in found.items()
            }
            landings = self._without_chance(landings, proposed)
            landings = {item: kept for item, all_ in landings.items() if (kept := self._allowed(item, all_))}
            # Where most records are whole documents, the source does not cut the text differently.
            whole = sum(item.doc >= 0 or item in proposed for item in self._source)
            if whole >= len(landings.keys() - proposed.keys()):
                landings = self._without_repeats(landings)
            for item, stretches in landings.items():
                self._land_in_parts(item, stretches)

    def _without_chance(
        self, landings: dict[IncomingRecord, list[Stretch]], proposed: dict[IncomingRecord, int]
    ) -> dict[IncomingRecord, list[Stretch]]:
        """Phrases match by chance. Evidence is a longer passage, or a document that the source mostly has.

        One document that fits a record as well takes all of it, and a patchwork of scraps is dropped.
        """
        taken = _letters_by_document(chain.from_iterable(landings.values()))
        mostly_had = {doc for doc, size in taken.items() if size >= MOSTLY * len(self.pool.letters(doc))}
        kept = {}
        for item, stretches in landings.items():
            sizes, size = _letters_by_document(stretches), len(self.pool.letters_of(item.document.text))
            quoted = {part.doc for part in stretches if part.stop - part.start > _LONGEST_PHRASE}
            evidence = sum(sizes[doc] for doc in sizes if doc in mostly_had or doc in quoted)
            doc = proposed.get(item, max(sizes, key=sizes.__getitem__))
            whole = self._alignment(item, doc, _ALONE) if sizes[doc] < size else None
            if whole and matched(whole) >= evidence:
                kept[item] = whole
            elif evidence or len(sizes) == 1 or max(sizes.values()) >= _ALONE * size:
                kept[item] = stretches
        return kept

    def _without_repeats(
        self, landings: dict[IncomingRecord, list[Stretch]]
    ) -> dict[IncomingRecord, list[Stretch]]:
        """A record that repeats a passage of a document, or quotes a short one, is a document of its own."""
        taken = _letters_by_document(chain.from_iterable(landings.values()))
        return {
            item: stretches
            for item, stretches in landings.items()
            if any(self._is_namesake(item, part.doc) for part in stretches)
            or (
                matched(stretches) >= MOSTLY * len(self.pool.letters_of(item.document.text))
                and any(taken[part.doc] >= MOSTLY * len(self.pool.letters(part.doc)) for part in stretches)
            )
        }

    def _allowed(self, item: IncomingRecord, stretches: list[Stretch]) -> list[Stretch]:
        docs = {stretch.doc for stretch in stretches}
        admitted = {doc for doc in docs if self._admits(doc, item)}
        ours = self.pool.letters_of(item.document.text)
        if len(docs) == 1 and self._is_near_copy(ours, stretches) and self._has_rival(item, stretches[0].doc):
            return []
        for doc in list(admitted):
            # A part of a document has a right to an id of its own, if it is exactly that part.
            own = [stretch for stretch in stretches if stretch.doc == doc] if item.id else []
            is_part = (len(own) == 1 and own[0].exact and len(docs) > 1) or matched(own) == len(ours)
            if (self._same_ids or not is_part) and self._ids_forbid(item, doc):
                admitted.remove(doc)
        return [stretch for stretch in stretches if stretch.doc in admitted]

    def _is_near_copy(self, ours: Letters, stretches: list[Stretch]) -> bool:
        """Whether a record is about as long as the document that it lands on, and so not a part of it."""
        return len(ours) >= _IN_SAME_PLACE * len(self.pool.letters(stretches[0].doc))

    def _searched(self, items: Sequence[IncomingRecord]) -> list[int]:
        """The documents that these records might be in. A large corpus is narrowed by sampled stretches."""
        pool, sizes = self.pool, [len(self._key(item.document.text)) for item in items]
        limit, docs = _SEARCH_RATIO * (sum(len(item.document.text) for item in items) + 1000), []
        if min(sizes) >= LONG_TEXT:
            # Long texts have samples enough.
            limit = min(limit, _SMALL_CORPUS)
        for doc, shared in enumerate(pool.docs):
            if self._admits(doc, items[0]):
                docs.append(doc)
                if (limit := limit - len(shared.key)) < 0:
                    break
        else:
            return docs
        self._passages.add([pool.letters(doc).key for doc in range(len(self._passages), len(pool.docs))])
        hits = self._passages.related([pool.letters_of(item.document.text).key for item in items])
        near = {doc + step for doc in hits for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
        return [doc for doc in sorted(near) if 0 <= doc < len(pool.docs) and self._admits(doc, items[0])]

    def _land_in_parts(self, item: IncomingRecord, stretches: list[Stretch]) -> None:
        letters = self.pool.letters_of(item.document.text)
        docs = dict.fromkeys(stretch.doc for stretch in stretches)
        for doc in docs:
            self.pool.occupy(item, doc)
        if matched(stretches) < _MOSTLY_PLACED * len(letters):
            edges = [0, *(edge for stretch in stretches for edge in stretch[:2]), len(letters)]
            for start, stop in zip(edges[::2], edges[1::2], strict=True):
                if stop - start >= _OWN_DOCUMENT_LETTERS:
                    doc = self.pool.add_part(item, *letters.extent(start, stop))
                    stretches.append(Stretch(start, stop, 0, len(self.pool.letters(doc)), True, doc))
        elif len(docs) == 1 and matched(stretches) >= _ALONE * len(self.pool.letters(stretches[0].doc)):
            item.doc = stretches[0].doc
        item.stretches = sorted(stretches)
