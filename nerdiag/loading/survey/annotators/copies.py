"""Files that plainly add nothing: the same work a second time, and texts that nobody has annotated."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from nerdiag.core.notices import Notice
from nerdiag.formats.common.batch import Batch
from nerdiag.loading.files import ReadFile
from nerdiag.loading.survey.annotators.name_words import COPY, FORMAT, UNANNOTATED, words_of
from nerdiag.loading.survey.annotators.overlap import FileContent

# Where colleagues found fewer spans, an annotator may well have found none.
ENOUGH_TO_FIND = 10
_DOWNLOAD = re.compile(r" ?\(\d+\)")
_SECOND = re.compile(r"[-_ ]\d$")
_WORD = re.compile(r"[^\W_]+")
_MARKS = COPY | FORMAT | {"of"}
_Place = tuple[tuple[str, ...], ...]


def second_copies(files: Sequence[ReadFile]) -> dict[ReadFile, ReadFile]:
    """Each file that repeats the work of another, with that other.

    Their paths differ only by a format or a mark such as `(1)`, and all files that so differ agree.
    """
    places = {file: _place(file) for file in files if file.found.parts}
    known = {(file.found.input, place) for file, place in places.items()}
    groups: dict[object, list[ReadFile]] = defaultdict(list)
    for file, place in places.items():
        given = file.found.input
        place = next((other for other in _unnumbered(file) if (given, other) in known), place)
        # An export that names a whole team is the same export under any name.
        is_team = len(file.annotators) > 1 and None not in file.annotators and not file.is_one_document
        groups[
            given, (frozenset(file.annotators), len(file.records), file.split) if is_team else place
        ].append(file)
    kinds: dict[object, dict[ReadFile, ReadFile]] = defaultdict(dict)
    for group in (group for group in groups.values() if len(group) > 1):
        original, *others = sorted(group, key=_precedence)
        for copy in (copy for copy in others if not copy.found.planned):
            difference = frozenset(_words(copy) ^ _words(original)), "(" in copy.found.relative
            kinds[copy.found.input, difference][copy] = original
    return {
        copy: original
        for pairs in kinds.values()
        if all(FileContent(copy).says_the_same(FileContent(original)) for copy, original in pairs.items())
        for copy, original in pairs.items()
    }


def copy_notice(copy: ReadFile, original: ReadFile) -> Notice:
    message = f"It holds the same work as {original.found.relative}, which is read in its place."
    return Notice("info", "second-copy", message, copy.found.source.name)


def _words(file: ReadFile) -> set[str]:
    return set(words_of(file.found.relative))


def _names(file: ReadFile) -> list[str]:
    *folders, name = file.found.parts
    is_usual = file.found.source.suffix in file.format.suffixes
    return [_DOWNLOAD.sub("", part) for part in (*folders, file.found.source.stem if is_usual else name)]


@lru_cache(maxsize=256)
def _unmarked_words(name: str) -> tuple[str, ...]:
    return tuple([word for word in _WORD.findall(name) if word.lower() not in _MARKS])


def _bare(names: Sequence[str]) -> _Place:
    *folders, last = map(_unmarked_words, names)
    # A zip often holds one folder of its own name.
    return *dict.fromkeys(filter(None, folders)), last


def _place(file: ReadFile) -> _Place:
    return _bare(_names(file))


def _unnumbered(file: ReadFile) -> Iterator[_Place]:
    """Where the file would be, if `-2` in one part of its path marked a second download."""
    names = _names(file)
    for index, name in enumerate(names):
        if _SECOND.search(name):
            yield _bare([*names[:index], name[:-2], *names[index + 1 :]])


def _precedence(file: ReadFile) -> tuple[bool, bool, int, bool, int]:
    """The one to keep has the relations, and the text as it was written."""
    records = () if isinstance(file.records, Batch) else file.records
    links = sum(len(entry.annotation.links) for record in records for entry in record.entries)
    is_marked = not COPY.isdisjoint(_words(file))
    return not file.found.planned, is_marked, -links, file.lacks_document_markers, len(file.found.relative)


def unannotated_copies(files: Sequence[ReadFile]) -> list[ReadFile]:
    """The files of a folder or name that has no span at all, on texts that others have annotated.

    Unless it is called something like `raw`, it must have most of those texts, and they enough spans.
    """
    guessed = [f for f in files if f.found.parts and f.annotators == [None] and f.format.name != "jsonl"]
    if all(file.span_count for file in guessed):
        return []
    annotated = [file for file in files if file.span_count]
    in_use = {(file.found.input, mark) for file in annotated for mark in _marks(file)}
    groups: dict[tuple[object, str], list[ReadFile]] = defaultdict(list)
    for file in guessed:
        for mark in _marks(file):
            if (file.found.input, mark) not in in_use and not file.found.planned:
                groups[file.found.input, mark].append(file)
    if not groups:
        return []
    fullest = {key: file for file in sorted(annotated, key=lambda f: f.span_count) for key in _texts(file)}
    everything = len({key for file in annotated for key in FileContent(file).documents})
    found: dict[ReadFile, None] = {}
    for (_, mark), own in groups.items():
        partners = [{fullest[key] for key in _texts(file) if key in fullest} for file in own]
        spans = sum(file.span_count for file in set().union(*partners))
        is_whole = 2 * sum(len(file.records) for file in own) > everything and spans >= ENOUGH_TO_FIND
        is_raw = not UNANNOTATED.isdisjoint(words_of(mark)) and mark.endswith("/")
        if (
            2 * sum(map(bool, partners)) > len(own)
            and (is_raw or is_whole)
            and mark not in ("initial", "cas")
        ):
            found |= dict.fromkeys(own)
    return list(found)


def _marks(file: ReadFile) -> set[str]:
    return {*(f"{folder}/" for folder in file.found.parts[:-1]), *words_of(file.found.source.stem)}


def _texts(file: ReadFile) -> set[str]:
    content = FileContent(file)
    return {*content.documents, content.whole, *([f"/{file.found.source.stem}"] * file.is_one_document)}


def unannotated_notice(file: ReadFile) -> Notice:
    message = "It is a copy with no annotations of a text that others have annotated."
    return Notice("info", "unannotated-copy", message, file.found.source.name)
