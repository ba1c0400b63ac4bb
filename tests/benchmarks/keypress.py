"""Time from a key press to the next site on screen, with the decision on disk.

    python -m tests.benchmarks.keypress [SITES] [PRESSES] [--values] [--documents | --novel]

The real window runs offscreen on a synthetic corpus of three annotators. A press is timed from the key
event until the page has been repainted. The first round runs while the consensus model is still working
in the background, and the second after it has finished. In the third, Shift+Enter also settles the sites
with the same dispute. With --values, annotators also differ on an attribute of every third mention, so
that presses lead from spans to values and back.

--documents times the document view on documents of one site each, with the key that finishes one and shows
the next. --novel times it on a single document; 14,000 sites make that a million characters long.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
from PySide6.QtCore import QSettings
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from nerdiag.api.inputs import Opened
from nerdiag.corpus.span import Span
from nerdiag.loading.options import LoadOptions
from nerdiag.project.project import ProjectFile, create_project
from nerdiag_ui import app
from nerdiag_ui.window.main_window import Window
from tests.support import LABELS, corpus_of
from tests.ui.driver import Driver

TARGET_MS = 50
SITES_PER_DOCUMENT = 20
FEW_PLACES = 50


def synthetic(sites, values=False, per_document=SITES_PER_DOCUMENT):
    """Every other mention is disputed, in its edges, its label or its existence. Names follow Zipf's law."""
    chance, texts, layers = random.Random(0), [], {name: [] for name in "ABC"}
    for _ in range(sites // per_document):
        text, spans = "", {name: [] for name in layers}
        for mention in range(2 * per_document):
            text += chance.choice(["They met the ", "News came from the ", "It was sold to the "])
            start, text = len(text), text + f"Name{int(5000 ** chance.random())}"
            label, other = chance.sample(LABELS, 2)
            usual, odd = (start, len(text), label), chance.choice("ABC") if mention % 2 else None
            slip = chance.choice([[(start - 4, len(text), label)], [(start, len(text), other)], []])
            for name, own in spans.items():
                given = slip if name == odd else [usual]
                sure = {"sure": name if mention % 3 == 0 else "yes"}
                own += [Span.at(*span, attributes=sure) for span in given] if values else given
            text += " that year. "
        texts.append(text)
        for name, own in spans.items():
            layers[name].append(own)
    return corpus_of(texts, **layers)


def seconds_without_a_core():
    """How long this thread has waited for other programs, where the system says so."""
    record = Path("/proc/thread-self/schedstat")
    return int(record.read_text().split()[1]) / 1e9 if record.exists() else 0.0


def timed_presses(application, page, presses, keys=("1", "Return", "0")):
    wall, cpu, disk, waited = [], [], [], []
    project = page.session.project

    def timed_commit(step):
        started = time.perf_counter()
        ProjectFile.commit(project, step)
        disk.append(time.perf_counter() - started)

    def in_view():
        if page.values.isVisible():
            return page.values.pane.place
        return page.site_view.choices and page.site_view.choices.place

    project.commit = timed_commit
    for number in range(presses):
        before, document = in_view(), page.documents.document
        if not page.isActiveWindow():  # With no window manager, nothing does this after a dialog.
            page.activateWindow()
            application.processEvents()
        queued, started, used = seconds_without_a_core(), time.perf_counter(), time.thread_time()
        key = "Return" if page.values.isVisible() and len(keys) == 1 else keys[number % len(keys)]
        QTest.keySequence(page.focusWidget(), QKeySequence(key if before else "Ctrl+Return"))
        application.processEvents()
        while page.controller.busy:
            time.sleep(0.001)
            application.processEvents()
        wall.append(time.perf_counter() - started)
        cpu.append(time.thread_time() - used)
        waited.append(seconds_without_a_core() - queued)
        assert in_view() != before
        assert (
            page.adjudication().decision(before)
            if before
            else document in page.adjudication().ledger.finished
        )
    return np.array([wall, cpu, disk, waited]) * 1000


def report(title, wall, cpu, disk, waited):
    median, high = np.percentile(wall, [50, 95])
    print(
        f"{title}: median {median:.1f} ms, 95th percentile {high:.1f} ms, worst {wall.max():.1f} ms "
        f"(95th percentiles: {np.percentile(cpu, 95):.1f} ms of CPU on the UI thread, "
        f"{np.percentile(disk, 95):.1f} ms to write the decision, "
        f"{np.percentile(wall - waited, 95):.1f} ms in all without the waits for a free core)",
        flush=True,
    )
    return high


def alike_round(application, page, presses):
    project = page.session.project
    first = len(project.history())
    timed = timed_presses(application, page, presses, ("Shift+Return",))
    places = np.array([len(step.decisions) for _, step in project.history()[first:]])
    few = places <= FEW_PLACES
    alike = report(f"Alike, {few.sum()} steps of up to {FEW_PLACES} places", *timed[:, few])
    if not few.all():
        report(f"Alike, {(~few).sum()} steps of up to {places.max()} places", *timed[:, ~few])
    return alike


def main(sites=100_000, presses=300, values=False, documents=False, novel=False):
    application = app.make_application()
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        path = Path(folder) / "keypress.nerdiag"
        corpus = synthetic(sites, values, sites if novel else 1 if documents else SITES_PER_DOCUMENT)
        create_project(path, corpus, [], LoadOptions())
        project, window = ProjectFile.open(path), Window()
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        window.session.open(Opened.of_project(project), project=project)
        window.context.go("adjudicate")
        while window.page is None or window.page.result is None:
            application.processEvents()
            time.sleep(0.02)
        size = f"{len(corpus.documents):,} documents of {corpus.lengths.sum():,} characters"
        print(
            f"{len(project.adjudication.status):,} sites in {size}, {presses} presses in each round",
            flush=True,
        )
        if documents or novel:
            started = time.thread_time()
            window.page.views.switch()
            application.processEvents()
            print(
                f"Opening the document view: {(time.thread_time() - started) * 1000:.0f} ms of CPU",
                flush=True,
            )
        busy = report("While the model works", *timed_presses(application, window.page, presses))
        Driver(window).settle(seconds=1800)
        idle = report("With suggestions", *timed_presses(application, window.page, presses))
        alike = 0 if documents else alike_round(application, window.page, presses)
        window.close()
    return int(max(busy, idle, alike) >= TARGET_MS)


if __name__ == "__main__":
    sizes = [int(argument) for argument in sys.argv[1:] if not argument.startswith("--")]
    sys.exit(main(*sizes, **{argument[2:]: True for argument in sys.argv[1:] if argument.startswith("--")}))
