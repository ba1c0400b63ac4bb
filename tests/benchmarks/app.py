"""How long the UI thread stalls while a person works: `python -m tests.benchmarks.app PATH [PART...]`.

PATH is a folder of annotators' files, or a project. The real window runs offscreen, driven by clicks and
keys. A stall is the gap between two ticks of a 5 ms timer on its event loop, which never stops running.
The part `cancel` also times how long Cancel takes to end a job.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
import traceback
from contextlib import contextmanager
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QTabBar

from nerdiag_ui.app import make_application
from nerdiag_ui.window.main_window import Window
from tests.ui.driver import Driver

TICK_MS = 5
CALM_MS = 40
CANCEL_AFTER_MS = 3000
READERS = 5


def clocks():
    return time.perf_counter(), time.process_time(), time.thread_time()


class Watch:
    """The longest stall of each step: in wall time, and the CPU time of all threads and of the UI's in it."""

    def __init__(self, explain_ms):
        self.longest, self._last, self._explain_ms = (0, 0, 0), clocks(), explain_ms
        self._timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    @contextmanager
    def step(self, name):
        """What happened since the last step counts with this one."""
        began = time.perf_counter()
        yield
        (wall, cpu, own), self.longest = self.longest, (0, 0, 0)
        took = time.perf_counter() - began
        print(f"{wall:5.0f} ms {cpu:5.0f} CPU {own:5.0f} own, in {took:5.1f} s: {name}", flush=True)

    def _tick(self):
        before, self._last = self._last, clocks()
        gap = tuple(1000 * (now - then) for now, then in zip(self._last, before, strict=True))
        self.longest = max(self.longest, gap)
        if self._explain_ms and min(gap[:2]) > self._explain_ms:
            print("    {:.0f} ms, {:.0f} CPU, {:.0f} own".format(*gap))
            print_stacks()


def print_stacks():
    """A thread that held the interpreter is found on the line that held it, or just after."""
    for frame in sys._current_frames().values():
        calls = [(Path(f.f_code.co_filename), line) for f, line in traceback.walk_stack(frame)]
        if calls[0][0].name not in ("thread.py", "app.py", "selectors.py"):
            shown = calls[:1] + [call for call in calls[1:] if "nerdiag" in str(call[0])][:5]
            print("   ", " < ".join(f"{path.parent.name}/{path.name}:{line}" for path, line in shown))


class User(Driver):
    def __init__(self, window, watch, path, scratch):
        super().__init__(window)
        self.step, self.path, self.scratch = watch.step, path, scratch
        self.answer = None
        QFileDialog.getOpenFileNames = lambda *_: ([str(self.answer)], "")
        QFileDialog.getSaveFileName = lambda *_: (str(self.answer), "")

    def pause(self, milliseconds=CALM_MS):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def settle(self, *, suggestions=False):
        """Nobody waits for the consensus model, so the steps go on while it works."""
        calm = 0
        while calm < 3:
            self.pause()
            page = self.window.pages.get("adjudicate")
            aside = page.suggester._job.task if page and not suggestions else None
            calm = 0 if set(self.window.worker.running) - {aside} else calm + 1
        banner = self.window.banner
        assert not (banner.isVisible() and banner.details), banner.details
        return self.window.page

    def look_through(self, name):
        with self.step(name):
            assert self.visit(name).result is not None, self.words()
        self.look_at_tabs(name)

    def look_at_tabs(self, name):
        bar = self.window.page.findChild(QTabBar)
        for title in [bar.tabText(n) for n in range(1, bar.count()) if bar.isTabVisible(n)] if bar else ():
            with self.step(f"{name}: {title}"):
                self.click_tab(title)
        if bar:
            self.click(bar, bar.tabRect(next(n for n in range(bar.count()) if bar.isTabVisible(n))).center())

    def save(self, name):
        """Press the button of the dialog in view, and see that the file is there."""
        self.answer = self.scratch / name
        self.click(QApplication.activeModalWidget().action)
        assert self.answer.exists(), self.words()

    def export(self, name, *formats):
        for title, suffix in formats:
            with self.step(f"{name}: export as {suffix}"):
                self.command("export")
                self.pick("Format", title)
                self.save(name + suffix)

    def command(self, name):
        self.window.commands[name].trigger()
        self.settle()
        return QApplication.activeModalWidget()

    def files(self):
        return sorted(self.path.parent.glob("*.conll") if self.path.is_file() else self.path.iterdir())


def open_it(user):
    with user.step("drop"):
        user.drop(user.scratch / user.path.name if user.path.is_file() else user.path)
    if user.path.is_dir():
        with user.step("open from the preview"):
            user.click("Open")
    assert user.window.page.result is not None, user.words()


def pages(user):
    for name in ("Overview", "Agreement", "Disagreements"):
        user.look_through(name)
    with user.step("Disagreements: filter"):
        user.window.context.go("disagreements", surface="missing")
        table = user.settle().sites.table
    with user.step("Disagreements: 50 times the next site"):
        first = table.current_row()
        for _ in range(50):
            table.step(1)
            user.pause(2 * TICK_MS)
        assert table.current_row() > first
    user.look_through("Forecast")


def audit(user):
    user.look_through("Audit")
    user.export("Audit", ("Web page", ".html"))


def models(user):
    gold, *systems = user.files()[:3]
    if len(user.files()) > READERS:
        # In a crowd, no two files need share a document.
        systems = [shutil.copy(gold, user.scratch / f"{name}.conll") for name in "xy"]
    with user.step("Models"):
        user.visit("Models")
    with user.step("Models: add gold and two systems"):
        user.answer = gold
        user.window.page.adder.ask("gold")
        assert user.drop(*systems).result is not None, user.words()
    user.look_at_tabs("Models")
    user.export("Models", ("Web page", ".html"))


def adjudicate(user):
    with user.step("Adjudicate"):
        page = user.visit("Adjudicate")
    before = len(page.adjudication().ledger.decisions)
    with user.step("Adjudicate: the first decision" + ", which saves a project" * user.path.is_dir()):
        user.answer = user.scratch / "new.nerdiag"
        user.press("1")
    with user.step("Adjudicate: 30 decisions and an undo"):
        user.press(*["1", "Return", "0"] * 10, "Ctrl+Z")
    assert len(page.adjudication().ledger.decisions) == before + 30


def suggestions(user):
    with user.step("Adjudicate: until the suggestions are there"):
        user.visit("Adjudicate")
        assert user.settle(suggestions=True).suggester.latest


def export(user):
    user.visit("Agreement")
    user.export("Agreement", ("Web page", ".html"))
    user.window.context.go("disagreements", tab="sites")
    user.settle()
    user.export("Disagreements", ("CSV", ".csv"), ("JSON", ".json"), ("Excel", ".xlsx"))


def gold(user):
    with user.step("export gold"):
        dialog = user.command("gold")
        user.pick(dialog.open_sites, "Keep the spans")
        user.pick(dialog.format, "CoNLL")
        user.save("gold.conll")


def cancel(user):
    """Training stops when asked. Writing a workbook reports no progress, so the worker is killed."""

    def press_cancel(name, start):
        with user.step(f"start and cancel {name}"):
            start()
            (task,) = user.window.worker.running
            user.pause(CANCEL_AFTER_MS)
            assert task in user.window.worker.running, "It ended too soon to be cancelled."
            began = time.perf_counter()
            task.cancel()
            while task in user.window.worker.running:
                user.pause(TICK_MS)
            print(f"{1000 * (time.perf_counter() - began):5.0f} ms until Cancel ended {name}")
            user.settle()

    user.visit("Audit")
    user.click_tab("Suspects")
    press_cancel("the search for suspects", user.find("Find suspects").click)
    user.visit("Disagreements")
    user.click_tab("Sites")
    dialog, user.answer = user.command("export"), user.scratch / "cancelled.xlsx"
    user.pick("Format", "Excel")
    press_cancel("the writing of a workbook", dialog.action.click)
    assert not list(user.scratch.glob(".*")) and not user.answer.exists()
    dialog.reject()


def close(user):
    with user.step("close the files"):
        user.command("close")


PARTS = {
    part.__name__: part for part in (pages, audit, models, export, adjudicate, gold, suggestions, cancel)
}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.app", description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--explain", type=int, metavar="MS", help="show the stacks of each stall this long")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.path.is_file():
            shutil.copy(arguments.path, scratch)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        make_application()
        window = Window()
        window.show()
        QApplication.processEvents()
        user = User(window, Watch(arguments.explain), arguments.path, Path(scratch))
        for part in (open_it, *(PARTS[name] for name in arguments.parts or PARTS), close):
            part(user)
        window.close()


if __name__ == "__main__":
    main()
