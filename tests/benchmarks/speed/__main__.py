"""Every speed target, as whole processes on Linux, beside peers that must give the same F1.

Prints Markdown tables, with progress on stderr. Exits with 1 if a target is missed.
"""

import argparse
import compileall
import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.speed.formats import reading, writing
from tests.benchmarks.speed.labels import labels
from tests.benchmarks.speed.peers import INSTALL_BRATIAA, bratiaa, conll_peers
from tests.benchmarks.speed.running import Runner
from tests.benchmarks.speed.scaling import book, scaling

MILLION = 1_000_000
LAYOUTS = {"conll": "5,000 documents", "sentences": "50,000 sentences, no documents"}
STALL_PARTS = ("pages", "audit", "models", "adjudicate", "gold")

FIRST_WINDOW = """
import os
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
from PySide6.QtWidgets import QApplication
from nerdiag.cli import main
QApplication.exec = lambda self: (self.processEvents(), os._exit(0))
main([])
"""
RELEASED = """
import sys
checkout = sys.argv.pop(1)
sys.path[:0] = checkout, f"{checkout}/resources"
import nerdiag.cli
assert nerdiag.cli.__file__.startswith(checkout), f"{checkout} has no nerdiag"
nerdiag.cli.main()
"""
REOPEN = """
import sys
from nerdiag.project.project import ProjectFile
with ProjectFile.open(sys.argv[1]) as project:
    print(len(project.adjudication.ledger.decisions))
"""


def fastest_peer(run, peers, f1):
    results = {peer[0]: run.peer(*peer) for peer in peers}
    for name, (_, theirs) in results.items():
        assert math.isclose(theirs, f1, abs_tol=1e-12), f"{name} gives {theirs}, and nerdiag {f1}"
    run.note(f"F1 is {f1:.6f} in nerdiag and in {', '.join(results)}")
    return min(cost.wall for cost, _ in results.values())


def evaluate(run):
    """evaluate --bootstrap 0 on a million tokens"""
    for kind, layout in LAYOUTS.items():
        pair = sorted(run.files(kind, MILLION, 5).iterdir())[:2]
        run.nerdiag(f"{layout}, summary", "evaluate", *pair, "--bootstrap", 0)
        cost = run.nerdiag(f"{layout}, --json", "evaluate", *pair, "--bootstrap", 0, "--json")
        peer = fastest_peer(run, conll_peers(*pair), json.loads(run.output())["systems"][0]["f1"])
        run.target(f"times as fast as the fastest peer, {layout}:", peer / cost.wall, at_least=4)
        nervaluate, _ = run.peer(*next(one for one in conll_peers(*pair) if one[0] == "nervaluate"))
        run.target(f"times as fast as nervaluate, {layout}:", nervaluate.wall / cost.wall, at_least=10)


def agree(run):
    """agree with intervals on five annotators of a million tokens, against a peer on one pair"""
    for kind, layout in LAYOUTS.items():
        files = sorted(run.files(kind, MILLION, 5).iterdir())
        cost = run.nerdiag(layout, "agree", *files, "--json")
        peer = fastest_peer(run, conll_peers(*files[:2]), json.loads(run.output())["pairs"][0]["f1_exact"])
        run.target(f"time over the fastest peer's, {layout}:", cost.wall / peer, at_most=1)
        run.target(f"MB for agree, {layout}:", cost.megabytes, at_most=1024)


def brat(run):
    """agree with intervals on brat folders of a million tokens, against bratiaa on the same folders"""
    if not run.bratiaa:
        print(f"  Skipped. Run: {INSTALL_BRATIAA}")
        return
    for annotators in (2, 5):
        folder = run.files("brat", MILLION, annotators)
        cost = run.nerdiag(f"{annotators} annotators", "agree", folder, "--json")
        pairs = [pair["f1_exact"] for pair in json.loads(run.output())["pairs"]]
        peer = fastest_peer(run, [bratiaa(run.bratiaa, folder)], sum(pairs) / len(pairs))
        run.target(f"times as fast as bratiaa, {annotators} annotators:", peer / cost.wall, at_least=2)


def sites_printed(run):
    """Counted in a child, since later processes would inherit this one's peak memory."""
    count = "import json, sys; print(len(json.load(sys.stdin)['sites']))"
    with (run.folder / "stdout").open() as printed:
        return int(subprocess.check_output([sys.executable, "-c", count], stdin=printed))


def disagreements(run):
    """disagreements on five annotators of two million tokens, against a released checkout"""
    arguments = "disagreements", run.files("conll", 2 * MILLION, 5), "--json"
    cost = run.nerdiag("this version", *arguments)
    run.target("MB for disagreements:", cost.megabytes, at_most=1000)
    if not run.released:
        run.note("The comparison was skipped. Give --released.")
        return
    sites = sites_printed(run)
    earlier = run.timed(
        "the released one", sys.executable, "-c", RELEASED, run.released.resolve(), *arguments
    )
    assert sites_printed(run) == sites, "The released version finds other sites"
    run.target("time over the released version's:", cost.wall / earlier.wall, at_most=0.5)


def crowd(run):
    """A million tokens with five annotators on each document"""
    for command in ("agree", "disagreements"):
        few, many = (
            run.nerdiag(f"{command}, {people} in all", command, run.files("conll", MILLION, people), "--json")
            for people in (5, 500)
        )
        run.target(f"time of 500 over 5, {command}:", many.wall / few.wall, at_most=2)
        run.target(f"memory of 500 over 5, {command}:", many.megabytes / few.megabytes, at_most=2)


def audit(run):
    """audit of 20 million tokens"""
    cost = run.nerdiag("100,000 documents", "audit", run.files("conll", 20 * MILLION, 1), "--json")
    run.target("MB for audit:", cost.megabytes, at_most=4096)


def start(run):
    """Starting"""
    run.target("seconds for --help:", run.nerdiag("--help", "--help").wall, at_most=0.3)
    cost = run.timed("first window", sys.executable, "-c", FIRST_WINDOW)
    run.target("seconds to the first window:", cost.wall, at_most=1)


def reopen(run):
    """Reopening a project of a million tokens and five annotators"""
    for name in ("new", "decided"):
        path = run.files("projects", MILLION, 5) / f"{name}.nerdiag"
        cost = run.timed(path.name, sys.executable, "-c", REOPEN, path)
        run.target(f"seconds with {int(run.output()):,} decisions:", cost.wall, at_most=2)


def stall(run):
    """The application, through every page, deciding and exporting gold"""
    inputs = {
        "5 x 1M tokens": run.files("conll", MILLION, 5),
        "their project": run.files("projects", MILLION, 5) / "decided.nerdiag",
        "500 annotators": run.files("conll", MILLION, 500),
        "5 x 2M tokens": run.files("conll", 2 * MILLION, 5),
    }
    for title, path in inputs.items():
        run.timed(title, sys.executable, "-m", "tests.benchmarks.app", path, *STALL_PARTS)
        for line in sorted(run.output().splitlines())[-3:]:
            run.note(line)
        steps = re.findall(r"^ *(\d+) ms.* s: (.*)", run.output(), re.MULTILINE)
        longest, step = max((int(milliseconds), step) for milliseconds, step in steps)
        run.target(f"ms of the longest stall, {title}, at '{step}':", longest, at_most=250)


ROWS = {
    row.__name__: row
    for row in (
        *(reading, writing, evaluate, agree, brat, disagreements, scaling, book),
        *(labels, crowd, audit, start, reopen, stall),
    )
}


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--bratiaa", type=Path, metavar="VENV", help=INSTALL_BRATIAA)
    parser.add_argument("--released", type=Path, metavar="CHECKOUT", help="the code to compare with")
    parser.add_argument("--files", type=Path, metavar="FOLDER", help="keep the generated files here")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    parser.add_argument("--tokens", type=int, default=MILLION, help="the size for reading and writing")
    parser.add_argument("--formats", nargs="+", default=[], help="read and write only these")
    parser.add_argument("--commands", nargs="+", default=[], help="in scaling and book, run only these")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"unknown rows: {', '.join(sorted(unknown))}")
    # An installed package has its bytecode, as the peers do.
    for folder in ("nerdiag", "ui", "resources"):
        compileall.compile_dir(Path(__file__).parents[3] / folder, quiet=1)
    if arguments.released:
        compileall.compile_dir(arguments.released / "nerdiag", quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.files or Path(scratch)
        run = Runner(folder, arguments.repeats, arguments.bratiaa, arguments.tokens, arguments.formats)
        run.released, run.commands = arguments.released, arguments.commands
        run.folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.rows or ROWS:
            print(f"### `{name}`\n\n{ROWS[name].__doc__}.\n", flush=True)
            ROWS[name](run)
            run.print_tables()
    return bool(run.missed)


if __name__ == "__main__":
    sys.exit(main())
