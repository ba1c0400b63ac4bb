"""From a tag back to its cell, which may have a number for it, other tags beside it, or other features."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from nerdiag.formats.common.tag_edits import TagStyle
from nerdiag.formats.common.tag_spelling import BEGIN, INSIDE, OUTSIDE, UNSEEN, UNTYPED
from nerdiag.formats.common.tags import TagColumn
from nerdiag.formats.conll.column_kinds import JOINING_MARK, MISC_TAG, is_binary, joined_tags
from nerdiag.formats.conll.table import TokenTable
from nerdiag.formats.options import ReadOptions


class _Joined(str):
    """A cell with its `tags`. While only some have changed, it may not divide into them again."""

    __slots__ = ("tags",)
    tags: list[str]


@dataclass(frozen=True, eq=False)
class TagCells:
    """How a table writes the `tags` of one of its `columns`, or of a new one.

    No tag may have a `barred` character. If a label heads the column, it is the only one that fits.
    """

    table: TokenTable
    number: int
    tags: TagColumn
    options: ReadOptions
    barred: str
    heading: str | None = None
    is_new: bool = False

    @cached_property
    def column(self) -> int:
        """The file's column, which it may share with others."""
        return self.number if self.is_new else self.number % self.table.grid.layout.width

    @cached_property
    def style(self) -> TagStyle:
        """A column that has no span yet writes them as its neighbours do."""
        columns = [self.tags, *self.table.columns.values()]
        model = next((column for column in columns if len(column.marked.token)), self.tags)
        style = TagStyle.of(model, self.options.scheme, self.options.repair)
        return replace(style, outside=self._commonest(OUTSIDE, style.outside or "O"))

    @cached_property
    def unread(self) -> str | None:
        """The tag for a token that was not read, if the cells can say so."""
        if self._key or self._numbers or self.table.grid.layout.ragged:
            return None
        return self._commonest(UNSEEN, "?")

    @property
    def is_plain(self) -> bool:
        """Whether a cell is a tag and no more."""
        return not (self._key or self._numbers or self._mark or self.number in self.table.groups)

    def holds(self, label: str) -> bool:
        if self.heading not in (None, label) or (self.table.grid.layout.aida and label != UNTYPED):
            return False
        tag = self.style.spelt(INSIDE if self.style.scheme in ("io", "iob1") else BEGIN, label)
        if tag is None or self.written(tag) is None:
            return False
        barred = "" if self.heading else self.barred + self._mark + "|" * bool(self._key)
        return label == label.strip() and set(barred).isdisjoint(label) and len(joined_tags(tag)) == 1

    def written(self, tag: str) -> str | None:
        """A tag as the file spells it, or None if it has no number for it."""
        if tag in self._spellings:
            return self._spellings[tag]
        tag = tag.removesuffix(f"-{self.heading}") if self.heading else tag
        return self._numbers.get(tag) if self._numbers else tag

    def cell(self, old: str, tag: str) -> str:
        """The cell that has this tag in the place of its own."""
        new = self.written(tag) or ""
        found = MISC_TAG.search(old) if self._key else None
        if self._mark:
            new = self._joined((found[1] if found else "O") if self._key else old, new)
        if not self._key:
            return new
        if new == "O" and not self._says_outside:
            return (old[: found.start()] + old[found.end() :]).lstrip("|") or "_" if found else old
        if found:
            return old[: found.start(1)] + new + old[found.end(1) :]
        return f"{self._key}{new}" if old in ("_", "") else f"{old}|{self._key}{new}"

    def _joined(self, old: str, tag: str) -> str:
        width = self.table.grid.layout.width
        places = sum(number % width == self.column for number in self.table.columns)
        tags = list(old.tags) if isinstance(old, _Joined) else joined_tags(old)
        tags += ["O" if tags == ["O"] or self._stacks else "?"] * (places - len(tags))
        tags[self.number // width] = tag
        while self._stacks and len(tags) > 1 and tags[-1] in ("O", ""):
            tags.pop()
        cell = _Joined(self._mark.join(one or "O" for one in tags))
        cell.tags = tags
        return cell

    def _commonest(self, place: int, otherwise: str) -> str:
        own = zip(self.tags.written, self.tags.meanings, self.tags.uses, strict=True)
        found = [(uses, written) for written, tag, uses in own if uses and tag and tag.place == place]
        return max(found, default=(0, otherwise))[1]

    @cached_property
    def _cells(self) -> list[str]:
        return [] if self.is_new else self.table.grid.values(self.column)[1]

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The commonest cell for each tag in use. An empty cell that was not read is no such tag."""
        if self._key or self._mark:
            return {}
        own = zip(self.tags.uses, self.tags.written, self._cells, strict=False)
        return {tag: cell for _, tag, cell in sorted(own)}

    @cached_property
    def _numbers(self) -> dict[str, str]:
        names = self.options.tag_names or (("O", "I") if is_binary(self._cells) else ())
        numbers = {name: str(number) for number, name in enumerate(names)}
        return numbers if set(numbers.values()) & set(self._cells) else {}

    @cached_property
    def _key(self) -> str:
        """What stands before the tag among a token's features, such as `NER=`."""
        is_misc = self.column == self.table.grid.layout.misc
        found = next(filter(None, map(MISC_TAG.search, self._cells[: None if is_misc else 50])), None)
        return found[0].removesuffix(found[1]).lstrip("|") if found else "NER=" * is_misc

    @cached_property
    def _says_outside(self) -> bool:
        return any(found[1] == "O" for found in map(MISC_TAG.search, self._cells) if found)

    @cached_property
    def _several(self) -> list[str]:
        """The cells that join tags."""
        if self.column + self.table.grid.layout.width not in self.table.columns:
            return []
        cells = (
            [found[1] for found in map(MISC_TAG.search, self._cells) if found] if self._key else self._cells
        )
        return [cell for cell in cells if len(joined_tags(cell)) > 1]

    @cached_property
    def _mark(self) -> str:
        marks = Counter(mark for cell in self._several for mark in JOINING_MARK.findall(cell))
        return str(marks.most_common(1)[0][0]) if marks else ""

    @cached_property
    def _stacks(self) -> bool:
        """Whether a cell has only the tags that it needs."""
        return not any(set(joined_tags(cell)) == {"O"} for cell in self._several)
