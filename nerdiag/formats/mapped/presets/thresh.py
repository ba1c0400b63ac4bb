"""Thresh's edits, which have ranges on a record's source and on its target. Each text is a document."""

from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.json_input import sample_items
from nerdiag.formats.common.source import Source
from nerdiag.formats.mapped.extraction import Extraction, Work
from nerdiag.formats.mapped.paths import matches
from nerdiag.formats.mapped.placing import placed
from nerdiag.formats.mapped.trees import records
from nerdiag.formats.mapped.writeback.patcher import MappedPatcher

_SIDES = {"source": "input_idx", "target": "output_idx"}
_EDITS = ("edits.*", "edits.*.constituent_edits.*")


def _sniff(source: Source) -> float:
    return 0.95 * any(
        "_thresh_id" in item or any(matches(item, f"edits.*.{key}") for key in _SIDES.values())
        for item in sample_items(source)
        if not _SIDES.keys().isdisjoint(item)
    )


def _read(reading: Reading) -> list[Record]:
    items = records(reading)
    works: list[Work] = []
    for side, key in _SIDES.items():
        common = {"text": side, "document": "id", "label": "edits.*.category"}
        simple, composite = (
            Extraction(common | {"start": f"{edit}.{key}.*.0", "end": f"{edit}.{key}.*.1"}).works(items)
            for edit in _EDITS
        )
        for work, parts in zip(simple, composite, strict=True):
            work.marks += parts.marks
            work.faults += parts.faults
            work.document = work.document and f"{work.document}/{side}"
            works += [work] if work.text or work.marks else []
    # A record that nobody has opened has no list of edits.
    opened = [work for work in works if "edits" in work.origin[0]]
    untouched = [work for work in works if "edits" not in work.origin[0]]
    return placed(reading, opened, status="done") + placed(reading, untouched, status="skipped")


class _Patcher(MappedPatcher):
    unshared = (*_SIDES.values(), "constituent_edits", "annotation")


FORMAT = Format("thresh", "Thresh", (".json",), _sniff, _read, patch=lambda edit: _Patcher(edit).patch())
