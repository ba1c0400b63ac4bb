"""Writing changes into rows of tokens and tags, in the file's own scheme and numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from nerdiag.core.errors import OutputError
from nerdiag.corpus.token_layout import TokenSpan
from nerdiag.formats.common.contract import Entry, Reading, Record
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_patching import Change, JsonPatcher, like, names_several, renamed_table
from nerdiag.formats.common.parquet import is_arrow, is_parquet
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.tag_edits import TagStyle, mended, retagged
from nerdiag.formats.common.tag_spelling import UNSEEN
from nerdiag.formats.common.tags import TagColumn, decode
from nerdiag.formats.common.token_rows import rebuilt
from nerdiag.formats.common.token_text import touched
from nerdiag.formats.huggingface.names import respelt_lists
from nerdiag.formats.huggingface.reader import tagged_rows


def _is_binary(source: Source) -> bool:
    return is_arrow(source) or is_parquet(source)


def has_room_for_gold(reading: Reading, records: Sequence[Record]) -> bool:
    return not _is_binary(reading.source) and names_several(reading, records)


def patch(edit: FileEdit) -> Patch:
    source = edit.reading.source
    if not _is_binary(source):
        return _Patcher(edit).patch()
    if edit.entries or edit.dropped:
        raise OutputError(
            f"{source.name}: Parquet and Arrow files are not written back. Use --to huggingface."
        )
    return Patch()


class _Patcher(JsonPatcher):
    wording = {  # noqa: RUF012
        "overlaps": (
            "span",
            "will be left out: a tag cannot spell its label, or another span has its tokens",
        ),
        "sentences": ("span", "will be cut where a row ends"),
    }

    def __init__(self, edit: FileEdit) -> None:
        super().__init__(edit)
        options = self.reading.options
        rows, tags, self.names = tagged_rows(replace(self.reading, notices=[]))
        self.rows = {row.position: row for row in rows}
        self.tags = {key: dict(zip(self.rows, own, strict=True)) for key, own in tags.items()}
        self.styles = {
            key: TagStyle.of(TagColumn.of(own), options.scheme, options.repair) for key, own in tags.items()
        }
        # Names that the user gave are in no file, so they cannot change.
        self.tables = {
            key: renamed_table(own.names, partial(self._renamed, key)) if own.source else own.names
            for key, own in self.names.items()
        }
        columns = {key: (own, self.tables[key]) for key, own in self.names.items() if own.source}
        self.result.texts.update(respelt_lists(self.reading.source, columns))
        self._laid: tuple[Change, dict[int, list[TokenSpan]]] | None = None

    def _renamed(self, key: str, tag: str) -> str:
        meaning = self.styles[key].meaning(tag)
        label = self.edit.renamed.get(meaning.label)
        return (label and self.styles[key].spelt(meaning.place, label, tag)) or tag

    def holding_renamed(self) -> Iterable[int]:
        renamed = [
            position
            for key, rows in (self.tags.items() if self.edit.renamed else ())
            for changing in [{tag for tag in set().union(*rows.values()) if self._renamed(key, tag) != tag}]
            for position, tags in rows.items()
            if not changing.isdisjoint(tags)
        ]
        return renamed + [
            position
            for key, rows in (self.tags.items() if self.edit.mends_tags else ())
            for position, tags in rows.items()
            if mended(tags, self.styles[key]) != list(tags)
        ]

    def positions(self, entry: Entry) -> Iterable[int]:
        return tuple(entry.place)

    def gold_values(self, change: Change) -> list[Any]:
        values = []
        for position in self._rows_of(change):
            values.append(self.copy_for_gold(position, change) | {"annotator": self.gold_name})
            self.change_value(position, values[-1], [change])
        return values

    def _rows_of(self, change: Change) -> tuple[int, ...]:
        models = change.record.entries if change.is_new else [change.entry]
        return tuple(models[0].place) if models else change.record.positions

    def change_value(self, position: int, value: Any, changes: Sequence[Change]) -> None:
        old = {key: rows[position] for key, rows in self.tags.items()}
        if changes:
            new = self._retagged(position, old, changes[0])
            if position == self._rows_of(changes[0])[0]:
                self._change_details(value, changes[0])
        else:
            new = {key: [self._renamed(key, tag) for tag in tags] for key, tags in old.items()}
        if self.edit.mends_tags:
            new = {key: mended(tags, self.styles[key]) for key, tags in new.items()}
        for key, tags in new.items():
            cells = value.get(key) or old[key]
            written = [self._cell(key, *one) for one in zip(cells, old[key], tags, strict=True)]
            if written != cells:
                value[key] = written

    def _retagged(self, position: int, old: dict[str, list[str]], change: Change) -> dict[str, list[str]]:
        """A span on the same tokens stays in its column. Any other takes the first with room."""
        free = dict.fromkeys(self._in_tokens(change).get(position, ()))
        if change.is_new:
            old = {key: [self.styles[key].outside] * len(tags) for key, tags in old.items()}
        levels: dict[str, list[TokenSpan]] = {key: [] for key in old}
        if len(old) > 1:
            given = {
                span[:2]: key
                for key, tags in reversed(old.items())
                for span in decode(TagColumn.of([tags]), self.styles[key].scheme).spans
            }
            for span in [span for span in free if span[:2] in given]:
                levels[given[span[:2]]].append(span)
                del free[span]
        new, left = {}, list(free)
        for key, tags in old.items():
            own = levels[key]
            crossing = [
                one for one in left if any(one[0] < stop and first < one[1] for first, stop, _ in own)
            ]
            done = retagged(tags, {*own, *left}.difference(crossing), self.styles[key], self.edit.renamed)
            new[key], left = done.tags, done.left_out + crossing
        self.lost["overlaps"] += len(left)
        return new

    def _in_tokens(self, change: Change) -> dict[int, list[TokenSpan]]:
        """The wanted spans of each of an entry's rows."""
        if self._laid and self._laid[0] is change:
            return self._laid[1]
        rows = [self.rows[position] for position in self._rows_of(change)]
        owners = [(row.position, at) for row in rows for at in range(len(row.words))]
        tokens = rebuilt(rows)[1]
        laid: dict[int, list[TokenSpan]] = {}
        for span in change.wanted.spans:
            first, stop, is_exact = touched(tokens, span.start, span.end)
            if first >= stop:
                self.lost["overlaps"] += 1
                continue
            self.lost["edges"] += not is_exact
            self.lost["fragments"] += len(span.fragments) > 1
            self.lost["sentences"] += owners[first][0] != owners[stop - 1][0]
            lasts, firsts = dict(owners[first:stop]), dict(reversed(owners[first:stop]))
            for position, last in lasts.items():
                laid.setdefault(position, []).append((firsts[position], last + 1, span.label))
        self._laid = change, laid
        return laid

    def _change_details(self, value: dict[str, Any], change: Change) -> None:
        for span in change.wanted.spans:
            self.lost["attributes"] += bool(span.attributes)
            self.note_details(span)
        self.lost["relations"] += len(change.wanted.links)
        self.change_answers(value, change, change.labels)
        self.note_coverage(change)

    def _cell(self, key: str, cell: Any, old: str, new: str) -> Any:
        """A tag as its column has them: a word, or a number."""
        if key not in self.tables:
            return cell if new == old else new
        if new == old and (self.styles[key].meaning(old).place == UNSEEN or self._keeps_names[key]):
            return cell
        numbers = [number for number, name in self.tables[key].items() if name == new]
        if not numbers:
            source = self.names[key].source
            raise OutputError(
                f"{self.reading.source.name}: the tag {new} has no number in '{key}'. Add it to "
                f"{source.name if source else '--tag-names'}, or use --to huggingface."
            )
        return cell if cell in [like(cell, number) for number in numbers] else like(cell, numbers[0])

    @cached_property
    def _keeps_names(self) -> dict[str, bool]:
        return {key: table == self.names[key].names for key, table in self.tables.items()}
