"""Spans as ranges, positions, masks and markup, each spelt like a value that the file has."""

import re
from collections.abc import Sequence
from typing import Any

from nerdiag.corpus.span import Fragment, Span
from nerdiag.corpus.token_layout import TokenSpan
from nerdiag.formats.common.edits import spliced
from nerdiag.formats.common.json_patching import like
from nerdiag.formats.common.tag_edits import TagStyle, retagged
from nerdiag.formats.common.tag_spelling import UNTYPED
from nerdiag.formats.common.tags import TagColumn
from nerdiag.formats.mapped import values
from nerdiag.formats.mapped.markup import unmarked
from nerdiag.formats.mapped.writeback.draft import Unwritable

_ONE_RANGE = re.compile(r"([(\[]?)\d+(\s*[-–~:,_ ]\s*)\d+([)\]]?)")
# What stands before and after a span's words, with a label and without.
_MARKUP = {
    "tags": [("<{}>", "</{}>")],
    "links": [("[", "]({})")],
    "braces": [("{{", "|{}}}"), ("{{", "}}")],
    "double-square": [("[[", "|{}]]"), ("[[", "]]")],
    "stars": [("**", "**")],
    "label-after": [("[", "]{}")],
    "label-first": [("[{} ", "]")],
    "square": [("[", "|{}]"), ("[", "]")],
}


def as_ranges(ranges: Sequence[Fragment], model: Any) -> Any:
    if isinstance(model, list):
        pairs = [list(one) for one in ranges]
        return pairs[0] if len(pairs) == 1 and model and not isinstance(model[0], list) else pairs
    if values.labelled_ranges(model):
        raise Unwritable("a cell lists ranges together with their labels")
    found = list(_ONE_RANGE.finditer(written := str(model or "")))
    before, between, after = found[0].groups() if found else ("", "-", "")
    glue = written[found[0].end() : found[1].start()] if len(found) > 1 else ";"
    return glue.join(f"{before}{start}{between}{end}{after}" for start, end in ranges)


def as_positions(ranges: Sequence[Fragment], model: Any) -> Any:
    positions = sorted({at for start, end in ranges for at in range(start, end)})
    if isinstance(model, list):
        return [like(model[0] if model else 0, at) for at in positions]
    return _glue(str(model or "")).join(map(str, positions))


def _glue(cell: str) -> str:
    return found[0] if (found := re.search(r"(?<=\d)[\s,;]+(?=\d)", cell)) else ","


def as_mask(spans: Sequence[TokenSpan], given: Any, model: Any) -> Any:
    """`given` is the mask so far, and `model` one with a span."""
    cells, example = values.as_mask(given), values.as_mask(model)
    if not isinstance(cells, list):
        raise Unwritable("a mask is missing")
    if any(isinstance(one, str) and not one.isdecimal() for one in (*cells, *(example or ()))):
        style = TagStyle.of(TagColumn.of([[str(one) for one in example or cells]]))
        done = retagged([str(one) for one in cells], spans, style)
        mask: list[Any] = done.tags
    else:
        marked = {at for first, stop, _ in spans for at in range(first, stop)}
        mask = [
            one if (str(one) == "1") == (at in marked) else like(one, int(at in marked))
            for at, one in enumerate(cells)
        ]
    if sorted(at for at, _ in values.masked(mask)) != sorted(span[:2] for span in spans):
        raise Unwritable("a mask cannot hold spans that overlap or touch")
    return _glue(given).join(map(str, mask)) if isinstance(given, str) else mask


def as_markup(spans: Sequence[Span], given: str, model: str, brackets: str, *, has_labels: bool) -> str:
    """Unless the markup `has_labels`, they stand in another field, and its own stay as in the `model`."""
    text, old = unmarked(given, brackets)
    example, shown = (text, old) if old else unmarked(model, brackets)
    form = next(
        (one for one in _MARKUP[brackets] if _marked(example, shown, one) == (given if old else model)), None
    )
    if form is None:
        raise Unwritable("its markup is spelt in an unusual way")
    usual = shown[0][2] if shown else None
    wanted = [(one.start, one.end, one.label if has_labels and usual else usual) for one in spans]
    written = _marked(text, wanted, form)
    found = unmarked(written, brackets)
    is_lost = has_labels and not usual and any(one.label != UNTYPED for one in spans)
    if is_lost or found[0] != text or set(found[1]) != set(wanted):
        raise Unwritable("its markup cannot hold these labels, or spans that overlap")
    return written


def _marked(text: str, spans: Sequence[tuple[int, int, str | None]], form: tuple[str, str]) -> str:
    order = sorted(spans, key=lambda span: (span[0], -span[1]))
    closing = [(end, end, form[1].replace("{}", label or "")) for _, end, label in reversed(order)]
    return spliced(
        text, closing + [(start, start, form[0].replace("{}", label or "")) for start, _, label in order]
    )
