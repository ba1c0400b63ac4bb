"""The documents of the corpus being built, and the records that were matched with each."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.loading.alignment.letters import Letters, non_space
from nerdiag.loading.files import ReadFile
from nerdiag.loading.splits import same_split

if TYPE_CHECKING:
    from nerdiag.loading.alignment.letter_alignment import Stretch

# 48 bits make a clash unlikely among millions of texts, and a clash only adds a number to the id.
_ID_BYTES = 6


@dataclass(slots=True, eq=False)
class IncomingRecord:
    """A record on its way into the corpus, with its `work` by layer.

    It is either the whole of the shared document `doc`, or is aligned with parts of some by `stretches`.
    """

    file: ReadFile
    document: Document
    line: int | None
    position: int
    id: str
    split: str | None
    work: dict[str, Annotation]
    turn: tuple[int, ...] = ()
    """Set on newer work, which replaces what its layers have. The highest comes last."""
    doc: int = -1
    stretches: Sequence["Stretch"] = ()

    @property
    def is_placed(self) -> bool:
        return self.doc >= 0 or bool(self.stretches)


ChooseMetadata = Callable[[Sequence[IncomingRecord]], Mapping[str, Any]]


@dataclass(slots=True, eq=False)
class SharedDocument:
    """A document of the corpus, the item that brought it, and every item that has landed on it."""

    document: Document
    key: str
    items: list[IncomingRecord]
    layers: set[str]
    id: str

    def admits(self, item: IncomingRecord, *, any_split: bool = False) -> bool:
        """A layer lands on a document once, but for newer work, and what one file keeps apart stays apart."""
        first = self.items[0]
        if item.id != self.id and (is_stand_in(item.document.text) or is_stand_in(self.document.text)):
            return False
        return (
            (bool(item.turn) or self.layers.isdisjoint(item.work))
            and (any_split or first.split == item.split or same_split(first.split, item.split))
            and not (item.id and any(other.file is item.file and other.id != item.id for other in self.items))
        )


@dataclass
class Pool:
    """The shared documents so far, indexed by id and by text without whitespace (`key`)."""

    docs: list[SharedDocument] = field(default_factory=list)
    by_id: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    by_id_and_key: dict[tuple[str, str], list[int]] = field(default_factory=lambda: defaultdict(list))
    by_key: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    _letters: dict[str, Letters] = field(default_factory=dict)

    def letters_of(self, text: str) -> Letters:
        if text not in self._letters:
            self._letters[text] = Letters(text)
        return self._letters[text]

    def letters(self, doc: int) -> Letters:
        return self.letters_of(self.docs[doc].document.text)

    def add(self, item: IncomingRecord, key: str) -> None:
        item.doc = len(self.docs)
        self.docs.append(SharedDocument(item.document, key, [item], set(item.work), item.id))
        self.by_key[key].append(item.doc)
        if item.id:
            self.by_id[item.id].append(item.doc)
            self.by_id_and_key[item.id, key].append(item.doc)

    def add_part(self, item: IncomingRecord, start: int, end: int) -> int:
        """A passage of an item that no other source has, as a document of its own."""
        whole = item.document
        tokens, sentences = _within(whole.tokens, start, end), _within(whole.sentences, start, end)
        part = Document("", whole.text[start:end], tokens, sentences, whole.meta)
        self.docs.append(SharedDocument(part, non_space(part.text), [item], set(item.work), ""))
        self.by_key[self.docs[-1].key].append(len(self.docs) - 1)
        return len(self.docs) - 1

    def land(self, item: IncomingRecord, doc: int) -> None:
        item.doc = doc
        self.occupy(item, doc)

    def occupy(self, item: IncomingRecord, doc: int) -> None:
        shared = self.docs[doc]
        shared.items.append(item)
        shared.layers.update(item.work)

    def input_order(self) -> list[int]:
        firsts = [min([item.position for item in shared.items]) for shared in self.docs]
        return sorted(range(len(firsts)), key=firsts.__getitem__)

    def documents(self, order: Sequence[int], choose: ChooseMetadata) -> list[Document]:
        """The documents with distinct ids, and the metadata that `choose` takes from their sources."""
        given = Counter(shared.id for shared in self.docs)
        taken = {name for name, uses in given.items() if uses == 1}
        copies: dict[str, int] = {}
        documents = []
        for doc in order:
            shared = self.docs[doc]
            name = shared.id
            if not name or given[name] > 1:
                base = _qualified(shared) if name else _text_id(shared.key)
                while True:
                    copy = copies[base] = copies.get(base, 0) + 1
                    name = base if shared.id and copy == 1 else f"{base}-{copy}"
                    if name not in taken:
                        break
                taken.add(name)
            cut = _segmented(shared)
            documents.append(Document(name, cut.text, cut.tokens, cut.sentences, _meta(shared, doc, choose)))
        return documents


def _segmented(shared: SharedDocument) -> Document:
    """The shared text, with the tokens of the first source that has this very text and any."""
    own = shared.document
    if own.tokens is not None:
        return own
    copies = (item.document for item in shared.items)
    return next((copy for copy in copies if copy.tokens is not None and copy.text == own.text), own)


def text_ids(keys: Iterable[str]) -> list[str]:
    """The ids that `Pool.documents` gives where no document has one."""
    names = list(map(_text_id, keys))
    copies = {name: count(1) for name, uses in Counter(names).items() if uses > 1}
    return [f"{name}-{next(copies[name])}" if name in copies else name + "-1" for name in names]


def _text_id(key: str) -> str:
    return hashlib.blake2b(key.encode("utf-8", "replace"), digest_size=_ID_BYTES).hexdigest()


def _qualified(shared: SharedDocument) -> str:
    """An id that several documents have, with the split or file that it came from."""
    first = shared.items[0]
    found = first.file.found
    prefix = found.source.stem if found.parts and not first.file.is_one_document else first.split
    return f"{prefix}/{shared.id}" if prefix else shared.id


def _meta(shared: SharedDocument, doc: int, choose: ChooseMetadata) -> Mapping[str, Any]:
    meta = choose(
        [shared.items[0], *(item for item in shared.items[1:] if item.doc == doc and not item.turn)]
    )
    split = next((item.split for item in shared.items if item.split), None)
    return {**meta, "split": split} if split and "split" not in meta else meta


def _within(ranges: Ints | None, start: int, end: int) -> Ints | None:
    if ranges is None:
        return None
    return np.clip(ranges[(ranges[:, 1] > start) & (ranges[:, 0] < end)], start, end) - start
