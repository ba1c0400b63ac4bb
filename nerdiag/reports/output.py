"""Writing a report to a file, in the format of its extension."""

import importlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from nerdiag.core.atomic import replacing
from nerdiag.core.errors import OutputError
from nerdiag.core.notices import Notice
from nerdiag.reports.model import Report
from nerdiag.reports.privacy import Privacy, redacted

FORMATS = {
    ".html": "Web page",
    ".xlsx": "Excel workbook",
    ".csv": "CSV table",
    ".json": "JSON",
    ".md": "Markdown",
    ".tex": "LaTeX table",
    ".svg": "SVG chart",
    ".png": "PNG chart",
}
_WRITERS = {".md": "markdown", ".tex": "latex", ".svg": "image", ".png": "image"}


@dataclass(frozen=True, slots=True, kw_only=True)
class ExportOptions:
    """How to write a report: the keys of the `sections` to keep, or None for all, and what to hide."""

    sections: Collection[str] | None = None
    privacy: Privacy = field(default_factory=Privacy)


def write_report(report: Report, path: str | Path, options: ExportOptions | None = None) -> list[Notice]:
    """Write `report` to `path`, in the format of its extension. A failure leaves the file as it was.

    `options` choose the sections and what to hide. Returns notices of what the format could not hold.
    """
    path = Path(path)
    extension = check_extension(path)
    writer = importlib.import_module(f"nerdiag.reports.writers.{_WRITERS.get(extension, extension[1:])}")
    ready = prepared(report, options or ExportOptions())
    with replacing(path) as scratch:
        notices: list[Notice] = writer.write(ready, scratch)
    return notices


def rendered(report: Report, suffix: str, options: ExportOptions | None = None) -> tuple[bytes, list[Notice]]:
    """The bytes of a report in the format of `suffix`, with the notices that `write_report` gives."""
    with TemporaryDirectory() as folder:
        path = Path(folder, f"report{suffix}")
        notices = write_report(report, path, options)
        return path.read_bytes(), notices


def check_extension(path: Path) -> str:
    """The format of `path`. Call it before a long analysis, to fail early."""
    extension = path.suffix.lower()
    if extension not in FORMATS:
        raise OutputError(f"Cannot tell the report's format from {path}. End it in {', '.join(FORMATS)}.")
    return extension


def prepared(report: Report, options: ExportOptions) -> Report:
    """The report as it will be written; also for a preview, `print_report` and `--json`."""
    if options.sections is not None:
        keys = [section.key for section in report.sections]
        if unknown := sorted(set(options.sections) - set(keys)):
            raise OutputError(f"This report has no section {', '.join(unknown)}. It has {', '.join(keys)}.")
        report = replace(report, sections=[part for part in report.sections if part.key in options.sections])
    return redacted(report, options.privacy)
