"""File dialogs that start where the last one ended."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from nerdiag.core.file_systems import is_same
from nerdiag_ui.shell.session import Session
from nerdiag_ui.shell.settings import settings


def ask_files(parent: QWidget, title: str, kinds: str = "") -> list[str]:
    paths, _ = QFileDialog.getOpenFileNames(parent, title, str(_folder()), kinds)
    if paths:
        _keep_folder(paths[0])
    return paths


def ask_folder(parent: QWidget, title: str) -> list[str]:
    """One folder or none, as a list, so that it goes wherever `ask_files` does."""
    path = QFileDialog.getExistingDirectory(parent, title, str(_folder()))
    if path:
        _keep_folder(path)
    return [path] if path else []


def ask_target(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """Where to save. `kinds` maps each suffix, such as ".csv", to its name; the first is the default."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    text, chosen = QFileDialog.getSaveFileName(parent, title, str(_folder() / name), ";;".join(filters))
    if not text:
        return None
    _keep_folder(text)
    target = Path(text)
    if target.suffix.lower() not in kinds:
        target = Path(text + filters.get(chosen, next(iter(kinds))))
        # The dialog asked about replacing the name as typed, not this one.
        if target.exists():
            return ask_target(parent, f"{target.name} exists", target.name, kinds)
    if _is_input(parent, target):
        return ask_target(parent, f"{target.name} is one of the open files: choose another name", name, kinds)
    return target


def _is_input(widget: QObject | None, target: Path) -> bool:
    while widget and not (session := widget.findChild(Session)):
        widget = widget.parent()
    corpus = session.corpus if widget and session else None
    return bool(corpus and target.exists() and any(is_same(target, one.path) for one in corpus.origins))


def _folder() -> Path:
    # Finder starts an application in the root folder.
    usual = Path.cwd() if Path.cwd().name else Path.home()
    return Path(str(settings().value("folder", str(usual))))


def _keep_folder(path: str) -> None:
    settings().setValue("folder", str(Path(path).parent))
