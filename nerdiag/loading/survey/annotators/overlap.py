"""Which files annotate the same text. Two that do cannot be one person's work."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from itertools import accumulate, combinations, pairwise
from math import comb

import numpy as np

from nerdiag.corpus.arrays import connected
from nerdiag.corpus.attribute_kinds import inferred_kind
from nerdiag.corpus.attributes import compared
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Span
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.batch import Batch
from nerdiag.loading.alignment.letters import Letters
from nerdiag.loading.alignment.passages import CROWD, MOSTLY, mostly_shared
from nerdiag.loading.files import ReadFile, known_keys
from nerdiag.loading.splits import same_split
from nerdiag.loading.survey.annotators.textless_overlap import sharing_stand_ins

# A share of the smaller file. Boilerplate makes unrelated documents overlap a little.
_SHARED_DOCUMENTS = 0.04
# Files overlap if they share this many letters in documents too long to be equal by chance.
_MIN_DISTINCTIVE = 400
_DISTINCTIVE_LENGTH = 60
# Shorter files have too few fingerprints, and overlap if they are this similar, in percent.
_SHORT_TEXT = 1000
_SIMILAR = 75
# Two people may agree on every span of a small sample, but hardly on this many.
TOO_ALIKE = 50
# A revised copy leaves the documents with this share of the spans just as they were.
_UNTOUCHED = 0.75
# These many documents show whether a file repeats another.
_SAMPLE = 200

Pair = tuple[int, int]


class FileContent:
    """What one file says, in forms that are quick to compare."""

    def __init__(self, file: ReadFile) -> None:
        self.file = file

    @cached_property
    def keys(self) -> list[str]:
        memo, records, key = self.file.reading.memo, self.file.records, known_keys(self.file).__getitem__
        if not isinstance(records, Batch):
            documents = (record.document for record in records)
            return [self._stand_in_key(one) if is_stand_in(one.text) else key(one.text) for one in documents]
        if records.documents not in memo:
            memo[records.documents] = list(map(key, records.documents.texts))
        keys: list[str] = memo[records.documents]
        return keys

    def _stand_in_key(self, document: Document) -> str:
        """A stand-in is known by its id alone. As digests, similar ids do not look like similar texts."""
        return sha256((document.id or self.file.found.source.stem).encode("utf-8", "replace")).hexdigest()

    @cached_property
    def whole(self) -> str:
        return "".join(self.keys)

    @cached_property
    def documents(self) -> set[str]:
        """Masked or empty texts tell nothing."""
        return {key for key in self.keys if any(map(str.isalnum, key))}

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.documents))

    @cached_property
    def letters(self) -> str:
        return Letters("".join(key for key in self.keys if key in self.documents)).key

    @cached_property
    def named(self) -> set[tuple[str, str]]:
        records = zip(self.file.records, self.keys, strict=True)
        return {(record.document.id, key) for record, key in records if record.document.id}

    @cached_property
    def _sample(self) -> dict[str, frozenset[Span]]:
        records = zip(self.keys[:_SAMPLE], self.file.records, strict=False)
        return {
            key: frozenset(span for entry in record.entries for span in entry.annotation.spans)
            for key, record in records
        }

    @cached_property
    def _answers(self) -> dict[str, dict[str, set[object]]]:
        """For each attribute and document label, what is said of each sampled document."""
        found: dict[str, dict[str, set[object]]] = defaultdict(lambda: defaultdict(set))
        given = defaultdict(list)
        for key, record in zip(self.keys[:_SAMPLE], self.file.records, strict=False):
            for entry in record.entries:
                work = entry.annotation
                owners = [(None, work.document_labels), (None, entry.columns)]
                for span, own in [*owners, *((span, span.attributes) for span in work.spans)]:
                    for name, value in (own or {}).items():
                        found[name][key].add((span, compared(value)))
                        given[name].append(value)
        return {name: own for name, own in found.items() if inferred_kind(name, given[name]) != "bookkeeping"}

    def answered_otherwise(self, other: "FileContent") -> set[str]:
        """The documents on which both say something, and not the same. People may be given their spans."""
        # Two kinds of export spell one answer in two ways.
        if (self.file.format, self.file.found.source.suffix) != (
            other.file.format,
            other.file.found.source.suffix,
        ):
            return set()
        return {
            key
            for name, ours in self._answers.items()
            for key, theirs in other._answers.get(name, {}).items()
            if ours.get(key, theirs) != theirs
        }

    def repeats(self, other: "FileContent") -> bool:
        """Whether the documents that both have are marked too much alike to be two people's work."""
        ours, theirs = self._sample, other._sample
        both = ours.keys() & theirs.keys()
        same = sum(
            len(ours[key]) for key in both - self.answered_otherwise(other) if ours[key] == theirs[key]
        )
        return same >= max(TOO_ALIKE, _UNTOUCHED * sum(max(len(ours[key]), len(theirs[key])) for key in both))

    def says_the_same(self, other: "FileContent") -> bool:
        """Whether the same names mark the same letters of the same text, however it is spaced or cut."""
        return (
            self.whole == other.whole
            and self._marks() == other._marks()
            and not self.answered_otherwise(other)
        )

    def _marks(self) -> set[tuple[str | None, str, int, int]]:
        marks, passed = set(), 0
        for record in self.file.records:
            before = list(
                accumulate((not letter.isspace() for letter in record.document.text), initial=passed)
            )
            passed = before[-1]
            marks |= {
                (entry.annotator, span.label, before[span.start], before[min(span.end, len(before) - 1)])
                for entry in record.entries
                for span in entry.annotation.spans
            }
        return marks

    def work(self, annotator: str) -> dict[str, frozenset[Span]]:
        return {
            key: frozenset(entry.annotation.spans)
            for key, record in zip(self.keys, self.file.records, strict=True)
            for entry in record.entries
            if entry.annotator == annotator and key in self.documents
        }


def overlapping(contents: Sequence[FileContent]) -> list[Pair]:
    """The pairs of files that have documents in common, whatever their tokens and document breaks."""
    if len(contents) < 2:
        return []
    if len(contents) <= CROWD and _are_copies(contents):
        pairs = set(combinations(range(len(contents)), 2))
    else:
        pairs = _sharing_documents(contents)
    if len(pairs) < comb(len(contents), 2) and not _connect_a_crowd(pairs, len(contents)):
        pairs |= _sharing_passages(contents) | _short_and_alike(contents)
    pairs |= sharing_stand_ins([content.file for content in contents])
    splits = [content.file.split for content in contents]
    return sorted((a, b) for a, b in pairs if same_split(splits[a], splits[b]))


def _are_copies(contents: Sequence[FileContent]) -> bool:
    first = contents[0]
    return all(content.keys == first.keys for content in contents) and any(map(str.isalnum, first.whole))


def _connect_a_crowd(pairs: set[Pair], files: int) -> bool:
    """Very many files that whole documents link to each other are not searched for passages as well."""
    if files <= CROWD:
        return False
    a, b = np.array(list(pairs), dtype=np.int64).reshape(-1, 2).T
    return not connected(a, b, files).any()


def _pairs_among(holders: Sequence[int]) -> list[Pair]:
    """A chain stands in for all pairs where very many files hold the same thing."""
    return list(combinations(holders, 2) if len(holders) <= CROWD else pairwise(holders))


def _sharing_documents(contents: Sequence[FileContent]) -> set[Pair]:
    holders: dict[str, list[int]] = defaultdict(list)
    for index, content in enumerate(contents):
        for key in content.documents:
            holders[key].append(index)
    sizes: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for key, files in holders.items():
        sizes[tuple(files)].append(len(key))
    shared: Counter[Pair] = Counter()
    distinctive: Counter[Pair] = Counter()
    for team, own in sizes.items():
        total, long = sum(own), sum(size for size in own if size >= _DISTINCTIVE_LENGTH)
        for pair in _pairs_among(team):
            shared[pair] += total
            distinctive[pair] += long
    found = set()
    for (a, b), size in shared.items():
        smaller = min(contents[a].size, contents[b].size)
        if (
            size >= smaller * MOSTLY / 2
            or distinctive[a, b] >= max(smaller * _SHARED_DOCUMENTS, _MIN_DISTINCTIVE)
            or not contents[a].named.isdisjoint(contents[b].named)
        ):
            found.add((a, b))
    return found


def _sharing_passages(contents: Sequence[FileContent]) -> set[Pair]:
    holders: dict[str, list[int]] = defaultdict(list)
    for index, content in enumerate(contents):
        holders[content.letters].append(index)
    files = list(holders.values())
    return {
        pair for a, b in mostly_shared(list(holders)) for pair in _pairs_among(sorted({*files[a], *files[b]}))
    }


def _short_and_alike(contents: Sequence[FileContent]) -> set[Pair]:
    """Texts too short to sample are compared directly, where their files have the same name."""
    namesakes: dict[str, list[int]] = defaultdict(list)
    for index, content in enumerate(contents):
        if 0 < content.size < _SHORT_TEXT:
            namesakes[content.file.found.source.stem if len(contents) > 2 else ""].append(index)
    pairs = [pair for files in namesakes.values() for pair in _pairs_among(files)]
    if not pairs:
        return set()
    from rapidfuzz import fuzz

    return {(a, b) for a, b in pairs if fuzz.ratio(contents[a].letters, contents[b].letters) >= _SIMILAR}


def differing_work(first: FileContent, second: FileContent, annotator: str) -> bool:
    """Whether one name stands for different work in two overlapping files."""
    ours, theirs = first.work(annotator), second.work(annotator)
    if common := ours.keys() & theirs.keys():
        if any(ours[key] != theirs[key] for key in common):
            return True
        is_alone = len(first.file.annotators) == len(second.file.annotators) == 1
        return is_alone and bool(first.answered_otherwise(second))
    return first.documents.isdisjoint(second.documents)
