"""Kills a process again and again as it takes every kind of step, and looks for each step."""

import itertools
import json
import os
import random
import sys
import time
from contextlib import suppress
from dataclasses import replace
from multiprocessing import Pipe, get_context
from pathlib import Path

from nerdiag.api.attribute_site import place_named
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.loading.options import LoadOptions
from nerdiag.project import actions
from nerdiag.project.agenda.actions import reword
from nerdiag.project.agenda.entries import Agenda
from nerdiag.project.agenda.questions import Question
from nerdiag.project.alike import with_alike
from nerdiag.project.checks.sample import draw
from nerdiag.project.documents.actions import accept_in, finish
from nerdiag.project.link_actions import edit_links
from nerdiag.project.project import ProjectFile, create_project
from nerdiag.project.records import Asked, Opinion
from nerdiag.project.values.actions import decide_value
from tests.support import corpus_of

FORKS = hasattr(os, "fork")
# Windows takes seconds to start each process.
KILLS = 100 if FORKS else 5
DOCUMENT, ADA, BO = corpus_of("Ada", A=[]).documents[0].id, Span.at(0, 3, "PER"), Span.at(4, 6, "PER")


def work(label, mood):
    ada, bo = Span.at(0, 3, "PER", attributes={"mood": mood}), Span.at(4, 6, "PER")
    return Annotation([ada, bo, Span.at(7, 9, label)])


def span_step(state, mark):
    place = state.inputs.site_place(0)
    return actions.decide(state, place, place.spans[:1], reason=mark)


def value_step(state, mark):
    return decide_value(state, place_named(state, DOCUMENT, "mood", ADA), mark)


def link_step(state, mark):
    return edit_links(state, DOCUMENT, add=[Link.relation(mark, ADA, BO)])


def agenda_step(state, mark):
    question = Question(Asked("q", "Why?", ()), "spans", [0], None, "", "", ("a", "b"), (), 0, (), ())
    return reword(Agenda(state.ledger, [question]), "q", mark)


def opinion_step(state, mark):
    step = actions.set_remark(state, state.inputs.site_place(0), opinions=(Opinion("Eva", (), mark),))
    return replace(step, action="opinions")


# How to make each kind of step, and what must be read back from it.
KINDS = [
    (span_step, lambda step, mark: [made.reason for made in step.decisions.values()] == [mark]),
    (value_step, lambda step, mark: [made.value for made in step.decisions.values()] == [mark]),
    (link_step, lambda step, mark: [made.links[0].label for made in step.decisions.values()] == [mark]),
    (agenda_step, lambda step, mark: step.agenda["q"].wording == mark),
    (opinion_step, lambda step, mark: [one.opinions[0].comment for one in step.remarks.values()] == [mark]),
    (lambda state, mark: with_alike(state, span_step(state, mark)), lambda step, _: len(step.decisions) == 2),
    (
        lambda state, _: draw(state, "unanimous", 2, 0),
        lambda step, _: len(step.samples["unanimous"].expected) == 2,
    ),
    (lambda state, _: finish(state, "d3"), lambda step, _: step.finished == {"d3": True}),
    (
        lambda state, _: accept_in(state, "d2", "A").step(finish=True),
        lambda step, _: len(step.decisions) == 2 and step.finished == {"d2": True},
    ),
]


def kind_of(mark):
    return KINDS[int(mark.partition(":")[0].split(".")[1]) % len(KINDS)]


def decide_for_ever(path, life, pipe):
    project = ProjectFile.open(path)
    for number in itertools.count(life):
        # Some entries fill several pages, so that a kill can fall between them.
        mark = f"{life}.{number}:" + "x" * (9000 if number % 3 == 0 else 0)
        state = project.adjudication
        if second := [place for place in state.ledger.decisions if place.document == "d2"]:
            project.commit(actions.reopen(state, second))
        project.commit(replace(kind_of(mark)[0](state, mark), summary=mark))
        pipe.send(f"{life}.{number}")


def main(path):
    first, second = ([work(*said)] * 2 + [[]] for said in (("PER", "glad"), ("LOC", "sad")))
    corpus = corpus_of(["Ada Bo Cy"] * 3, A=first, B=second)
    create_project(path, corpus, [], LoadOptions())
    chance, acknowledged, lost = random.Random(0), set(), set()
    for life in range(KILLS):
        reading, writing = Pipe(duplex=False)
        child = get_context("fork" if FORKS else "spawn").Process(
            target=decide_for_ever, args=(path, life, writing)
        )
        child.start()
        writing.close()
        with reading:
            acknowledged.add(reading.recv())
            time.sleep(chance.uniform(0, 0.004 if FORKS else 0.05))
            child.kill()
            child.join()
            with suppress(EOFError):
                while True:
                    acknowledged.add(reading.recv())
        with ProjectFile.open(path) as project:
            marked = ((step, step.summary) for _, step in project.history() if step.action != "reopen")
            made = {mark.partition(":")[0] for step, mark in marked if kind_of(mark)[1](step, mark)}
        lost |= acknowledged - made
    print(json.dumps({"kills": KILLS, "acknowledged": len(acknowledged), "lost": len(lost)}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
