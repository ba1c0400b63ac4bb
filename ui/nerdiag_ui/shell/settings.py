"""What is remembered between runs: recent files, the theme, the layout and the last folder."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QSplitter

_RECENT_LIMIT = 8


@dataclass(frozen=True)
class Recent:
    """Inputs, with the choices made in their preview as `LoadOptions.to_json()` gives them."""

    paths: list[str]
    options: dict[str, Any] | None = None


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "nerdiag", "nerdiag")


def recent() -> list[Recent]:
    return [Recent(**entry) for entry in json.loads(str(settings().value("recent", "[]")))]


def remember(paths: Sequence[str], options: dict[str, Any] | None = None) -> None:
    entry = Recent([_absolute(path) for path in paths], options)
    kept = [entry, *(other for other in recent() if other.paths != entry.paths)][:_RECENT_LIMIT]
    settings().setValue("recent", json.dumps([asdict(other) for other in kept]))


def remember_project(paths: Sequence[str], project: Path) -> None:
    """Note which project was made from these inputs."""
    settings().setValue(_project_key(paths), str(project.absolute()))


def project_made_from(paths: Sequence[str]) -> Path | None:
    stored = settings().value(_project_key(paths))
    return Path(str(stored)) if paths and stored and Path(str(stored)).exists() else None


def _project_key(paths: Sequence[str]) -> str:
    inputs = json.dumps(sorted(map(_absolute, paths)))
    return f"projects/{hashlib.sha256(inputs.encode()).hexdigest()[:16]}"


def forget_recent() -> None:
    settings().remove("recent")


def _absolute(path: str) -> str:
    name, separator, rest = ("", "", path) if Path(path).exists() or "=" not in path else path.partition("=")
    return f"{name}{separator}{Path(rest).absolute()}"


def stored_bytes(key: str) -> QByteArray:
    value = settings().value(key)
    return value if isinstance(value, QByteArray) else QByteArray()


def remember_sizes(splitter: QSplitter, name: str) -> None:
    """Restore a splitter, and store it whenever the user moves it."""
    key = f"splitters/{name}"
    splitter.restoreState(stored_bytes(key))
    splitter.splitterMoved.connect(lambda: settings().setValue(key, splitter.saveState()))
