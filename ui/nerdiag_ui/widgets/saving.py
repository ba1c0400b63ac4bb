"""Saying that a file was saved, and naming one."""

import re
from collections.abc import Sequence
from pathlib import Path

from nerdiag.core.notices import Notice
from nerdiag_ui.worker.client import Worker


def file_name(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")


def confirm(worker: Worker, path: Path, notices: Sequence[Notice]) -> None:
    if notices:
        worker.warned.emit(" ".join([f"Saved {path}.", *dict.fromkeys(notice.message for notice in notices)]))
    else:
        worker.announced.emit(f"Saved {path}")
