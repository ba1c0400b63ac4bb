"""Writing a report inside a task. The process that writes a long one imports this, so it holds no Qt."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nerdiag.core.atomic import replacing
from nerdiag.core.errors import OutputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress
from nerdiag.reports.model import Passages, Report, Table
from nerdiag.reports.output import ExportOptions, check_extension, write_report
from nerdiag_ui.shell.apart import call_apart

FEW_ROWS = 10_000
_PARCEL = 1000


def write_in_task(
    report: Report, path: Path, options: ExportOptions | None = None, *, progress: Progress
) -> list[Notice]:
    """As `write_report`. A long report is written in a process of its own, which Cancel stops at once."""
    rows = sum(len(table.cells) for table in report.blocks(Table))
    if rows + sum(len(block.items) for block in report.blocks(Passages)) <= FEW_ROWS:
        return write_report(report, path, options)
    report = replace(
        report,
        sections=[replace(each, blocks=list(map(_parcelled, each.blocks))) for each in report.sections],
        data=_parcelled(report.data) if check_extension(path) == ".json" else {},
    )
    # Whatever a stopped process leaves goes with its folder.
    with replacing(path) as scratch, TemporaryDirectory(prefix=".nerdiag-", dir=scratch.parent) as folder:
        written = Path(folder) / path.name
        try:
            notices = call_apart(partial(_write, report, written, options), f"Writing {path.name}", progress)
        except OutputError as error:
            raise OutputError(str(error).replace(str(written), str(path))) from error
        written.replace(scratch)
    return notices


def _write(report: Report, path: Path, options: ExportOptions | None, progress: Progress) -> list[Notice]:
    return write_report(report, path, options)


def _parcelled(value: Any) -> Any:
    """With its long lists wrapped. One pickle of a million objects stalls the window as its memo grows."""
    if isinstance(value, Passages):
        return replace(value, items=_parcelled(value.items))
    if isinstance(value, dict):
        return {key: _parcelled(item) for key, item in value.items()}
    return _Parcelled(value) if isinstance(value, list) and len(value) > _PARCEL else value


@dataclass(frozen=True)
class _Parcelled:
    """Is pickled a part at a time, and unpickles as a plain list."""

    items: list[Any]

    def __reduce__(self) -> tuple[Any, ...]:
        firsts = range(0, len(self.items), _PARCEL)
        return _unpacked, ([pickle.dumps(self.items[first : first + _PARCEL]) for first in firsts],)


def _unpacked(parcels: Sequence[bytes]) -> list[Any]:
    return [item for parcel in parcels for item in pickle.loads(parcel)]
