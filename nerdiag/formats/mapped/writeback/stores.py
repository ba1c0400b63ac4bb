"""From changed records back to the text of their file, undoing what reading made of its values."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.delimited import TableEditor
from nerdiag.formats.common.json_edits import JsonText, edited_value
from nerdiag.formats.mapped.sentence_spans import ungrouped
from nerdiag.formats.mapped.tables import dialect_of, table_rows
from nerdiag.formats.mapped.writeback.draft import Draft, Unwritable


def json_text(reading: Reading, draft: Draft) -> str:
    text = JsonText(reading.source)
    for row, tree in draft.trees.items():
        model = draft.after.get(row, row)
        value = _carried(text.peek(model), draft.given[model], tree)
        if row == model:
            text[row] = value
        elif row not in draft.dropped:
            text.insert(model, value)
    for row in draft.dropped.difference(draft.after):
        text.drop(row)
    return text.text()


def table_text(reading: Reading, draft: Draft) -> str:
    source = reading.source
    rows = list(table_rows(source, whole=True))
    columns = list(max((cells for _, cells in rows), key=len))
    uses = Counter(line for line, _ in rows)
    table = TableEditor(source.text, dialect_of(source))

    @cache
    def filled(name: str, is_list: bool) -> int | None:
        """A row that shows how an empty cell's column spells its lists."""
        cells = enumerate(tree.get(name) for tree in draft.given)
        return next(
            (row for row, cell in cells if cell and isinstance(cell, list if is_list else dict)), None
        )

    for row in sorted({*draft.trees, *draft.dropped}):
        model = draft.after.get(row, row)
        (line, cells), given = rows[model], draft.given[model]
        assert line
        tree = draft.trees.get(row, given)
        if row == model and row not in draft.dropped and tree == given:
            continue
        if uses[line] > 1:
            raise Unwritable("a row has the offsets of several spans in one cell")
        if unknown := [name for name in tree if name not in columns and tree[name] is not None]:
            raise Unwritable(f"it would need a new column, '{unknown[0]}'")
        new = {name: _cell(cells.get(name, ""), given.get(name, ""), tree.get(name)) for name in columns}
        for name in (one for one in columns if not given.get(one) and isinstance(tree.get(one), list | dict)):
            if tree[name] and (other := filled(name, isinstance(tree[name], list))) is not None:
                with suppress(Unwritable):
                    new[name] = _cell(rows[other][1][name], draft.given[other][name], tree[name])
        if row != model:
            table.add_after(line, list(new.values()))
        elif row in draft.dropped:
            table.drop(line)
        else:
            for at, name in enumerate(columns):
                if new[name] != cells.get(name, ""):
                    table.set(line, at, new[name])
    return table.result()


def _cell(written: str, read: Any, new: Any) -> str:
    value = _carried(written, read, new)
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _carried(written: Any, read: Any, new: Any) -> Any:
    """What to write so that it is read as `new`, given that `written` is `read`."""
    if repr(read) == repr(new):
        return written
    is_reshaped = type(new) is not type(read)
    if written == read or not isinstance(new, list | dict) or is_reshaped:
        return new
    if isinstance(written, str):
        return _literal(written, read, new)
    if isinstance(new, dict):
        return {key: _carried(written.get(key), read.get(key), one) for key, one in new.items()}
    if isinstance(written, dict):
        return _keyed(new)
    if read and isinstance(read[0], list) and not (written and isinstance(written[0], list)):
        if (spans := ungrouped(written, read, new)) is None:
            raise Unwritable("its spans are not listed in the order of their sentences")
        return spans
    return _carried_items(written, read, new)


def _carried_items(written: Sequence[Any], read: Sequence[Any], new: Sequence[Any]) -> list[Any]:
    if len(read) == len(new):
        return [_carried(*one) for one in zip(written, read, new, strict=True)]
    known = {repr(one): at for at, one in enumerate(read)}
    models = (known.get(repr(one), min(at, len(read) - 1)) for at, one in enumerate(new))
    return [_carried(written[at], read[at], one) for at, one in zip(models, new, strict=True)]


def _keyed(spans: Sequence[dict[str, Any]]) -> dict[Any, Any]:
    found = {span.get("range", span.get("quote")): span["label"] for span in spans}
    if len(found) < len(spans):
        raise Unwritable("two spans would have the same key")
    return found


def _literal(written: str, read: Any, new: Any) -> str:
    """JSON or Python inside a string. A cell of Python keeps its tuples, and its lack of outer brackets."""
    with suppress(ValueError):
        inner = json.loads(written)
        if type(inner) is type(read):
            return edited_value(written, inner, _carried(inner, read, new))
    for spell in (
        repr,
        _with_tuples,
        lambda value: _with_tuples(value)[1:-1],
        lambda value: repr(value)[1:-1],
    ):
        if spell(read) == written.strip():
            return written.replace(written.strip(), spell(new))
    raise Unwritable(f"the list in the cell '{written[:40]}' is spelt in an unusual way")


def _with_tuples(value: Any) -> str:
    if not isinstance(value, list):
        return repr(value)
    return repr([tuple(one) if isinstance(one, list) else one for one in value])
