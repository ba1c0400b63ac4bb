"""Whole processes, timed. A child's peak memory starts at its parent's, so this side imports no NumPy."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


@dataclass
class Runner:
    folder: Path
    repeats: int
    bratiaa: Path | None
    tokens: int
    formats: list
    released: Path | None = None
    commands: list = field(default_factory=list)
    costs: list = field(default_factory=list)
    targets: list = field(default_factory=list)
    missed: list = field(default_factory=list)
    _peers: dict = field(default_factory=dict)

    def files(self, kind, tokens, annotators):
        """The folder of these files, written if it is not there yet."""
        folder = self.folder / f"{kind}-{tokens}-{annotators}"
        if not folder.exists():
            partial = folder.with_suffix(f".{os.getpid()}")
            partial.mkdir(parents=True)
            writer = [sys.executable, "-m", "tests.benchmarks.speed.files"]
            subprocess.run([*writer, kind, str(tokens), str(annotators), partial], check=True)
            partial.rename(folder)
        return folder

    def chosen(self, formats):
        """Those that were asked for, after JSONL, which they are compared with."""
        return [name for name in formats if name == "jsonl" or name in (self.formats or formats)]

    def timed(self, title, *command):
        """The cost of the run with the median wall time."""
        cost = sorted(self._once(command) for _ in range(self.repeats))[self.repeats // 2]
        self.note(f"{title:<58}{cost.wall:7.2f} s {cost.cpu:7.2f} CPU s {cost.megabytes:6.0f} MB")
        self.costs.append((title, f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{cost.megabytes:,.0f}"))
        return cost

    def nerdiag(self, title, *arguments):
        return self.timed(title, Path(sys.executable).with_name("nerdiag"), *arguments)

    def peer(self, name, command, read):
        """A peer's cost and its F1. Rows that need the same run share it."""
        key = tuple(command)
        if key not in self._peers:
            self._peers[key] = self.timed(name, *command), read(self.output())
        return self._peers[key]

    def output(self):
        """What the last process printed."""
        return (self.folder / "stdout").read_text()

    def target(self, title, value, *, at_most=None, at_least=None):
        met = value <= at_most if at_least is None else value >= at_least
        limit = f"at most {at_most}" if at_least is None else f"at least {at_least}"
        measured = f"{value:,.{2 if value < 100 else 0}f}"
        self.targets.append((title.removesuffix(":"), measured, limit, self.result(title, met)))
        self.note(" | ".join(self.targets[-1]))

    def result(self, title, met):
        if not met:
            self.missed.append(title)
        return "Met" if met else "**Missed**"

    def note(self, line):
        """Progress goes to stderr, which leaves only Markdown on stdout."""
        print(f"  {line}", file=sys.stderr, flush=True)

    def table(self, headings, rows):
        if rows:
            lines = (headings, ["---"] * len(headings), *rows)
            print("".join(f"| {' | '.join(cells)} |\n" for cells in lines), flush=True)

    def print_tables(self):
        """What was measured since the last call."""
        self.table(("Work", "Seconds", "CPU seconds", "MB"), self.costs)
        self.table(("Figure", "Measured", "Target", "Result"), self.targets)
        self.costs, self.targets = [], []

    def _once(self, command):
        with (self.folder / "stdout").open("w") as output, (self.folder / "stderr").open("w+") as errors:
            began = time.perf_counter()
            process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
            _, status, used = os.wait4(process.pid, 0)
            wall = time.perf_counter() - began
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                errors.seek(0)
                sys.exit(f"{command} failed:\n{errors.read()}")
        return Cost(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
