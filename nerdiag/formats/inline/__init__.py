"""Inline XML: spans marked by tags inside the text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate

import numpy as np

from nerdiag.core.wording import listing
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation, Fragment, Rejected
from nerdiag.formats.common.contract import Entry, Format, RawSpan, Reading, Record
from nerdiag.formats.common.limits import MAX_NESTING
from nerdiag.formats.common.rejections import unreadable
from nerdiag.formats.common.source import Source
from nerdiag.formats.inline.layout import DOCUMENTS, SENTENCES, is_structure, marks_of, root_of
from nerdiag.formats.inline.markup import Element, Markup, attempts, parse_markup

_OTHER_ROOTS = re.compile(r"<(?:xmi:XMI|typeSystemDescription|GateDocument|collection|View|svg|TAGS)[\s>/]")
_OFFSET_NAME = re.compile("start|begin|offset|^spans?$|^from$", re.IGNORECASE)
_WORDS_BEFORE, _WORDS_AFTER = re.compile(r"[^>\s]\s*+<[^/]"), re.compile(r"</[^<>]*+>\s*+[^<]")
_SUFFIXES = (".xml", ".txt", ".sgml", ".sgm", ".tei", ".html")


def sniff(source: Source) -> float:
    head = source.head
    if source.suffix not in _SUFFIXES or "</" not in head or _OTHER_ROOTS.search(head):
        return 0.0
    if not (_WORDS_AFTER.search(head) or _WORDS_BEFORE.search(head)):
        return 0.0
    markup = parse_markup(head)
    text = markup.text
    # Data-only XML has nothing but whitespace between its tags; marked-up prose has words there.
    others = [element for element in markup.elements[:500] if not is_structure(element.name)]
    in_prose = {
        element.at
        for element in others
        if text[element.start : element.end].strip()
        and (
            head[max(0, element.at - 200) : element.at].rstrip()[-1:] not in ("", ">")
            or _words_follow(head, element)
        )
    }
    # Stand-off XML may have a tag or two in its text.
    stand_off = sum(_has_offsets(element) for element in others if element.at not in in_prose)
    return 0.0 if len(in_prose) <= stand_off else 0.55 if source.suffix != ".html" else 0.2


def _has_offsets(element: Element) -> bool:
    return any(_OFFSET_NAME.search(key) and value[:1].isdigit() for key, value in element.attributes.items())


def _words_follow(marked: str, element: Element) -> bool:
    closing = marked.find(f"</{element.name}>", element.at)
    after = closing + len(element.name) + 3
    return closing >= 0 and marked[after : after + 200].lstrip()[:1] not in ("", "<")


def read(reading: Reading) -> Iterator[Record]:
    marked = reading.source.text
    if "<!ENTITY" in marked:
        raise reading.error("xml-entity", "It declares XML entities, which are not expanded. Remove them.")
    markup = parse_markup(marked)
    breaks = [match.start() for match in re.finditer("\n", marked)]

    def line_of(at: int) -> int:
        return bisect_right(breaks, at) + 1

    for problem in markup.problems:
        if not is_structure(problem.name):
            reading.skip("unbalanced-tag", problem.message, line_of(problem.at))
    if _depth(markup) > MAX_NESTING:
        raise reading.error("too-deep", f"Its tags are nested more than {MAX_NESTING} levels deep.")
    root = root_of(
        markup, declared=marked.lstrip().startswith(("<?xml", "<!DOCTYPE")) or reading.source.suffix == ".xml"
    )
    marks = marks_of(markup, root)
    _note_layout(reading, markup, marks)
    parts = _documents(markup, marks, rooted=root is not None, whole=reading.whole_file)
    sentences = [element for element in markup.elements if element.name.lower() in SENTENCES]
    found = _dealt(reading, parts, marks, line_of)
    starts = [sentence.start for sentence in sentences]
    rejected = _rejected(reading, markup, parts, marks, found)
    for (start, end, holder), elements, lost in zip(parts, found, rejected, strict=True):
        spans = [element.span(reading.options.label_field) for element in elements]
        if start:
            spans = [replace(span, fragments=((span.start - start, span.end - start),)) for span in spans]
        inside = sentences[bisect_right(starts, start - 1) : bisect_right(starts, end - 1)]
        attributes = {key.lower(): value for key, value in holder.attributes.items()} if holder else {}
        name = attributes.pop("id", "") or attributes.pop("xml:id", "")
        annotator = attributes.pop("annotator", None) or None
        text = markup.text[start:end]
        ranges = _sentence_ranges(inside, start, end)
        document = Document(name, text, None, np.array(ranges) if ranges else None, attributes)
        raws = [RawSpan(span, None, line_of(one.at)) for span, one in zip(spans, elements, strict=True)]
        entry = Entry(Annotation(spans, rejected=lost or ()), annotator, raws=raws, placed=spans)
        yield Record(document, [entry], line_of(holder.at) if holder else None)


def _depth(markup: Markup) -> int:
    edges = sorted(edge for element in markup.elements for edge in ((element.start, 1), (element.end, -1)))
    return max(accumulate(step for _, step in edges), default=0)


def _note_layout(reading: Reading, markup: Markup, marks: list[Element]) -> None:
    names = {element.name for element in markup.elements} - {mark.name for mark in marks}
    if names:
        shown = listing([f"<{name}>" for name in sorted(names)], 12)
        reading.note("info", "layout-tags", f"These tags were read as layout, not as spans: {shown}.")


Part = tuple[int, int, Element | None]


def _documents(markup: Markup, marks: list[Element], *, rooted: bool, whole: bool) -> list[Part]:
    """Document elements; else the whole file; else, in a lone file without a root, its lines."""
    text = markup.text
    parts: list[Part] = []
    for element in markup.elements:
        is_document = element.name.lower() in DOCUMENTS and is_structure(element.name)
        if is_document and (not parts or element.start >= parts[-1][1]):
            parts.append((element.start, element.end, element))
    if parts:
        return [part for part in parts if text[part[0] : part[1]].strip()]
    if rooted or whole:
        return [(0, len(text), None)] if text.strip() else []
    index = reach = 0
    for line in re.finditer(r"[^\r\n]+", text):
        if parts and reach > line.start():
            parts[-1] = (parts[-1][0], line.end(), None)
        elif line[0].strip():
            parts.append((*line.span(), None))
        while index < len(marks) and marks[index].start < line.end():
            reach, index = max(reach, marks[index].end), index + 1
    return parts


def _dealt(
    reading: Reading, parts: list[Part], marks: list[Element], line_of: Callable[[int], int]
) -> list[list[Element]]:
    """The marks of each document."""
    found: list[list[Element]] = [[] for _ in parts]
    starts = [start for start, _, _ in parts]
    for mark in marks:
        index = bisect_right(starts, mark.start) - 1
        if mark.start == mark.end:
            reading.skip("empty-span", f"The tag <{mark.name}> holds no text.", line_of(mark.at))
        elif index >= 0 and mark.end <= parts[index][1]:
            found[index].append(mark)
        else:
            message = f"The tag <{mark.name}> does not lie inside one document."
            reading.skip("offset-outside-text", message, line_of(mark.at))
    return found


def _rejected(
    reading: Reading, markup: Markup, parts: list[Part], marks: list[Element], dealt: list[list[Element]]
) -> list[list[Rejected]]:
    """For each document, the marks that begin in it and were left out, and its tags with no partner."""
    placed = {mark.at for own in dealt for mark in own}
    unpaired = attempts([problem for problem in markup.problems if not is_structure(problem.name)])
    found: list[list[Rejected]] = [[] for _ in parts]
    starts = [start for start, _, _ in parts]
    for mark in (*marks, *unpaired) if parts else ():
        if mark.at not in placed:
            label, words = mark.span(reading.options.label_field).label, markup.text[mark.start : mark.end]
            found[max(bisect_right(starts, mark.start) - 1, 0)].append(unreadable("entity", label, words))
    return found


def _sentence_ranges(sentences: list[Element], start: int, end: int) -> list[Fragment]:
    ranges: list[Fragment] = []
    for sentence in sentences:
        if (ranges[-1][1] if ranges else 0) <= sentence.start - start < sentence.end - start <= end - start:
            ranges.append((sentence.start - start, sentence.end - start))
    return ranges


FORMAT = Format("inline", "Inline XML", _SUFFIXES, sniff, read)
