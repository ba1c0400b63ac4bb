"""Kills a process that is making decisions, 100 times, and looks for each decision that it acknowledged."""

import itertools
import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from nerdiag.loading.options import LoadOptions
from nerdiag.project import actions
from nerdiag.project.project import ProjectFile, create_project
from tests.support import corpus_of

KILLS = 100


def decide_for_ever(path, life, pipe):
    project = ProjectFile.open(path)
    for number in itertools.count():
        place = project.adjudication.inputs.site_place(number % 2)
        # Some entries fill several pages, so that a kill can fall between them.
        reason = f"{life}.{number} " + "x" * (9000 if number % 2 else 0)
        project.commit(actions.decide(project.adjudication, place, place.spans, reason=reason))
        os.write(pipe, f"{life}.{number}\n".encode())


def main(path):
    create_project(path, corpus_of("Ada Bo", A=[(0, 3, "PER"), (4, 6, "PER")], B=[]), [], LoadOptions())
    chance, acknowledged, lost = random.Random(0), set(), set()
    for life in range(KILLS):
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            decide_for_ever(path, life, writing)
        os.close(writing)
        with os.fdopen(reading) as pipe:
            acknowledged.add(pipe.readline().strip())
            time.sleep(chance.uniform(0, 0.004))
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            acknowledged.update(pipe.read().split())
        with ProjectFile.open(path) as project:
            made = [decision for _, step in project.history() for decision in step.decisions.values()]
        lost |= acknowledged - {decision.reason.split()[0] for decision in made}
    print(json.dumps({"kills": KILLS, "acknowledged": len(acknowledged), "lost": len(lost)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
