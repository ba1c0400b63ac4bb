"""A project against a model that knows only slots: words on which each annotator gives one version."""

import shutil
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from nerdiag.loading.options import LoadOptions
from nerdiag.project import actions, rules
from nerdiag.project.project import ProjectFile, create_project
from nerdiag.project.state import Status
from tests.project.support import LOC_IS_ORG, gold_of, spans
from tests.support import corpus_of

SLOTS = 3
VERSIONS = st.sampled_from(["LOC", "ORG", "the ORG", None])
SUBMISSIONS = st.tuples(*[st.tuples(VERSIONS, VERSIONS)] * SLOTS)


def drawn(slot, version):
    return [(8 * slot + (0 if version == "the ORG" else 4), 8 * slot + 7, version[-3:])] if version else []


def as_corpus(inputs):
    layers = {
        name: [span for slot, given in enumerate(inputs) for span in drawn(slot, given[n])]
        for n, name in enumerate("AB")
    }
    return corpus_of("the Ulm " * SLOTS, **layers)


@dataclass(frozen=True)
class Made:
    result: str | None
    by_rule: bool = False
    changed: bool = False
    seen: tuple = ()
    """The versions that a changed decision was made on. Going back to them takes the mark off."""


@dataclass(frozen=True)
class Model:
    inputs: tuple
    made: dict
    has_rule: bool = False

    def is_site(self, slot):
        return len(set(self.inputs[slot])) > 1

    def fits_rule(self, slot):
        return set(self.inputs[slot]) == {"LOC", "ORG"}

    def reloaded(self, inputs):
        new, made = replace(self, inputs=inputs), {}
        for slot, (before, now) in enumerate(zip(self.inputs, inputs, strict=True)):
            if old := self.made.get(slot):
                seen = old.seen if old.changed else before
                changed = seen != now and set(now) != {old.result}
                made[slot] = replace(
                    old, seen=seen, changed=changed and not (old.by_rule and new.fits_rule(slot))
                )
            elif self.has_rule and new.fits_rule(slot) and set(before) != set(now):
                made[slot] = Made("ORG", by_rule=True)
        return replace(new, made=made)


class Adjudicating(RuleBasedStateMachine):
    project = None

    @initialize(inputs=SUBMISSIONS)
    def start(self, inputs):
        self.path = Path(tempfile.mkdtemp()) / "work.nerdiag"
        create_project(self.path, as_corpus(inputs), [], LoadOptions())
        self.project, self.past, self.future = ProjectFile.open(self.path), [Model(inputs, {})], []

    def teardown(self):
        if self.project:
            self.project.close()
            shutil.rmtree(self.path.parent)

    @property
    def model(self):
        return self.past[-1]

    def advance(self, model):
        self.past.append(model)
        self.future.clear()

    def sites(self):
        return [slot for slot in range(SLOTS) if self.model.is_site(slot)]

    def pick(self, number):
        site = number % len(self.sites())
        return self.sites()[site], self.project.adjudication.inputs.site_place(site)

    @precondition(sites)
    @rule(number=st.integers(0, SLOTS), result=VERSIONS)
    def decide(self, number, result):
        slot, place = self.pick(number)
        self.project.commit(actions.decide(self.project.adjudication, place, spans(*drawn(slot, result))))
        self.advance(replace(self.model, made={**self.model.made, slot: Made(result)}))

    @precondition(sites)
    @rule(number=st.integers(0, SLOTS))
    def reopen_a_site(self, number):
        slot, place = self.pick(number)
        self.project.commit(actions.reopen(self.project.adjudication, [place]))
        self.advance(
            replace(self.model, made={key: made for key, made in self.model.made.items() if key != slot})
        )

    @rule()
    def make_the_rule(self):
        self.project.commit(
            rules.apply_preview(
                self.project.adjudication, rules.preview_rule(self.project.adjudication, LOC_IS_ORG)
            )
        )
        settled = {slot: Made("ORG", by_rule=True) for slot in range(SLOTS) if self.model.fits_rule(slot)}
        self.advance(replace(self.model, made=settled | self.model.made, has_rule=True))

    @rule(inputs=SUBMISSIONS, kept=st.integers(0, SLOTS))
    def reload(self, inputs, kept):
        inputs = self.model.inputs[:kept] + inputs[kept:]
        self.project.revise(self.project.plan_import(as_corpus(inputs)))
        self.advance(self.model.reloaded(inputs))

    @precondition(lambda self: len(self.past) > 1)
    @rule()
    def undo(self):
        self.project.commit(actions.undo(self.project.adjudication))
        self.future.append(self.past.pop())

    @precondition(lambda self: self.future)
    @rule()
    def redo(self):
        self.project.commit(actions.redo(self.project.adjudication))
        self.past.append(self.future.pop())

    @rule()
    def restart(self):
        self.project.close()
        self.project = ProjectFile.open(self.path)

    @invariant()
    def matches_the_model(self):
        model, adjudication, gold = self.model, self.project.adjudication, []
        for slot in range(SLOTS):
            agreed = None if model.is_site(slot) else model.inputs[slot][0]
            gold += drawn(slot, model.made[slot].result if slot in model.made else agreed)
        assert gold_of(adjudication, open_sites="omit") == gold
        made = [model.made.get(slot) for slot in self.sites()]
        expected = [Status.OPEN if not m else Status.CHANGED if m.changed else Status.SETTLED for m in made]
        assert adjudication.status.tolist() == expected
        assert (bool(actions.undo(adjudication)), bool(actions.redo(adjudication))) == (
            len(self.past) > 1,
            bool(self.future),
        )


TestAdjudicating = Adjudicating.TestCase
TestAdjudicating.settings = settings(max_examples=settings().max_examples // 2, stateful_step_count=20)
