"""The patch of a mapped file: renaming throughout, then each work's changes."""

from collections.abc import Mapping, Sequence
from functools import partial

from nerdiag.core.errors import OutputError
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.json_patching import Change, names_several, renamed_table
from nerdiag.formats.mapped.extraction import Extraction
from nerdiag.formats.mapped.paths import (
    depth,
    is_key,
    matches,
    scope,
)
from nerdiag.formats.mapped.roles import BY_ORDER
from nerdiag.formats.mapped.trees import kind_of
from nerdiag.formats.mapped.writeback.draft import Unwritable
from nerdiag.formats.mapped.writeback.file import MappedFile
from nerdiag.formats.mapped.writeback.stores import json_text, table_text
from nerdiag.formats.mapped.writeback.work import WorkEdit
from nerdiag.formats.mapped.writeback.xml_store import xml_text

_STORES = {"json": json_text, "table": table_text, "XML file": xml_text}


def patch(edit: FileEdit) -> Patch:
    return MappedPatcher(edit).patch()


def has_room_for_gold(reading: Reading, records: Sequence[Record]) -> bool:
    """Where a field names the annotator, or the keys of an object do."""
    if kind_of(reading.source) not in _STORES or not names_several(reading, records):
        return False
    slot = next(entry.place.works[0] for record in records for entry in record.entries)
    fields = slot.extraction.fields
    path = fields.get("annotator", BY_ORDER)
    if not is_key(path):
        return path != BY_ORDER and "+" not in path and "join" not in fields
    is_open = scope(slot.extraction.anchor, depth(path)).rpartition(".")[2] == "*" and ":" not in path
    return is_open and isinstance(slot.binding[depth(path) - 1], str) and kind_of(reading.source) == "json"


def _new_name(renamed: Mapping[int | str, str], key: str) -> str:
    return renamed.get(key, key)


class MappedPatcher(MappedFile):
    def patch(self) -> Patch:
        source = self.reading.source
        try:
            if (kind := kind_of(source)) not in _STORES:
                if self.edit.entries or self.edit.dropped:
                    raise Unwritable(f"a mapped {kind} is only read")
                return self.result
            self.change_records()
            self.result.options |= self.wider_fields()
            if kind == "XML file" and self.draft.dropped:
                return Patch({source: None})
            return self.finished(_STORES[kind](self.reading, self.draft))
        except Unwritable as error:
            raise OutputError(
                f"{source.name} cannot be written back: {error}. Choose another format, such as --to jsonl."
            ) from error

    def change_records(self) -> None:
        for extraction in {slot.extraction for place in self.places for slot in (*place.works, *place.spans)}:
            if self.edit.renamed and "+" not in extraction.fields.get("label", "+"):
                self._rename(extraction)
        for one in self.edit.entries:
            WorkEdit(self, Change(one, self.edit.records[one.record])).apply()
        for at in self.edit.dropped:
            for slot in self.edit.records[at].positions:
                level = slot.extraction.document_depth
                self.draft.remove(slot.row, scope(slot.extraction.anchor, level), slot.binding[:level])
        self.draft.finish()

    def _rename(self, extraction: Extraction) -> None:
        """Every label in the file, read or not. A key stays if its new name is taken; its spans then move."""
        path, renamed, draft = extraction.fields["label"], self.edit.renamed, self.draft
        for row, tree in enumerate(draft.given):
            if is_key(path):
                self._rename_keys(row, extraction)
                continue
            for binding, value in matches(tree, path):
                given = value if isinstance(value, list) else [value]
                labels = [renamed.get(self.label_of(one) or "") for one in given]
                if any(labels):
                    new = [
                        self.spelt_label(label, one) if label else one
                        for one, label in zip(given, labels, strict=True)
                    ]
                    draft.put(row, path, binding, new if isinstance(value, list) else new[0])

    def _rename_keys(self, row: int, extraction: Extraction) -> None:
        level = depth(role := extraction.fields["label"])
        path, tree = scope(extraction.anchor, level), self.draft.given[row]
        for binding, node in matches(tree, path.rpartition(".")[0]) if ":" not in role else ():
            renamed = {
                old: new
                for (*_, old), _ in matches(tree, path, binding)
                if (new := self.edit.renamed.get(str(old))) and self.takes_key(extraction, level, new)
            }
            if isinstance(node, dict) and renamed:
                keys = renamed_table({key: key for key in node}, partial(_new_name, renamed))
                own = self.draft.get(row, path.rpartition(".")[0], binding)
                items = [(keys[key], own.pop(key)) for key in list(own)]
                own.update(items)
                self._new_keys |= {(row, (*binding, old)): new for old, new in keys.items()}
