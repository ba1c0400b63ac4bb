"""The Project menu. What each entry opens is imported only when it is used."""

import importlib
from functools import partial

from PySide6.QtWidgets import QWidget

from nerdiag_ui.project.desk import PROJECT_FILES, desk_of
from nerdiag_ui.shell.commands import Command
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.files import ask_files

MENU = "&Project"


def project_commands(context: Context, window: QWidget) -> dict[str, Command]:
    desk, session = desk_of(context), context.session

    def later(module: str, function: str) -> partial[None]:
        return partial(run, module, function)

    def run(module: str, function: str) -> None:
        if not desk.busy:
            getattr(importlib.import_module(f"nerdiag_ui.project.{module}"), function)(desk)

    def has_corpus() -> bool:
        return session.corpus is not None

    def has_project() -> bool:
        return session.project is not None

    def create() -> None:
        desk.with_project(lambda: context.go("adjudicate"))

    def choose() -> None:
        context.preview(ask_files(window, "Open a project", PROJECT_FILES))

    return {
        "new project": Command("&New project from the open files…", create, ["Ctrl+N"], MENU, lambda: has_corpus() and not has_project()),
        "open project": Command("&Open a project…", choose, (), MENU),
        "reload project": Command("&Reload the annotators' files…", later("revising", "reload_files"), ["Ctrl+R"], MENU, has_project, starts_group=True),
        "add files": Command("&Add files…", later("revising", "add_files"), (), MENU, has_project),
        "labels": Command("Rename, merge or drop a &label…", later("revising", "edit_labels"), (), MENU, has_corpus),
        "roles": Command("Change a la&yer's role…", later("revising", "edit_roles"), (), MENU, has_corpus),
        "merge": Command("&Merge a colleague's copy…", later("merging", "merge_copy"), (), MENU, has_project),
        "gold": Command("Export &gold…", later("exporting", "export_gold"), ["Ctrl+Shift+E"], MENU, has_corpus, starts_group=True),
        "log": Command("Show the lo&g", later("log", "show_log"), (), MENU, has_project),
    }  # fmt: skip
