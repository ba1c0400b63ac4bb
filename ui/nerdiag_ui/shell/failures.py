"""The one place where failures end: expected ones become a message, the rest are logged as well."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QStandardPaths

from nerdiag.core.errors import NerdiagError

_LOG_BYTES = 1_000_000
log = logging.getLogger("nerdiag")


def log_path() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(folder) / "nerdiag" / "nerdiag.log"


def start_log() -> None:
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
    except OSError as error:
        log.warning("Cannot keep a log in %s: %s", log_path(), error.strerror)
        return
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log.addHandler(handler)


def explain(error: BaseException) -> tuple[str, str]:
    """A message for the user, and for a fault of nerdiag's own, which is logged, its traceback."""
    if isinstance(error, NerdiagError):
        return str(error), ""
    log.error("Unexpected error", exc_info=error)
    message = (
        f"Something went wrong inside nerdiag ({type(error).__name__}: {str(error)[:200]}). "
        f"Your files are unchanged. The details are in {log_path()}."
    )
    return message, "".join(traceback.format_exception(error))
