"""MMAX2: a `.mmax` file for each document, which leads to its words and to a file of markables per level."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import cast
from xml.etree.ElementTree import Element

from nerdiag.core.errors import InputError
from nerdiag.core.questions import Choice
from nerdiag.core.wording import listing
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Fragment, Span
from nerdiag.formats.common.contract import NOT_ON_TEXT, Entry, Format, RawSpan, Reading, Record
from nerdiag.formats.common.json_input import Malformed, guarded
from nerdiag.formats.common.records import finish
from nerdiag.formats.common.source import Source, folder_of
from nerdiag.formats.common.token_text import as_segments, join_words
from nerdiag.formats.common.xml_input import element_lines, parse_xml, root_tag

_PROJECT, _LEVEL = "mmax_project", "mmax_level"
_SETTINGS = ("common_paths", "annotationscheme", "customization", "customizations")
# Everyone is given these levels ready-made, so they would only raise agreement.
_GIVEN_LEVEL = re.compile(r"(?i)(sentence|paragraph|turn|word|token|lemma|po)s?")
# An attribute with such values points to other markables.
_POINTER = re.compile(r"empty|set_\d+|.*markable_\d+")
_NUMBERED = re.compile(r".*_([0-9]+(?:\.[0-9]+)?)")
_MOST_CHOICES = 5


def sniff(source: Source) -> float:
    """A document's other files rate lower, so that they are read along with its `.mmax` file."""
    root = root_tag(source)
    if root == _PROJECT:
        return 0.97
    is_words = root == "words" and "words.dtd" in source.head
    return 0.95 if is_words or root in ("markables", *_SETTINGS) else 0.0


def read(reading: Reading) -> list[Record]:
    source = reading.source
    if root_tag(source) == "markables":
        message = "These are MMAX2 markables, but no .mmax file leads to them. Open the project's folder."
        raise reading.error("no-text", message)
    if root_tag(source) != _PROJECT:
        raise reading.error(NOT_ON_TEXT, "It has MMAX2's settings or words. Spans are read from .mmax files.")
    project, shared = parse_xml(source), source.relative("common_paths.xml")
    paths = _common_paths(reading, shared) if shared else project
    name = project.findtext("words", "").strip()
    if not (basedata := _file(source, paths.findtext("basedata_path", ""), name)):
        message = f"Its words, '{name}', are not at the basedata_path of a common_paths.xml beside it."
        raise reading.error("no-text", message)
    words = _Words(parse_xml(basedata).findall("{*}word"))
    entry, sentences = Entry(status="skipped"), list[Fragment]()
    levels = {one.get("name", ""): one.text or "" for own in (paths, project) for one in own.iter("level")}
    schemes = {
        one.get("name"): one.get("schemefile", "") for own in (paths, project) for one in own.iter("level")
    }
    for level, pattern in levels.items():
        if not (
            file := _file(source, paths.findtext("markable_path", ""), pattern.replace("$", source.stem))
        ):
            continue
        if not _GIVEN_LEVEL.fullmatch(level) or len(levels) == 1:
            raws = list(_markables(reading, file, level, words))
            scheme = _scheme(reading, paths.findtext("scheme_path", ""), schemes.get(level, ""))
            reading.attributes += _declared(scheme, [raw.span for raw in raws])
            entry.raws += raws
            entry.status = "done" if entry.raws else "unknown"
        elif level.lower().startswith("sentence"):
            sentences += [(raw.span.start, raw.span.end) for raw in _markables(reading, file, level, words)]
        elif reading.is_first(f"level {level}"):
            reading.note(
                "info", "layer-not-read", f"The level '{level}' describes the text, and is not read."
            )
    if not reading.options.label_field:
        _ask_label(reading, [raw.span for raw in entry.raws])
    sentences.sort()
    apart = sentences and all(a[1] <= b[0] for a, b in pairwise(sentences))
    tokens = as_segments(words.text, words.ranges)
    document = Document(
        source.stem, words.text, tokens, as_segments(words.text, sentences) if apart else None
    )
    return finish(reading.counting("codepoints"), [Record(document, [entry])], declared=True)


def _common_paths(reading: Reading, file: Source) -> Element:
    """Parsed once for a folder, unless decoding it gives notices, which each document must have."""
    if (key := f"common paths {file.name} {file.encoding}") not in reading.shared:
        root = parse_xml(file)
        if file.notices:
            return root
        reading.shared[key] = root
    return cast(Element, reading.shared[key])


def _file(source: Source, folder: str, name: str) -> Source | None:
    """Of an absolute path, which is the annotator's own machine's, only the last folder is taken."""
    steps = re.findall(r"[^/\\]+", folder.strip())
    steps = steps[-1:] if re.match(r"[/\\]|\w:", folder.strip()) else steps
    place = folder_of(source.path)
    for step in (*steps, *re.findall(r"[^/\\]+", name.strip())):
        if isinstance(place, Path):
            place = Path(os.path.normpath(place / step))
        elif step != ".":
            place = folder_of(place) if step == ".." else place / step
    return source.companion(place)


class _Words:
    """A document's base data."""

    def __init__(self, elements: Sequence[Element]) -> None:
        self.text, self.ranges = join_words([(one.text or "").strip() for one in elements])
        self.places: dict[str, int] = {}
        for at, one in enumerate(elements):
            self.places.setdefault(one.get("id", ""), at)

    def fragment(self, piece: str) -> Fragment:
        """`word_3`, or `word_1..word_5` with all the words between them."""
        first, _, last = piece.strip().partition("..")
        inside = [self.places.get(first), self.places.get(last or first)]
        if None in inside and (low := _NUMBERED.fullmatch(first)) and (high := _NUMBERED.fullmatch(last)):
            # As in MMAX2, a range whose first or last word was deleted keeps the others.
            numbered = ((_NUMBERED.fullmatch(name), at) for name, at in self.places.items())
            inside = [at for own, at in numbered if own and float(low[1]) <= float(own[1]) <= float(high[1])]
        if not inside or inside[0] is None or inside[-1] is None or inside[0] > inside[-1]:
            raise Malformed(f"the document has no words '{piece}'.")
        return self.ranges[inside[0]][0], self.ranges[inside[-1]][1]


def _markables(reading: Reading, file: Source, level: str, words: _Words) -> Iterator[RawSpan]:
    root = parse_xml(file)
    lines = element_lines(file, root)
    own = Reading(file, reading.options, notices=reading.notices)
    for markable in root.findall("{*}markable"):
        with guarded(own, lines.get(markable), "markable"):
            fragments: list[Fragment] = []
            for start, end in sorted(map(words.fragment, markable.get("span", "").split(","))):
                # `word_1,word_2` has no gap.
                if fragments and start <= fragments[-1][1] + 1:
                    fragments[-1] = fragments[-1][0], max(end, fragments[-1][1])
                else:
                    fragments.append((start, end))
            details = {key: one for key, one in markable.items() if key not in ("id", "span", _LEVEL)}
            label = details.pop(reading.options.label_field or _LEVEL, None) or level
            label = label if _GIVEN_LEVEL.fullmatch(level) else reading.layered(level, label)
            yield RawSpan(Span(tuple(fragments), label, attributes=details or None))


def _scheme(reading: Reading, folder: str, name: str) -> dict[str, Element]:
    """A level's attributes, by their names in lower case, which is how older versions save them."""
    file = _file(reading.source, folder, name) if name else None
    key = f"scheme {file.path if file else ''}"
    if key not in reading.shared:
        reading.shared[key] = {}
        # Without a scheme that can be read, the values still show what kind an attribute is.
        with suppress(InputError):
            found = parse_xml(file).iter("attribute") if file else ()
            attributes: dict[str, Element] = {}
            for one in found:
                # Branches of a scheme may ask for one attribute with different values.
                if (first := attributes.setdefault(one.get("name", "").lower(), one)) is not one:
                    first.extend(one)
            reading.shared[key] = attributes
    return cast("dict[str, Element]", reading.shared[key])


def _declared(scheme: Mapping[str, Element], spans: Sequence[Span]) -> Iterator[Attribute]:
    """Sets and pointers are bookkeeping, since everyone's markables have ids of their own."""
    given: dict[str, set[str]] = defaultdict(set)
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for span in spans:
        for name, value in (span.attributes or {}).items():
            given[name].add(value)
            labels[name][span.label] = None
    for name, values in given.items():
        own = scheme.get(name.lower(), Element("attribute"))
        kind = own.get("type", "nominal" if len(own) else "").lower()
        if kind.startswith("markable") or (
            not kind and all(map(_POINTER.fullmatch, values - {""})) and values - {"", "empty"}
        ):
            yield Attribute(name, kind="bookkeeping")
        elif kind.startswith("nominal"):
            spelt = {value.lower(): value for value in sorted(values)}
            options = (one.get("name", "") for one in own.iter("value"))
            allowed = dict.fromkeys(spelt.get(one.lower(), one) for one in options)
            yield Attribute(name, values=tuple(allowed), labels=tuple(labels[name]))


def _ask_label(reading: Reading, spans: Sequence[Span]) -> None:
    """Some schemes have a level for each label, and others one level with the label as an attribute."""
    values: dict[str, set[str]] = defaultdict(set)
    for span in spans:
        for key, value in (span.attributes or {}).items():
            if value and not _POINTER.fullmatch(value):
                values[key].add(value)
    if names := [key for key, own in values.items() if len(own) > 1][:_MOST_CHOICES]:
        levels = listing(sorted({span.label for span in spans}))
        choices = [Choice(f"The label is the level ({levels})", {"label_field": _LEVEL})]
        choices += [
            Choice(f"The label is {key} ({listing(sorted(values[key]))})", {"label_field": key})
            for key in names
        ]
        if len({span.label for span in spans}) > 1 and not reading.options.wants_span_layers:
            apart = f"The label is {names[0]}, and each level is compared with itself"
            choices.insert(2, Choice(apart, {"label_field": names[0], "layers_apart": True}))
        reading.ask(
            "label-field", f"Markables have a level, and {listing(names)}. Which is the label?", *choices
        )


FORMAT = Format("mmax2", "MMAX2", (".mmax", ".xml"), sniff, read)
