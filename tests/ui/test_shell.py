import subprocess
import sys
import time
import weakref
from collections import Counter
from multiprocessing import active_children
from threading import Lock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel

from nerdiag.core.atomic import write_bytes
from nerdiag.core.errors import Cancelled, OutputError
from nerdiag.core.progress import silent
from nerdiag.corpus.edits import relabel
from nerdiag.reports.model import Passage, Passages, Report, Section
from nerdiag.reports.output import write_report
from nerdiag_ui.shell import writing
from nerdiag_ui.shell.settings import settings
from nerdiag_ui.shell.sweeping import sweep_unnoticed
from nerdiag_ui.shell.tasks import holding
from nerdiag_ui.theme.colours import theme
from nerdiag_ui.widgets.states import Busy
from tests.support import corpus_of, run


def endless(*arguments, progress):
    while True:
        progress("Counting", 0.5)
        time.sleep(0.002)


def pair():
    return corpus_of("Ada left", A=[(0, 3, "PER")], B=[(0, 3, "LOC")])


def test_the_first_window_waits_for_no_heavy_library(tmp_path):
    script = (
        "import sys; from nerdiag_ui import app; app.make_application(); app.Window().show();"
        "print(sorted({'numpy', 'pandas', 'scipy', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_the_commands_start_the_application(monkeypatch):
    calls = []
    monkeypatch.setattr(
        "nerdiag_ui.app.run", lambda *given, demo, screenshot: calls.append((*given, demo)) or 0
    )
    assert [run(*line).exit_code for line in ([], ["demo"], ["open", "a", "--trim"])] == [0, 0, 0]
    assert calls == [((), None, False), ((), None, True), (("a",), {"trim": True}, False)]


def test_without_a_display_there_is_a_message(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "needs a display" in run("demo").stderr


def test_an_analysis_can_be_cancelled_and_tried_again(user, monkeypatch, qtbot):
    with monkeypatch.context() as patch:
        patch.setattr("nerdiag.analyses.disagreements.analysis.disagreements", endless)
        user.window.session.open(pair())
        user.window.context.go("disagreements")
        qtbot.waitUntil(lambda: user.window.page is not None)
        user.click(user.window.page.findChild(Busy).cancel)
    assert "Cancelled" in user.words()
    assert len(user.click("Try again").result.sites) == 1


def test_closing_stops_running_work(window):
    outcomes = []
    window.tasks.run(
        "Counting", lambda progress: endless(progress=progress), outcomes.append, outcomes.append
    )
    window.close()
    assert not window.tasks.running and not outcomes


def test_an_unexpected_error_is_logged_and_shown(user, caplog):
    user.window.tasks.run("Dividing", lambda progress: 1 / 0, print)
    user.settle()
    assert "ZeroDivisionError" in user.words() and "Traceback" in caplog.text
    user.click("Dismiss")


def test_a_replaced_corpus_is_analysed_again_and_a_stale_filter_cleared(user):
    page = user.use(pair(), "disagreements", label="LOC")
    user.window.session.replace_corpus(relabel(pair(), {"LOC": "ORG"}))
    user.settle()
    assert "filters were cleared" in user.words()
    assert page.result.sites["labels"].iloc[page.sites.table.shown_rows()].tolist() == [("ORG", "PER")]


def test_the_theme_is_switched_and_remembered(window):
    window.commands["dark"].trigger()
    assert theme.dark and window.grab().toImage().pixelColor(1270, 700).lightness() < 60
    assert settings().value("theme") == "dark"
    window.commands["system"].trigger()


def test_keys_are_unique_and_listed(user):
    page = user.use(pair(), "disagreements")
    commands = [*page.commands(), *(action.command for action in user.window.commands.values())]
    assert max(Counter(key for command in commands for key in command.keys).values()) == 1
    user.press("F1")
    dialog = user.window.findChild(QDialog)
    listed = {label.text() for label in dialog.findChildren(QLabel)}
    assert {command.plain_title for command in commands if command.keys} <= listed
    dialog.close()


def long_report():
    passages = Passages("Sites", [Passage("d", start, start + 1) for start in range(2500)], csv=True)
    data = {"found": {"sites": [{"start": start} for start in range(2500)]}}
    return Report("Long", [Section("sites", "Sites", [passages])], data=data)


@pytest.mark.parametrize("name", ["r.csv", "r.json"])
def test_a_report_from_another_process_is_the_same(tmp_path, monkeypatch, name):
    monkeypatch.setattr(writing, "FEW_ROWS", 0)
    report = long_report()
    write_report(report, tmp_path / "here" / name)
    writing.write_in_task(report, tmp_path / "apart" / name, progress=silent)
    assert [path.read_bytes() for path in (tmp_path / "apart").iterdir()] == [
        (tmp_path / "here" / name).read_bytes()
    ]


def test_a_long_report_that_cannot_be_written_is_named_as_the_user_named_it(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "FEW_ROWS", 0)
    target = tmp_path / f"{'long' * 80}.csv"
    with pytest.raises(OutputError) as failure:
        writing.write_in_task(long_report(), target, progress=silent)
    assert str(failure.value).startswith(f"Cannot write {target}: ")
    assert not list(tmp_path.iterdir())


def test_closing_while_a_long_report_is_written_leaves_the_old_file_and_no_process(
    window, qtbot, tmp_path, monkeypatch
):
    monkeypatch.setattr(writing, "FEW_ROWS", 0)
    target, others = tmp_path / "out" / "r.csv", set(active_children())
    write_bytes(target, b"old")
    window.tasks.run("Writing", lambda p: writing.write_in_task(long_report(), target, progress=p), print)
    qtbot.waitUntil(lambda: bool(set(active_children()) - others))
    window.close()
    assert [path.read_bytes() for path in target.parent.iterdir()] == [b"old"]
    assert not set(active_children()) - others


def test_a_task_that_waits_for_another_can_be_cancelled(window, qtbot):
    lock, outcomes = Lock(), []

    def wait(progress):
        with holding(lock, progress, "Waiting"):
            pass

    with lock:
        task = window.tasks.run("Starting", wait, outcomes.append, outcomes.append)
        qtbot.waitUntil(lambda: task.stage == "Waiting")
        task.cancel()
        qtbot.waitUntil(lambda: bool(outcomes))
    assert isinstance(outcomes[0], Cancelled)


def test_a_page_that_is_left_while_it_loads_does_not_come_back(user):
    user.use(pair())
    user.window.context.go("audit")
    user.window.context.go("overview")
    assert user.settle() is user.window.pages["overview"]


def test_old_garbage_is_swept_only_while_the_user_is_elsewhere(user):
    cycle = Counter()
    cycle["self"] = cycle
    alive = weakref.ref(cycle)
    user.window.tasks.run("Nothing", lambda progress: None, lambda _: None)
    user.settle()
    del cycle
    sweep_unnoticed(Qt.ApplicationState.ApplicationActive)
    assert alive() is not None
    sweep_unnoticed(Qt.ApplicationState.ApplicationInactive)
    assert alive() is None
