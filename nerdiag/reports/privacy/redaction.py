"""Replacing the user's values throughout a finished report, each by its declared kind."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from nerdiag.core.messages import Message
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.corpus.attributes import shown
from nerdiag.reports.model import Column, Holds, Passage, PassageLane, Passages, Report, Table
from nerdiag.reports.privacy import json_keys
from nerdiag.reports.privacy.provenance import redacted_provenance
from nerdiag.reports.privacy.stand_ins import Privacy, StandIns
from nerdiag.reports.subjects import Subjects

# In a row about a field of the documents' metadata: the keys that name a bucket, and those that give
# the field's own numbers.
_BUCKET_NAMES = ("bucket", "range", "worst", "best", "ahead", "behind")
_FIELD_NUMBERS = ("from", "to", "zeta")


def redacted(report: Report, privacy: Privacy) -> Report:
    """The report without what `privacy` hides, in its sections, data, notices and provenance.

    Figures, labels and nerdiag's own wording are unchanged. Nothing is analysed again, and `report`
    is left as it was.
    """
    if not privacy:
        return report
    hide = _Redactor(report.subjects, privacy)
    return replace(
        report,
        title=hide.wording(report.title),
        subtitle=hide.wording(report.subtitle),
        sections=hide.content(report.sections),
        data=hide.json(plain({**report.data, "notices": report.notices})),
        notices=list(map(hide.notice, report.notices)),
        annotators=hide.cell(report.annotators, "annotator"),
        provenance=redacted_provenance(report.provenance, hide),
        subjects=Subjects(),
    )


class _Redactor(StandIns):
    def notice(self, notice: Notice) -> Notice:
        """A plain string may cite anything in the files, so such a notice keeps only its kind."""
        typed = isinstance(notice.message, Message)
        message = self.wording(notice.message) if typed else notice.code.replace("-", " ").capitalize() + "."
        return Notice(notice.level, notice.code, message)

    def content(self, value: Any) -> Any:
        """A section, a block, or any part of one."""
        if isinstance(value, str):
            return self.wording(value)
        if isinstance(value, Table):
            return self._table(value)
        if isinstance(value, Passages):
            shell = self._fields(replace(value, items=()))
            return replace(shell, items=[self._passage(item, value.columns) for item in value.items])
        if isinstance(value, Mapping):
            return {key: self.content(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.content, value))
        return self._fields(value) if is_dataclass(value) else value

    def _fields(self, value: Any) -> Any:
        return replace(value, **{f.name: self.content(getattr(value, f.name)) for f in fields(value)})

    def cell(self, value: Any, holds: Holds) -> Any:
        if isinstance(value, list | tuple):
            return [self.cell(item, holds) for item in value]
        if not isinstance(value, str):
            return value
        if isinstance(value, Message) or holds not in ("text", "document", "annotator"):
            return self.wording(value)
        if holds == "text":
            return "" if self.privacy.no_text else value
        return self.of("name" if holds == "annotator" else "document", value)

    def _table(self, table: Table) -> Table:
        columns = [c for c in table.columns if c.holds != "text" or not self.privacy.no_text]
        cells = {c.key: self.cell(plain(table.values(c.key)), c.holds) for c in columns}
        rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
        return replace(
            table,
            title=self.wording(table.title),
            cells=[self._bucket_row(row, row.get("attribute")) for row in rows],
            columns=self.content(columns),
            note=self.wording(table.note),
        )

    def _bucket_row(self, row: dict[str, Any], attribute: object) -> dict[str, Any]:
        if attribute not in self.subjects.fields:
            return row
        names = {k: self.of("metadata", row[k]) for k in _BUCKET_NAMES if isinstance(row.get(k), str)}
        return row | names | {key: None for key in _FIELD_NUMBERS if key in row}

    def _passage(self, passage: Passage, columns: Sequence[Column]) -> Passage:
        return passage._replace(
            document=self.of("document", passage.document),
            context=self.cell(passage.context, "text"),
            lanes=list(map(self._lane, passage.lanes)),
            note=self.wording(passage.note),
            values=[self.cell(value, c.holds) for c, value in zip(columns, passage.values, strict=False)],
        )

    def _lane(self, lane: PassageLane) -> PassageLane:
        """A mark's label is a message where it gives an attribute's value."""
        marks = [
            mark._replace(label=self.wording(mark.label)) if isinstance(mark.label, Message) else mark
            for mark in lane.marks
        ]
        return PassageLane(self.cell(lane.name, "annotator"), marks)

    def json(self, value: Any, key: str = "", parent: str = "") -> Any:
        """`value` stands under `key`, in an object that stands under `parent`. Lists do not count."""
        holds = json_keys.holds(key, parent)
        if holds == "text" and self.privacy.no_text and isinstance(value, str | list):
            return None
        if isinstance(value, list):
            return [self.json(item, key, parent) for item in value]
        if isinstance(value, dict):
            return self._json_object(value, key, parent)
        if isinstance(value, str) and not isinstance(value, Message) and holds is None:
            return None
        return self.cell(value, holds or "plain")

    def _json_object(self, value: dict[str, Any], key: str, parent: str) -> dict[str, Any] | None:
        if key == "notices":
            return self.notice(Notice.from_json(value)).to_json()
        # A span's own, whose keys are the user's too. A result's are lists of rows.
        if key == "attributes" and "attribute" not in value and "by_annotator" not in value:
            return None
        if key == "values" and parent in json_keys.ATTRIBUTE_SITES:
            return {
                self.of("name", name): None if item is None else self.of("metadata", shown(item))
                for name, item in value.items()
            }
        if json_keys.is_keyed_by_name(key, value):
            return {self.of("name", name): self.json(item, key) for name, item in value.items()}
        row = {name: self.json(item, name, key) for name, item in value.items()}
        if "line" in row and row.get("file", True) is None:
            row["line"] = None
        return self._bucket_row(row, key if parent == "buckets" else value.get("attribute"))
