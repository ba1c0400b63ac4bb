"""The result's JSON, with the provenance."""

import json
from pathlib import Path

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.reports.model import Report


def write(report: Report, path: Path) -> list[Notice]:
    content = {"notices": report.notices, **report.data, "provenance": report.provenance}
    text = json.dumps(plain(content), ensure_ascii=False, allow_nan=False)
    # A lone surrogate has no UTF-8 form; its backslash form is a valid JSON escape.
    path.write_bytes(f"{text}\n".encode(errors="backslashreplace"))
    return []
