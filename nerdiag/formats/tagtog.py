"""tagtog's `ann.json`, whose offsets count within the parts of a `plain.html`."""

import glob
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, NamedTuple, cast

from nerdiag.corpus.attributes import KB_ID
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Span
from nerdiag.formats.common.contract import Entry, Format, RawRelation, RawSpan, Reading, Record, Status
from nerdiag.formats.common.json_input import (
    Malformed,
    get_dict,
    get_int,
    get_list,
    get_str,
    guarded,
    json_items,
    sample_items,
)
from nerdiag.formats.common.linking import one_or_several
from nerdiag.formats.common.offsets.textless import stand_in_for
from nerdiag.formats.common.records import finish
from nerdiag.formats.common.rejections import rejecting
from nerdiag.formats.common.source import MemorySource, Place, Source, folder_of

# As in ann.json/members/NAME/pool/folder/folder/file.
_FOLDERS_UP = 8
_PART = re.compile(r"(s\d+)+[a-z]+\d+")


class _Parts(HTMLParser):
    """The text of each element that has a part's id."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.texts: dict[str, str] = {}
        self._open: tuple[str, str] | None = None
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if _PART.fullmatch(name := dict(attrs).get("id") or ""):
            self._open, self.texts[name] = (tag, name), ""

    def handle_endtag(self, tag: str) -> None:
        if self._open and self._open[0] == tag:
            self._open = None

    def handle_data(self, data: str) -> None:
        if self._open:
            self.texts[self._open[1]] += data


def _sniff(source: Source) -> float:
    return 0.97 * any("anncomplete" in item and "entities" in item for item in sample_items(source))


def _folders(source: Source) -> Iterator[tuple[Place, list[str]]]:
    """Each folder above the file, with the names of those between."""
    folder = folder_of(source.path.absolute() if isinstance(source.path, Path) else source.path)
    between: list[str] = []
    for _ in range(0 if isinstance(source, MemorySource) else _FOLDERS_UP):
        yield folder, between
        folder, between = folder_of(folder), [folder.name, *between]


class _Surroundings(NamedTuple):
    """What the files of one folder share. `html` has each folder and suffix where a text may be."""

    legend: Source | None
    html: list[tuple[Place, str]]
    above: list[str]


def _surroundings(reading: Reading) -> _Surroundings:
    source = reading.source
    key = f"tagtog {source.name.removesuffix(source.path.name)} {source.encoding}"
    if key not in reading.shared:
        folders, html = list(_folders(source)), []
        for folder, between in folders:
            html += [(folder, suffix) for suffix in (".plain.html", ".html")]
            html += [
                (folder.joinpath("plain.html", *between[skipped:]), ".plain.html")
                for skipped in range(len(between) + 1)
            ]
        reading.shared[key] = _Surroundings(
            _companion(reading, (folder / "annotations-legend.json" for folder, _ in folders)),
            [place for place in html if _may_hold_html(reading, place[0])],
            folders[-1][1] if folders else [],
        )
    return cast(_Surroundings, reading.shared[key])


def _may_hold_html(reading: Reading, folder: Place) -> bool:
    if (key := f"HTML in {folder}") not in reading.shared:
        try:
            found = folder.is_dir()
            if found and isinstance(folder, Path):
                found = any(one.suffix.lower() == ".html" for one in folder.iterdir())
        except (OSError, ValueError):
            found = True
        reading.shared[key] = found
    return bool(reading.shared[key])


def _companion(reading: Reading, places: Iterator[Place]) -> Source | None:
    return next(filter(None, map(reading.source.companion, places)), None)


def _html_places(reading: Reading, name: str) -> Iterator[Place]:
    if reading.options.texts:
        yield from Path(reading.options.texts).glob(f"**/{glob.escape(name)}.*[hH][tT][mM][lL]")
    yield from (folder / f"{name}{suffix}" for folder, suffix in _surroundings(reading).html)


def _read(reading: Reading) -> list[Record]:
    name = re.sub(r"(?i)(\.ann)?\.json$", "", reading.source.path.name)
    legend_file = _surroundings(reading).legend
    if legend_file and legend_file not in reading.source.companions:
        reading.source.companions.append(legend_file)
    legend = next(iter(sample_items(legend_file)), {}) if legend_file else {}
    html = _companion(reading, _html_places(reading, name))
    parts = _Parts(html.text).texts if html else None
    records = []
    for line, item in json_items(reading):
        with guarded(reading, line):
            labels = _answers(item, "metas", legend)
            own = _records(reading, item, name, parts, legend)
            # Where each part is a document, the labels must still count once.
            for entry in own[0].entries if own and labels else ():
                entry.document_labels, entry.status = labels, "done"
            records += own
    # Browsers count UTF-16.
    return finish(reading, records, unit="utf16")


def _records(
    reading: Reading, item: Any, name: str, parts: dict[str, str] | None, legend: dict[str, Any]
) -> list[Record]:
    """One document of all the parts. Without their texts they cannot be joined, so each is one."""
    entities = get_list(item, "entities")
    if parts is None:
        listed = get_list(get_dict(item, "annotatable", {}), "parts", [])
        names = list(dict.fromkeys([*listed, *(get_str(one, "part") for one in entities)]))
        entries = {
            part: _entry(reading, item, [e for e in entities if e["part"] == part], {part: 0}, legend)
            for part in names
        }
        return [
            Record(Document(f"{name}/{part}", stand_in_for(entry.raws)), [entry])
            for part, entry in entries.items()
        ]
    starts, length = {}, 0
    for part, text in parts.items():
        starts[part] = length
        length += len(text.encode("utf-16-le")) // 2 + 1
    return [
        Record(Document(name, "\n".join(parts.values())), [_entry(reading, item, entities, starts, legend)])
    ]


def _entry(
    reading: Reading, item: Any, entities: list[Any], starts: dict[str, int], legend: dict[str, Any]
) -> Entry:
    above = _surroundings(reading).above
    member = above[above.index("members") + 1] if "members" in above[:-1] else None
    is_master = member is None and "master" in above and "ann.json" in above
    # Many teams never confirm a document, so unconfirmed work is no draft.
    status: Status = "done" if entities or item.get("anncomplete") else "unknown"
    entry = Entry(
        annotator="master" if is_master else member, role="gold" if is_master else None, status=status
    )
    for entity in entities:
        with rejecting(reading, None, "span", entity, entry.rejected):
            if get_dict(entity, "confidence", {}).get("state") != "pre-removed":
                _add(entry, entity, starts, legend)
    for relation in get_list(item, "relations", []):
        ends = [str(end).partition(",")[0] for end in get_list(relation, "entities")]
        if len(ends) == 2 and all(end.partition("|")[0] in starts for end in ends):
            label = str(legend.get(relation.get("classId"), relation.get("classId"))).partition("(")[0]
            entry.relations.append(
                RawRelation(label, ends[0], ends[1], directed=bool(relation.get("directed")))
            )
    return entry


def _answers(item: Any, key: str, legend: dict[str, Any]) -> dict[str, Any]:
    given = get_dict(item, key, {})
    return {str(legend.get(name, name)): get_dict(given, name, {}).get("value") for name in given}


def _add(entry: Entry, entity: Any, starts: dict[str, int], legend: dict[str, Any]) -> None:
    part, kind = get_str(entity, "part"), get_str(entity, "classId")
    if part not in starts:
        raise Malformed(f"the text has no part '{part}'.")
    pieces = [(get_int(one, "start"), get_str(one, "text")) for one in get_list(entity, "offsets")]
    fragments = tuple(
        (starts[part] + at, starts[part] + at + len(words.encode("utf-16-le")) // 2) for at, words in pieces
    )
    attributes = _answers(entity, "fields", legend)
    ids = (get_dict(one, "source", {}).get("id") for one in get_dict(entity, "normalizations", {}).values())
    if linked := one_or_several(filter(None, ids)):
        attributes[KB_ID] = linked
    span = Span(fragments, str(legend.get(kind, kind)), None, None, attributes or None)
    entry.add(RawSpan(span, " ".join(words for _, words in pieces)), f"{part}|{kind}|{pieces[0][0]}")


FORMAT = Format("tagtog", "tagtog", (".json",), _sniff, _read)
