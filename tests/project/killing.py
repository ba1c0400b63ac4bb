"""Kills a process 100 times as it edits spans, values, links and the agenda, and looks for each step."""

import itertools
import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from nerdiag.api.attribute_site import place_named
from nerdiag.corpus.span import Annotation, Argument, Link, Span
from nerdiag.loading.options import LoadOptions
from nerdiag.project import actions
from nerdiag.project.agenda.actions import reword
from nerdiag.project.agenda.entries import Agenda
from nerdiag.project.agenda.questions import Question
from nerdiag.project.alike import with_alike
from nerdiag.project.link_actions import edit_links
from nerdiag.project.project import ProjectFile, create_project
from nerdiag.project.records import Asked
from nerdiag.project.values.actions import decide_value
from tests.support import corpus_of

KILLS = 100
DOCUMENT, ADA, BO = corpus_of("Ada", A=[]).documents[0].id, Span.at(0, 3, "PER"), Span.at(4, 6, "PER")


def work(label, mood):
    ada, bo = Span.at(0, 3, "PER", attributes={"mood": mood}), Span.at(4, 6, "PER")
    return Annotation([ada, bo, Span.at(7, 9, label)])


def step_with(state, mark, number):
    """Each kind of step in turn. `mark` is stored in what the step sets."""
    if number % 4 == 0:
        place = state.inputs.site_place(0)
        return with_alike(state, actions.decide(state, place, place.spans, reason=mark))
    if number % 4 == 1:
        return decide_value(state, place_named(state, DOCUMENT, "mood", ADA), mark)
    if number % 4 == 2:
        link = Link("relation", mark, (Argument("head", ADA), Argument("tail", BO)))
        return edit_links(state, DOCUMENT, add=[link])
    question = Question(Asked("q", "Why?", ()), "spans", [0], None, "", "", ("a", "b"), (), 0, (), ())
    return reword(Agenda(state.ledger, [question]), "q", mark)


def marks_in(step):
    for decision in filter(None, step.decisions.values()):
        yield from (decision.reason, decision.value or "", *(link.label for link in decision.links))
    yield from (item.wording for item in step.agenda.values())


def decide_for_ever(path, life, pipe):
    project = ProjectFile.open(path)
    for number in itertools.count(life):
        # Some entries fill several pages, so that a kill can fall between them.
        mark = f"{life}.{number}:" + "x" * (9000 if number % 3 == 0 else 0)
        if number % 4 == 0:
            project.commit(actions.reopen(project.adjudication, [project.adjudication.inputs.site_place(1)]))
        project.commit(step_with(project.adjudication, mark, number))
        os.write(pipe, f"{life}.{number}\n".encode())


def main(path):
    corpus = corpus_of(["Ada Bo Cy"] * 2, A=[work("PER", "glad")] * 2, B=[work("LOC", "sad")] * 2)
    create_project(path, corpus, [], LoadOptions())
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
            made = {mark.partition(":")[0] for _, step in project.history() for mark in marks_in(step)}
            assert all(len(step.decisions) == 2 for _, step in project.history() if step.action == "decide")
        lost |= acknowledged - made
    print(json.dumps({"kills": KILLS, "acknowledged": len(acknowledged), "lost": len(lost)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
