"""The rows of a WebAnno TSV file that needs no repair, read by columns, which is several times faster."""

import re
from collections.abc import Callable
from functools import cache
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from nerdiag.corpus.arrays import Ints
from nerdiag.corpus.tokenizer import code_points
from nerdiag.formats.webanno.rows import MAX_PADDING, TsvRow, gap_between_sentences, spells, unpadded

_COMMENTS = r"(?>(?:(?:#(?!Text=).*+)?\n)*)"
_END = re.compile(_COMMENTS)


class RegularRows(NamedTuple):
    """Offsets are code points of `text`. Only the `marked` rows have annotations."""

    text: str
    sentences: Ints
    tokens: Ints
    marked: list[TsvRow]


@cache
def _sentence(width: int) -> re.Pattern[str]:
    row = rf"[0-9]++-[0-9]++(?:\.[0-9]++)?\t[0-9]{{1,12}}+-[0-9]{{1,12}}+(?:\t[^\t\n]++){{{width + 1}}}\t?\n"
    return re.compile(rf"{_COMMENTS}((?>(?:#Text=.*+\n)+))((?>(?:{row})+))")


def regular_rows(content: str, width: int, unescape_text: Callable[[str], str]) -> RegularRows | None:
    """None wherever `read_sentences` and `rebuild` might have something to mend or report."""
    content += "\n"
    texts, blocks, sizes, first_lines = [], [], [], []
    reached, line = 0, 1
    while found := _sentence(width).match(content, reached):
        said = found[1][len("#Text=") : -1].split("\n#Text=")
        texts.append("\n".join([unescape_text(unpadded(one)) for one in said]))
        blocks.append(found[2])
        sizes.append(found[2].count("\n"))
        first_lines.append(line + content.count("\n", reached, found.start(2)))
        reached, line = found.end(), first_lines[-1] + sizes[-1]
    if not texts or not _END.fullmatch(content, reached):
        return None
    cells, step = "".join(blocks).replace("\t\n", "\n").replace("\n", "\t").split("\t")[:-1], width + 3
    ids, words = cells[::step], cells[2::step]
    edges = np.fromstring("-".join(cells[1::step]).replace("-", " "), np.int64, sep=" ").reshape(-1, 2)
    firsts = np.cumsum(sizes) - sizes
    if not (laid_out := _laid_out(texts, np.repeat(np.arange(len(sizes)), sizes), firsts, edges)):
        return None
    text, sentences, edges = laid_out
    begins, ends = edges.T.tolist()
    covered = [text[begin:end] for begin, end in zip(begins, ends, strict=True)]
    if covered != words and not all(map(spells, covered, (word.strip(" ") or word for word in words))):
        return None
    lines = (np.repeat(first_lines - firsts, sizes) + np.arange(len(ids))).tolist()
    used = {at for own in range(3, step) for at in compress(count(), map("_".__ne__, cells[own::step]))}
    marked = [
        TsvRow(ids[at], begins[at], ends[at], words[at], cells[at * step + 3 : (at + 1) * step], lines[at])
        for at in sorted(used)
    ]
    tokens = edges[["." not in one for one in ids]] if "." in "".join(ids) else edges
    return RegularRows(text, sentences, tokens, marked)


def _laid_out(texts: list[str], sentence: Ints, firsts: Ints, edges: Ints) -> tuple[str, Ints, Ints] | None:
    """The text, with its sentences and rows in code points, if each lies where the file says."""
    begins = edges[firsts, 0]
    ends = begins + [len(one.encode("utf-16-le", "surrogatepass")) // 2 for one in texts]
    gaps = begins - np.append(0, ends[:-1])
    is_inside = (begins[sentence, None] <= edges) & (edges <= ends[sentence, None])
    if gaps.min() < 0 or gaps.sum() > MAX_PADDING or not is_inside.all():
        return None
    pieces = enumerate(zip(gaps.tolist(), texts, strict=True))
    text = "".join([gap_between_sentences(gap, first=not at) + own for at, (gap, own) in pieces])
    sentences = np.column_stack([begins, ends])
    if len(text) == ends[-1]:
        return text, sentences, edges
    units = np.append(0, np.cumsum(1 + (code_points(text) > 0xFFFF)))
    return text, units.searchsorted(sentences), units.searchsorted(edges)
