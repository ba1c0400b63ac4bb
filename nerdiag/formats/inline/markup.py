"""Text with tags in it, such as `<PER>Ada</PER> left`, as people and language models write it.

This is not an XML parser: markup of this kind often has no root, bare ampersands and crossing tags, and
its line ends must stay as they are. No entity is expanded beyond the standard named and numeric ones.
"""

import html.entities
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from nerdiag.corpus.span import Span

# These say only "something is marked here", and give the label in an attribute.
GENERIC_ELEMENTS = frozenset({
    "annotation", "cons", "e", "enamex", "ent", "entity", "mark", "mention", "name", "ne", "numex", "phi",
    "rs", "span", "tag", "term", "timex",
})  # fmt: skip
_LABEL_ATTRIBUTES = ("label", "type", "class", "category", "categ", "sem", "tag")

_ATTRIBUTE = r"""([^\s=<>/"']++)\s*+=\s*+(?:"([^"<]*+)"|'([^'<]*+)'|([^\s"'<>]++))"""
_ATTRIBUTES = re.compile(_ATTRIBUTE)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
_ASIDES = r"<!--.*?(?:-->|\Z)|<\?[^<>]*+>|<!DOCTYPE[^<>\[]*+(?:\[.*?(?:\]\s*>|\Z)|>)"
_CDATA = r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
_NAME = r"[^\W\d][\w.:\-]*+"


@dataclass(slots=True)
class Element:
    """A pair of tags. `start` and `end` index the plain text, and `at` the marked-up one."""

    name: str
    attributes: Mapping[str, str]
    start: int
    end: int
    at: int

    def span(self, label_attribute: str | None = None) -> Span:
        keys = {key.lower(): key for key, value in self.attributes.items() if value.strip()}
        generic = _LABEL_ATTRIBUTES if self.name.lower() in GENERIC_ELEMENTS else ()
        wanted = (label_attribute.lower(), *generic) if label_attribute else generic
        key = next((keys[name] for name in wanted if name in keys), None)
        rest = {name: value for name, value in self.attributes.items() if name not in (key, "id")}
        label = self.name if key is None else self.attributes[key].strip()
        return Span.at(self.start, self.end, label, id=self.attributes.get("id"), attributes=rest or None)


@dataclass(frozen=True, slots=True)
class Problem:
    """A tag with no partner, as an element that holds no text."""

    element: Element
    closing: bool

    @property
    def name(self) -> str:
        return self.element.name

    @property
    def at(self) -> int:
        return self.element.at

    @property
    def message(self) -> str:
        if self.closing:
            return f"The tag </{self.name}> closes nothing."
        return f"The tag <{self.name}> is never closed."


@dataclass(frozen=True, slots=True)
class Markup:
    text: str
    elements: list[Element]
    problems: list[Problem]


def parse_markup(marked: str, *, labels: Collection[str] | None = None) -> Markup:
    """The text without its tags, and what they marked. Tags may nest and cross; this never fails.

    With `labels`, only those and the generic elements (`<span class="…">`) are tags, whatever their case,
    and a label may hold spaces. A tag with no partner is removed and listed in `problems`.
    """
    pieces: list[str] = []
    elements: list[Element] = []
    problems: list[Problem] = []
    still_open: dict[str, list[Element]] = defaultdict(list)
    length = done = 0
    for match in _tag_pattern(labels).finditer(marked):
        pieces.append(_unescaped(marked[done : match.start()]) + (match["cdata"] or ""))
        length, done = length + len(pieces[-1]), match.end()
        if not (name := match["name"]):
            continue
        waiting = still_open[name.casefold()]
        if not match["closing"]:
            pairs = _ATTRIBUTES.findall(match["attributes"])
            attributes = {key: _unescaped("".join(values)) for key, *values in pairs}
            elements.append(
                Element(name, attributes, length, length if match["empty"] else -1, match.start())
            )
            if not match["empty"]:
                waiting.append(elements[-1])
        elif waiting:
            waiting.pop().end = length
        else:
            problems.append(Problem(Element(name, {}, length, length, match.start()), True))
    problems += [
        Problem(replace(element, end=element.start), False) for element in elements if element.end < 0
    ]
    return Markup(
        "".join([*pieces, _unescaped(marked[done:])]),
        [element for element in elements if element.end >= 0],
        sorted(problems, key=lambda problem: problem.at),
    )


def attempts(problems: Sequence[Problem]) -> list[Element]:
    """One element for each span that tags with no partner stand for: `<PER>Ada</LOC>` is one."""
    failed: list[Problem] = []
    for before, problem in pairwise([None, *problems]):
        if problem and not (problem.closing and before and not before.closing):
            failed.append(problem)
    return [problem.element for problem in failed]


def _tag_pattern(labels: Collection[str] | None) -> re.Pattern[str]:
    names = _NAME
    if labels is not None:
        names = "|".join(map(re.escape, sorted({*filter(None, labels), *GENERIC_ELEMENTS}, key=len)[::-1]))
    tag = rf"<(?P<closing>/)?(?P<name>{names})(?P<attributes>(?:\s+{_ATTRIBUTE})*)\s*+(?P<empty>/)?>"
    return re.compile(f"{_ASIDES}|{_CDATA}|{tag}", re.DOTALL | re.IGNORECASE)


def _unescaped(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(match: re.Match[str]) -> str:
    body = match[0][1:-1]
    if not body.startswith("#"):
        return html.entities.html5.get(f"{body};", match[0])
    # html.unescape drops control characters, which would move every later offset.
    code = int(body[2:], 16) if body[1] in "xX" else int(body[1:])
    return chr(code) if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else "\ufffd"
