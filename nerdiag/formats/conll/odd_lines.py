"""The lines of a column file that are not plain rows: comments, markers, headings and ragged rows."""

from collections import defaultdict
from dataclasses import dataclass, field

from nerdiag.core.wording import count, quote
from nerdiag.corpus.arrays import Ints
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.tag_spelling import parse_tag
from nerdiag.formats.conll.column_kinds import is_typed
from nerdiag.formats.conll.layout import KEYED_COMMENT, MARKER, Layout, split_row


@dataclass
class OddLines:
    """Sorts the irregular lines into rows, blanks, markers and comments.

    `rows` and `blanks` count lines from 0.
    """

    reading: Reading
    written: bytes
    newlines: Ints
    layout: Layout
    quoted: bool
    rows: dict[int, list[str]] = field(default_factory=dict)
    blanks: list[int] = field(default_factory=list)
    markers: list[int] = field(default_factory=list)
    comments: list[tuple[int, str, str]] = field(default_factory=list)
    faults: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    last_comment: int = -2

    def line(self, number: int) -> str:
        return self.written[self.newlines[number] + 1 : self.newlines[number + 1]].decode()

    def take(self, number: int, after_break: bool) -> None:
        line = self.line(number)
        cells = split_row(line, self.layout.separator, self.quoted)
        if not "".join(cells[self.layout.numbered and line[:1].isdigit() :]).strip():
            self.blanks.append(number)
        elif line.lstrip().startswith(MARKER):
            self.markers.append(number + 1)
            self.last_comment = number
        elif number in self.layout.preamble or cells == ["```"]:
            self.faults["header"].append(number)
        elif line[0] == "#" and self._is_comment(number, cells, after_break):
            self.last_comment = number
            if keyed := KEYED_COMMENT.match(line):
                self.comments.append((number + 1, keyed[1], (keyed[2] or "").strip()))
            elif line.split()[:2] == ["#", "newdoc"]:
                self.comments.append((number + 1, "newdoc id", ""))
        elif self._continues_text(number, cells):
            self.last_comment = number
            line_of_key, key, start = self.comments.pop()
            self.comments.append((line_of_key, key, f"{start} {line.strip()}"))
            self.faults["broken comment"].append(number)
        else:
            self.rows[number] = self._row(number, cells)

    def _continues_text(self, number: int, cells: list[str]) -> bool:
        """A sentence with a line break in it spills out of its `# text =` comment."""
        if number - 1 != self.last_comment or not self.comments or self.comments[-1][1] != "text":
            return False
        several_words = " " in self.line(number).strip()
        return several_words and not any(
            cell == "O" or is_typed(cell) for cell in [*cells, *cells[-1].split()[-1:]]
        )

    def _is_comment(self, number: int, cells: list[str], after_break: bool) -> bool:
        layout = self.layout
        if KEYED_COMMENT.match(self.line(number)):
            return True
        if layout.numbered:
            return not (layout.padded and " " not in cells[0] and len(cells) > layout.token)
        if len(cells) > layout.tags[0] and len(cells) <= layout.width and parse_tag(cells[layout.tags[0]]):
            return False
        whole = len(cells) == layout.width or (layout.padded and layout.separator in self.line(number))
        if whole and cells[0].count(" ") == 0 and layout.separator != " ":
            return False
        return after_break or number - 1 in (self.last_comment, *self.blanks[-1:], *layout.preamble)

    def _row(self, number: int, cells: list[str]) -> list[str]:
        line = self.line(number)
        cells = split_row(line, " ") if is_spaced(line, cells, self.layout) else cells
        cells = fitted(line, cells, self.layout)
        if len(cells) > self.layout.width:
            self.faults["extra"].append(number)
        return cells[: self.layout.width]

    def report(self) -> None:
        reading = self.reading
        for number in self.faults["header"]:
            if reading.is_first(f"header {self.line(number)}"):
                words = quote(" ".join(self.line(number).split()))
                reading.note(
                    "info", "header-row", f"{words} was taken for a heading, not a token.", number + 1
                )
        if lines := self.faults["broken comment"]:
            message = f"{count(len(lines), 'line')} without a tag, first here, joined the comment above."
            reading.note("warning", "broken-comment", message, lines[0] + 1)
        if lines := self.faults["extra"]:
            message = f"There is text after the last column in {count(len(lines), 'row')}, first here."
            reading.skip("extra-cells", message, lines[0] + 1)


def is_spaced(line: str, cells: list[str], layout: Layout) -> bool:
    """Whether a row has spaces in place of its file's separator."""
    if layout.ragged or layout.separator == " " or len(cells) != 1 or layout.separator in line:
        return False
    spaced = split_row(line, " ")
    return len(spaced) >= layout.width and parse_tag(spaced[layout.tags[-1] - layout.width]) is not None


def fitted(line: str, cells: list[str], layout: Layout) -> list[str]:
    """The cells of a line, each in its column. Any beyond the last column are not read."""
    if layout.ragged:
        return [*cells, *[""] * layout.width][: layout.width]
    token, surplus = layout.token, len(cells) - layout.width
    if surplus > 0 and layout.width == 4 and cells[1:3] == ["-X-", "_"] and is_typed(cells[3]):
        # Label Studio writes a label's spaces as they are.
        return [*cells[:3], " ".join(cells[3:])]
    if surplus > 0:
        may_shift = layout.separator != "\t" or not cells[layout.tags[0]]
        shifted = may_shift and all(parse_tag(cells[column + surplus]) for column in layout.tags)
        if shifted or not all(parse_tag(cells[column]) for column in layout.tags):
            glue = layout.separator.replace("\t", " ")
            word = glue.join(cells[token : token + surplus + 1]).strip(" ")
            return [*cells[:token], word, *cells[token + surplus + 1 :]]
    if surplus < 0:
        tag = parse_tag(cells[-1])
        tagged = tag is not None and (cells[-1] == "O" or (len(cells[-1]) > 2 and not tag.mended))
        if layout.separator == " " and surplus == -1 and tagged and (line[0] in " \t" or len(cells) == 1):
            cells = [*cells[:token], "", *cells[token:]]
        elif tagged and not layout.padded and 1 < len(cells) <= layout.tags[0]:
            cells = [*cells[:-1], *[""] * (layout.tags[0] - len(cells) + 1), cells[-1]]
    return [*cells, *[""] * (layout.width - len(cells))]
