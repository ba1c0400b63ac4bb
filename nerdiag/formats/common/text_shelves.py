"""Texts by document id, from a folder or zip of text files, or from a table or JSON file."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from nerdiag.core.errors import InputError
from nerdiag.core.file_systems import composed, is_clutter
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.json_input import json_items
from nerdiag.formats.common.sheets import sheets
from nerdiag.formats.common.source import Place, Source, child_of
from nerdiag.formats.options import ReadOptions

_PLAIN = (".txt", ".text", ".raw", ".plain")
_NO_TEXT = (".ann", ".a1", ".a2", ".xml", ".xmi", ".json", ".jsonl", ".csv", ".tsv", ".pdf", ".docx", ".zip")
# Names of columns, without case or punctuation, the likeliest first.
_ID_COLUMNS = (
    r"(doc|document|text|note|file|article|report)(id|name)",
    r"id|pmid|doc|document|file|name|key",
    r"(?!.*(user|annotator|patient|subject|hadm)).*id",
)
_TEXT_COLUMNS = (r"text", r".*text|content|body|note|report|abstract|sentence|document")
# Deeper than any corpus is filed, and an end to links that lead in a circle.
_DEPTH = 6


@dataclass(frozen=True)
class Text:
    """A text, and the file that holds it. `cell` is the text, unless that is the whole file."""

    source: Source
    cell: str | None = None

    @property
    def content(self) -> str:
        return self.source.text if self.cell is None else self.cell


@dataclass
class Shelf:
    """The texts at one path, under every name that a document's id may give them."""

    texts: dict[str, list[Text]] = field(default_factory=lambda: defaultdict(list))
    zip: Source | None = None

    def named(self, id: str) -> list[Text]:
        """An id may have the folders or the extension that the text's name lacks, or the reverse."""
        path = composed(id).replace("\\", "/")
        last = path.rpartition("/")[2]
        names = (path, _without_plain_suffix(path), last, _without_plain_suffix(last))
        return next((self.texts[name] for name in names if name in self.texts), [])


def _without_plain_suffix(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(_PLAIN) else name


def folder_shelf(folder: Place, encoding: str | None, *, depth: int) -> Shelf:
    """The text files in a folder. With a `depth`, also those that far below, and of unusual extensions."""
    shelf = Shelf()
    for path, file in _files(folder, "", depth):
        if not path.lower().endswith(_NO_TEXT):
            text, name = Text(Source(file, encoding)), PurePosixPath(path)
            names = {path, name.name, _without_plain_suffix(path), _without_plain_suffix(name.name)}
            # In `note.17` the number is part of the id.
            for own in names | ({name.stem} if depth and name.suffix[1:2].isalpha() else set()):
                shelf.texts[composed(own)].append(text)
    return shelf


def children(folder: Place) -> list[Place]:
    """What a folder holds, or nothing if it cannot be listed."""
    try:
        return sorted((one for one in folder.iterdir() if not is_clutter(one.name)), key=str)
    except (OSError, ValueError):
        return []


def _files(folder: Place, above: str, depth: int) -> Iterator[tuple[str, Place]]:
    for one in children(folder):
        if isinstance(one, Path) and not os.access(one, os.R_OK):
            continue
        if one.is_file():
            yield above + one.name, one
        elif depth:
            yield from _files(one, f"{above}{one.name}/", depth - 1)


def open_shelf(path: str, encoding: str | None) -> Shelf:
    """The texts that the user or a plan names. The path may lead into a zip."""
    place: Place = Path()
    outermost = None
    for part in Path(path).expanduser().parts:
        if place.is_file() and (packed := Source(place)).is_zip:
            outermost, place = outermost or packed, packed.archive
        place = child_of(place, part)
    if not place.exists():
        raise InputError("There is no such file or folder of texts.", file=path, code="bad-texts")
    source = Source(place, encoding)
    if place.is_dir():
        shelf = folder_shelf(place, encoding, depth=_DEPTH)
    elif source.suffix == ".zip":
        outermost, shelf = outermost or source, folder_shelf(source.archive, encoding, depth=_DEPTH)
    else:
        shelf = Shelf()
        for name, content in _rows(source):
            for own in {name, _without_plain_suffix(name)}:
                shelf.texts[composed(own)].append(Text(source, content))
        if not shelf.texts and source.suffix in _PLAIN:
            shelf.texts[source.stem].append(Text(source))
    if not shelf.texts:
        message = (
            "It holds no texts. Give a folder or zip of text files named by document, or a table or JSONL "
            "file with the columns id and text."
        )
        raise InputError(message, file=path, code="bad-texts")
    shelf.zip = outermost
    return shelf


def _rows(source: Source) -> Iterator[tuple[str, str]]:
    if source.suffix not in (".json", ".jsonl", ".ndjson"):
        for sheet in sheets(source, lambda header: _columns(header) is not None):
            if columns := _columns(sheet.header):
                name, text = map(sheet.header.index, columns)
                yield from ((cells[name].strip(), cells[text]) for _, cells in sheet.rows)
        return
    for _, item in json_items(Reading(source, ReadOptions(strict=True))):
        if columns := _columns(list(item)):
            pairs: Iterable[tuple[object, object]] = [(item[columns[0]], item[columns[1]])]
        else:
            pairs = item.items() if _column(list(item), _TEXT_COLUMNS) is None else ()
        yield from ((str(name), text) for name, text in pairs if isinstance(text, str))


def _columns(header: Sequence[str]) -> tuple[str, str] | None:
    """The id's and the text's."""
    text = _column(header, _TEXT_COLUMNS)
    name = _column([one for one in header if one != text], _ID_COLUMNS)
    return (name, text) if name and text else None


def _column(header: Sequence[str], patterns: Sequence[str]) -> str | None:
    bare = [(re.sub(r"[\W_]", "", name.lower()), name) for name in header]
    return next((name for pattern in patterns for own, name in bare if re.fullmatch(pattern, own)), None)
