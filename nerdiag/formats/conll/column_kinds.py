"""Tell the columns of entity tags from parts of speech, chunks and filler."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from nerdiag.formats.common.tag_spelling import parse_tag

CONLLU_NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
HIPE_LEVELS = ("NE-COARSE-LIT", "NE-NESTED")
NUMBERED_CELL = re.compile(r"\d{1,9}(?::[^;]+)?(?:;\d{1,9}(?::[^;]+)?)*")
MISC_TAG = re.compile(r"(?:^|\|)(?:NER|NE|ner|name)=([^|]+)")

_PHRASES = frozenset(
    {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP", "NC", "VC", "PC", "AP"}
)
_FILLER = frozenset({"?", "_", "-", "*", ""})
# A longer cell is a remark, not a label.
_MAX_BARE_LABEL = 60

_Kind = Literal["typed", "outside", "unseen", "bare", "numbered", "misc", "untyped", "chunks", "other"]
"""`outside` has nothing but O so far, `bare` labels without a prefix, `untyped` prefixes without a label."""


def is_typed(cell: str) -> bool:
    tag = parse_tag(cell)
    return bool(tag and tag.label and len(cell) > 2)


def holds_tags(cells: Sequence[str]) -> bool:
    return all(map(parse_tag, set(cells))) and any(cell == "O" or is_typed(cell) for cell in cells)


def entity_columns(
    columns: Sequence[Sequence[str]], token: int, names: Sequence[str], tag_names: Sequence[str]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The columns to read, and those that hold tags but not of entities."""
    if HIPE_LEVELS[0] in names:
        entities = [column for column, name in enumerate(names[: len(columns)]) if name.startswith("NE-")]
        read = tuple(column for column in entities if names[column] in HIPE_LEVELS)
        return read, tuple(column for column in entities if column not in read)
    syntax = {column for column, name in enumerate(names) if names[0] == "ID" and name in CONLLU_NAMES[:-1]}
    spelt = {str(number): name for number, name in enumerate(tag_names)}
    kinds: dict[int, _Kind] = {}
    for column in range(token + 1, len(columns)) or range(token):
        cells = [spelt.get(cell, cell) for cell in columns[column]]
        kinds[column] = "other" if column in syntax else _kind(cells, "other" in kinds.values())
        if names[column : column + 1] == ("MISC",) and kinds[column] == "unseen":
            kinds[column] = "other"
    for main in ("typed", "numbered", "misc", "bare", "untyped", "outside", "chunks"):
        if main in kinds.values():
            found = [column for column, kind in kinds.items() if kind in (main, "outside")]
            # A column of `_` alone is filler, unless it stands among tag columns.
            filler = "other" in kinds.values()
            unseen = [
                column
                for column, kind in kinds.items()
                if kind == "unseen" and main != "misc" and ("?" in columns[column] or not filler)
            ]
            read = tuple(sorted(found + unseen))
            return read, tuple(
                c for c, kind in kinds.items() if kind in ("chunks", "untyped", "bare") and c not in read
            )
    return (), ()


def _kind(cells: Sequence[str], after_other_column: bool) -> _Kind:
    uses = Counter(cells)
    if set(uses) <= {"?", "_"}:
        return "unseen"
    if set(uses) <= {"*", "_"}:
        return "outside"
    if any(map(MISC_TAG.search, uses)):
        return "misc"
    if _numbers_spans(uses):
        return "numbered"
    tags = {cell: tag for cell in uses if cell not in _FILLER and (tag := parse_tag(cell))}
    strange = sum(uses[cell] for cell in uses.keys() - tags.keys() - _FILLER)
    outside = sum(uses[cell] for cell, tag in tags.items() if not tag.label and cell != "0")
    typed = sum(uses[cell] for cell in tags if is_typed(cell) and not _is_a_row_of_tags(cell))
    untyped = sum(uses[cell] for cell in tags if tags[cell].label and len(cell) == 1)
    if typed >= max(1, strange) and strange * 2 <= typed + outside:
        labels = {tag.label for tag in tags.values() if tag.label}
        phrases = labels & _PHRASES
        chunks = len(phrases) * 2 > len(labels) and (after_other_column or {"NP", "VP"} <= phrases)
        return "chunks" if chunks else "typed"
    if untyped and strange * 20 <= untyped and "B" in uses:
        return "untyped"
    if outside and not strange and not untyped:
        return "outside"
    plausible = all(len(cell) < _MAX_BARE_LABEL for cell in uses)
    return "bare" if plausible and outside and outside * 3 >= strange else "other"


def _numbers_spans(uses: Counter[str]) -> bool:
    labelled = [cell for cell in uses if ":" in cell and not cell.replace(":", "").isdigit()]
    return bool(labelled) and all(cell in _FILLER or NUMBERED_CELL.fullmatch(cell) for cell in uses)


def _is_a_row_of_tags(cell: str) -> bool:
    return " " in cell and all(word == "O" or is_typed(word) for word in cell.split())
