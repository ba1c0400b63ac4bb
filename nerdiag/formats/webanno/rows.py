"""The text of a WebAnno TSV file, rebuilt from its sentences, and where each row lies in it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from nerdiag.core.wording import quote
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.offsets.evidence import same_words
from nerdiag.formats.webanno.cells import unescape

_ROW = re.compile(r" *(\d+-\d+(?:\.\d+)?) *\t *(\d{1,12})-(\d{1,12}) *\t(.*)", re.DOTALL)
# Gaps between sentences are padded, and a wrong offset must not fill the memory.
MAX_PADDING = 20_000_000


@dataclass(slots=True)
class TsvRow:
    """A token, or a part of one. Its offsets are the file's until `rebuild` makes them code points."""

    id: str
    begin: int
    end: int
    word: str
    cells: list[str]
    line: int

    @property
    def is_token(self) -> bool:
        return "." not in self.id


@dataclass
class Sentence:
    lines: list[str] = field(default_factory=list)
    rows: list[TsvRow] = field(default_factory=list)
    begin: int = 0
    end: int = 0


def read_sentences(
    reading: Reading, lines: list[str], width: int, unescape_text: Callable[[str], str]
) -> Iterator[Sentence]:
    """The sentences, each row with `width` cells after its token."""
    sentence = Sentence()
    for number, line in enumerate(lines, 1):
        found = _ROW.fullmatch(line)
        if line.startswith("#Text="):
            if sentence.rows:
                yield sentence
                sentence = Sentence()
            sentence.lines.append(unescape_text(unpadded(line.removeprefix("#Text="))))
        elif found:
            if sentence.rows and not sentence.lines and found[1].endswith("-1"):
                yield sentence
                sentence = Sentence()
            word, *cells = found[4].split("\t")
            while len(cells) > width and not cells[-1].strip():
                cells.pop()
            # Tokens are written unescaped, so one may hold a tab.
            surplus = len(cells) - width
            if surplus > 0 and len(word) < int(found[3]) - int(found[2]):
                word, cells = "\t".join([word, *cells[:surplus]]), cells[surplus:]
            if len(cells) != width:
                message = f"This row has {len(cells)} annotation columns, and the header lists {width}."
                reading.skip("bad-row", message, number)
                cells = ["_"] * width
            sentence.rows.append(
                TsvRow(found[1], int(found[2]), int(found[3]), word.strip(" ") or word, cells, number)
            )
        elif line.strip() and not line.startswith("#"):
            reading.skip("bad-row", "This line is not a row such as 1-1<TAB>0-3<TAB>word.", number)
    if sentence.rows:
        yield sentence


def unpadded(text: str) -> str:
    """A real tab is escaped, so bare ones at the end are a spreadsheet's padding."""
    return text.rstrip("\t")


def rebuild(reading: Reading, sentences: list[Sentence]) -> str:
    """The text, with whitespace standing for whatever lay between sentences."""
    pieces: list[str] = []
    length = reached = padding = 0
    for sentence in sentences:
        begin = sentence.rows[0].begin
        text = "\n".join(sentence.lines) if sentence.lines else _from_tokens(sentence.rows)
        gap = begin - reached
        if gap < 0 or padding + gap > MAX_PADDING:
            message = "This sentence's offsets do not follow from the one before. It was put right after it."
            reading.note("warning", "sentence-moved", message, sentence.rows[0].line)
            gap = 1
        reached = begin + _locate(reading, sentence, text)
        padding += gap
        pieces += [gap_between_sentences(gap, first=not pieces), text]
        sentence.begin, sentence.end = length + gap, length + gap + len(text)
        length = sentence.end
        for row in sentence.rows:
            row.begin, row.end = row.begin + sentence.begin, row.end + sentence.begin
    return "".join(pieces)


def gap_between_sentences(size: int, *, first: bool) -> str:
    return " " * size if first else "\n".ljust(size)[:size]


def _from_tokens(rows: list[TsvRow]) -> str:
    tokens = [row for row in rows if row.is_token]
    ends = [tokens[0].begin, *(row.end for row in tokens)] if tokens else []
    return "".join(" " * min(row.begin - end, 100) + row.word for end, row in zip(ends, tokens, strict=False))


def _locate(reading: Reading, sentence: Sentence, text: str) -> int:
    """Turn the rows' offsets into code points of `text`, and give its length as the file counts it."""
    rows, base = sentence.rows, sentence.rows[0].begin
    units = list(accumulate((1 + (letter > "\uffff") for letter in text), initial=0))
    stated = [(bisect_left(units, row.begin - base), bisect_left(units, row.end - base)) for row in rows]
    if all(spells(text[begin:end], row.word) for row, (begin, end) in zip(rows, stated, strict=True)):
        edges, size = stated, units[-1]
    elif found := _by_words(rows, text):
        message = "The offsets of this sentence do not fit its text, so its tokens were found by their words."
        if reading.is_first(f"webanno drift {reading.source.name}"):
            reading.note("warning", "offset-drift", f"{message} So were any others like it.", rows[0].line)
        edges, size = found, max(row.end for row in rows) - base
    else:
        odd = next(row for row, (a, b) in zip(rows, stated, strict=True) if not spells(text[a:b], row.word))
        message = f"The token {quote(odd.word)} is not in its #Text= line. The offsets were kept."
        reading.note("warning", "quote-mismatch", message, odd.line)
        edges, size = [(min(begin, len(text)), min(end, len(text))) for begin, end in stated], units[-1]
    for row, (begin, end) in zip(rows, edges, strict=True):
        row.begin, row.end = begin, end
    return size


def spells(text: str, word: str) -> bool:
    return same_words(text, word) or same_words(text, unescape(word))


def _by_words(rows: list[TsvRow], text: str) -> list[tuple[int, int]] | None:
    edges = []
    reached = shift = 0
    for row in rows:
        word = row.word if row.word in text else unescape(row.word)
        begin = text.find(word, reached if row.is_token else max(0, row.begin + shift - 2))
        if begin < 0:
            return None
        if row.is_token:
            reached, shift = begin + len(word), begin - row.begin
        edges.append((begin, begin + len(word)))
    return edges
