"""How soon the window shows, and how long the UI thread stalls: `python -m tests.benchmarks.app PATH...`.

A stall is the gap between two ticks of a 5 ms timer. Its CPU time is the UI thread's own; its wall time adds
waiting for a worker to release the interpreter, and for other processes.
"""

import os
import sys
import tempfile
import time
from itertools import pairwise

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, QSettings, QTimer

from nerdiag_ui.app import make_application
from nerdiag_ui.shell.window import Window

STEPS = 200


def longest_stall(window, action):
    ticks, loop, timer = [(time.perf_counter(), time.thread_time())], QEventLoop(), QTimer(interval=5)

    def tick():
        ticks.append((time.perf_counter(), time.thread_time()))
        if not window.tasks.running and len(ticks) > 5:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    action()
    loop.exec()
    return [max(b[clock] - a[clock] for a, b in pairwise(ticks)) for clock in (0, 1)]


def main(paths):
    application = make_application()
    window = Window()
    window.show()
    application.processEvents()
    print(f"first window: {time.process_time():.2f} CPU s")
    actions = {
        "open": lambda: window.opener.open(paths, {}),
        "agreement": lambda: window.context.go("agreement"),
        "labels": lambda: window.context.go("agreement", tab="labels"),
        "disagreements": lambda: window.context.go("disagreements"),
        "filter": lambda: window.context.go("disagreements", kind="missing"),
    }
    for name, action in actions.items():
        wall, own = longest_stall(window, action)
        print(f"{name}: longest stall {own * 1000:.0f} ms CPU, {wall * 1000:.0f} ms wall")
    costs = []
    for _ in range(STEPS):
        start = time.thread_time()
        window.page.sites.table.step(1)
        application.processEvents()
        costs.append(time.thread_time() - start)
    sites, slow = len(window.page.result.sites), sorted(costs)[int(STEPS * 0.95)]
    print(f"next of {sites:,} sites: {slow * 1000:.0f} ms CPU at the 95th percentile")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        main(sys.argv[1:])
