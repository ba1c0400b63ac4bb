"""The text that an annotator saw, and where a region lies in it: plain text, paragraphs or HTML."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from html.parser import HTMLParser
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from nerdiag.corpus.span import Fragment
from nerdiag.formats.common.json_input import Malformed, get_int
from nerdiag.formats.common.offsets.evidence import fits

Medium = Literal["text", "paragraphs", "html"]
Content = str | list[str]

_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
_BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "dd", "div", "dl", "dt", "figure", "footer", "form", "h1",
    "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section", "table",
    "td", "th", "tr", "ul",
})  # fmt: skip
_CLOSES = {"li": "li", "dt": "dt dd", "dd": "dt dd", "td": "td th", "th": "td th", "tr": "td th tr"}
_HEAD = re.compile(r"\A.*?<body\b[^>]*>", re.DOTALL | re.IGNORECASE)


def medium_of(value: Mapping[str, Any]) -> Medium:
    """What a region was drawn on. Its `start` is an offset, a paragraph's number or an XPath."""
    if "startOffset" not in value and "globalOffsets" not in value:
        return "text"
    return "paragraphs" if str(value["start"]).isdecimal() else "html"


def contents(data: Mapping[str, Any], prefix: str = "") -> dict[str, Content]:
    """Each field that could be shown, by its dotted path. A list of turns has one for each of their keys."""
    found: dict[str, Content] = {}
    for key, value in data.items():
        if isinstance(value, str):
            found[prefix + key] = value
        elif isinstance(value, dict):
            found |= contents(value, f"{prefix}{key}.")
        elif isinstance(value, list) and all(isinstance(turn, dict) for turn in value):
            for name in {name: None for turn in value for name in turn if isinstance(turn[name], str)}:
                found[f"{prefix}{key}.{name}"] = [str(turn.get(name) or "") for turn in value]
    return found


def _after_utf16(text: str, start: int, units: int) -> int:
    """The position that is so many UTF-16 units after `start`."""
    passed = text[start : start + units].encode("utf-16-le")[: 2 * units]
    return start + len(passed.decode("utf-16-le", "ignore"))


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class PlainText:
    """A <Text>. Its offsets are the file's own, and are checked later."""

    def __init__(self, text: str) -> None:
        self.text = text

    def locate(self, value: Mapping[str, Any]) -> Fragment:
        return get_int(value, "start"), get_int(value, "end")

    def place(self, start: int, end: int) -> dict[str, Any]:
        """The inverse of `locate`."""
        return {"start": start, "end": end}

    def quote(self, value: Mapping[str, Any]) -> str | None:
        return value["text"] if isinstance(value.get("text"), str) else None

    def _best(self, value: Mapping[str, Any], places: list[Fragment]) -> Fragment:
        words = self.quote(value)
        return next((one for one in places if words and fits(self.text, (one,), words)), places[0])


class Paragraphs(PlainText):
    """<Paragraphs>, one to a line. Offsets start again in each, in UTF-16 units unless a quote objects."""

    def __init__(self, turns: list[str]) -> None:
        super().__init__("\n".join(turns))
        self._turns = turns
        self._starts = list(accumulate((len(turn) + 1 for turn in turns), initial=0))

    def locate(self, value: Mapping[str, Any]) -> Fragment:
        (start, start_16), (end, end_16) = self._edge(value, "start"), self._edge(value, "end")
        return self._best(value, [(start_16, end_16), (start, end)])

    def place(self, start: int, end: int) -> dict[str, Any]:
        first, last = (bisect_right(self._starts, edge) - 1 for edge in (start, end))
        return {
            "start": str(first),
            "end": str(last),
            "startOffset": _utf16_length(self.text[self._starts[first] : start]),
            "endOffset": _utf16_length(self.text[self._starts[last] : end]),
        }

    def quote(self, value: Mapping[str, Any]) -> str | None:
        # A selection across turns also takes in the speakers' names.
        return super().quote(value) if value["start"] == value.get("end") else None

    def _edge(self, value: Mapping[str, Any], side: str) -> tuple[int, int]:
        turn, offset = get_int(value, side), get_int(value, f"{side}Offset")
        if not 0 <= turn < len(self._turns):
            raise Malformed(f"the task has no paragraph {turn}.")
        if not 0 <= offset <= len(self._turns[turn].encode("utf-16-le")) // 2:
            raise Malformed(f"paragraph {turn} has no offset {offset}.")
        return self._starts[turn] + offset, _after_utf16(self.text, self._starts[turn], offset)


class HyperText(PlainText):
    """<HyperText> without its markup, with a line break between blocks.

    Label Studio's global offsets count the characters of the body's text nodes, and one for each <br>.
    The offsets that go with an XPath count UTF-16 units.
    """

    def __init__(self, markup: str) -> None:
        self._page = _Page()
        self._page.feed(_HEAD.sub("", markup).replace("\r\n", "\n"))
        self._page.close()
        super().__init__("".join(self._page.shown))
        self._counted = "".join(self._page.counted)

    def locate(self, value: Mapping[str, Any]) -> Fragment:
        places = [(self._shown(start, True), self._shown(end, False)) for start, end in self._global(value)]
        if not places:
            raise Malformed("its XPath leads nowhere in the task's HTML, and it has no global offsets.")
        return self._best(value, places)

    def place(self, start: int, end: int) -> dict[str, Any]:
        (first, low), (last, high) = self._in_node(start, True), self._in_node(end, False)
        paths = self._page.paths
        return {
            "start": first,
            "end": last,
            "startOffset": _utf16_length(self._counted[paths[first] : low]),
            "endOffset": _utf16_length(self._counted[paths[last] : high]),
            "globalOffsets": {"start": low, "end": high},
        }

    def _in_node(self, position: int, is_start: bool) -> tuple[str, int]:
        """The text node at an edge, and the edge's global offset. A line break between two is in neither."""
        nodes = self._page.text_nodes
        if is_start:
            at = min(bisect_right(nodes, position, key=lambda node: node.end), len(nodes) - 1)
        else:
            at = max(bisect_left(nodes, position, key=lambda node: node.start) - 1, 0)
        node = nodes[at]
        return node.path, node.counted + min(max(position, node.start), node.end) - node.start

    def _global(self, value: Mapping[str, Any]) -> Iterator[Fragment]:
        """By its XPaths first, as in Label Studio."""
        start, end = (self._page.paths.get(str(value.get(side)).rstrip("/")) for side in ("start", "end"))
        if start is not None and end is not None and "startOffset" in value:
            yield (
                _after_utf16(self._counted, start, get_int(value, "startOffset")),
                _after_utf16(self._counted, end, get_int(value, "endOffset")),
            )
        if given := value.get("globalOffsets"):
            yield get_int(given, "start"), get_int(given, "end")

    def _shown(self, offset: int, is_start: bool) -> int:
        counted, shown = self._page.node_starts
        node = max(0, (bisect_right if is_start else bisect_left)(counted, offset) - 1)
        return shown[node] + offset - counted[node]


class _TextNode(NamedTuple):
    """Its XPath, its global offset, and its range in the text."""

    path: str
    counted: int
    start: int
    end: int


class _Page(HTMLParser):
    """`paths` has each node's global offset, and `node_starts` each shown one's with its place in the text.

    `counted` is all that global offsets count.
    """

    def __init__(self) -> None:
        super().__init__()
        self.shown: list[str] = []
        self.counted: list[str] = []
        self.paths = {"": 0}
        self.node_starts = [0], [0]
        self.text_nodes: list[_TextNode] = []
        self._text_path = ""
        self._open: list[tuple[str, str, Counter[str]]] = [("", "", Counter())]
        self._counted = self._length = 0
        self._in_text = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("html", "head", "body"):
            return
        # Browsers supply the end tags, and the <tbody>, that a page leaves out.
        while self._open[-1][0] in (*_CLOSES.get(tag, "").split(), *("p",) * (tag in _BLOCKS)):
            self._open.pop()
        if tag == "tr" and self._open[-1][0] == "table":
            self.handle_starttag("tbody", [])
        path = self._child(tag)
        self._at_tag(tag)
        if tag == "br":
            self._add("\n")
        elif tag not in _VOID:
            self._open.append((tag, path, Counter()))

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth][0] == tag:
                del self._open[depth:]
                self._at_tag(tag)
                return

    def handle_comment(self, data: str) -> None:
        self._in_text = False

    def handle_data(self, data: str) -> None:
        if not self._in_text:
            self._text_path = self._child("text()")
        self._in_text = True
        if self._open[-1][0] in ("script", "style", "title"):
            self.counted.append(data)
            self._counted += len(data)
        else:
            edges = self._length, self._length + len(data)
            self.text_nodes.append(_TextNode(self._text_path, self._counted, *edges))
            self._add(data)

    def _child(self, name: str) -> str:
        _, parent, seen = self._open[-1]
        seen[name] += 1
        self.paths[path := f"{parent}/{name}[{seen[name]}]"] = self._counted
        return path

    def _at_tag(self, tag: str) -> None:
        self._in_text = False
        if tag in _BLOCKS and self.shown and not self.shown[-1].endswith("\n"):
            self.shown.append("\n")
            self._length += 1

    def _add(self, text: str) -> None:
        self.node_starts[0].append(self._counted)
        self.node_starts[1].append(self._length)
        self.shown.append(text)
        self.counted.append(text)
        self._counted, self._length = self._counted + len(text), self._length + len(text)


def shown(content: Content, medium: Medium) -> PlainText:
    if isinstance(content, list):
        return Paragraphs(content)
    return HyperText(content) if medium == "html" else PlainText(content)
