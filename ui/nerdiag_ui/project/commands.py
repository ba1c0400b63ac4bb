"""The Project menu. What each entry opens is imported only when it is used."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from nerdiag_ui.project.controller import PROJECT_FILES, controller_of
from nerdiag_ui.shell.context import Context
from nerdiag_ui.widgets.actions import Command
from nerdiag_ui.widgets.files import ask_files

MENU = "&Project"


def project_commands(context: Context, window: QWidget) -> dict[str, Command]:
    controller, session = controller_of(context), context.session

    def has_corpus() -> bool:
        return session.corpus is not None

    def has_project() -> bool:
        return session.project is not None

    def has_only_files() -> bool:
        return has_corpus() and not has_project()

    def create() -> None:
        controller.with_project(lambda: context.go("adjudicate"))

    def choose() -> None:
        context.preview(ask_files(window, "Open a project", PROJECT_FILES))

    def entry(title: str, opens: str, *keys: str, needs: Callable[[], bool] = has_project) -> Command:
        module, function = opens.rsplit(".", 1)
        run = partial(controller.launch, f"nerdiag_ui.{module}", function)
        return Command(title, run, keys, MENU, needs, starts_group=bool(keys))

    return {
        "new project": Command("&New project from the open files…", create, ["Ctrl+N"], MENU, has_only_files),
        "open project": Command("&Open a project…", choose, (), MENU),
        "save as": entry("Sa&ve the project as…", "project.file_watch.save_as", "Ctrl+Shift+S"),
        "reload project": entry(
            "&Reload the annotators' files…", "project.reload_dialog.reload_files", "Ctrl+R"
        ),
        "add files": entry("&Add files…", "project.reload_dialog.add_files"),
        "add folder": entry("Add a &folder…", "project.reload_dialog.add_folder"),
        "labels": entry(
            "Rename, merge or drop a &label…", "project.revision_dialogs.edit_labels", needs=has_corpus
        ),
        "roles": entry("Change a la&yer's role…", "project.revision_dialogs.edit_roles", needs=has_corpus),
        "schema": entry("Change the &schema…", "project.revision_dialogs.edit_schema", needs=has_corpus),
        "merge": entry("&Merge a colleague's copy…", "project.merge_dialog.merge_copy"),
        "ask": replace(
            entry("As&k for a second opinion…", "project.opinion_dialogs.ask", needs=has_corpus),
            starts_group=True,
        ),
        "answers": entry("Take ans&wers…", "project.opinion_dialogs.choose_answers"),
        "paste answers": entry("&Paste answers", "project.opinion_dialogs.paste_answers"),
        "gold": entry("Export &gold…", "project.gold_dialog.export_gold", "Ctrl+Shift+E", needs=has_corpus),
        "push": entry("P&ush to Label Studio…", "project.push_dialog.push"),
        "log": entry("Show &the log", "export.log_dialog.show_log"),
    }
