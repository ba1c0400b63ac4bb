"""Projects that released versions wrote. They are never regenerated: every later version must open them."""

import json
import shutil
from pathlib import Path

import pytest

from nerdiag.adjudication import actions, rules
from nerdiag.adjudication.outcomes.gold import derive_gold
from nerdiag.corpus.json_form import link_to_json, span_to_json
from nerdiag.project.project import Project

FIXTURES = Path(__file__).parents[1] / "fixtures"


def contents(project):
    """What a user would miss if it were gone."""
    bench = project.bench
    gold = derive_gold(bench, open_sites="omit", with_origins=True).corpus
    return {
        "layers": [[layer.name, layer.role] for layer in bench.corpus.layers],
        "labels": list(bench.corpus.labels),
        "spans": len(bench.corpus.spans),
        "steps": [entry.action for entry, _ in project.history()],
        "rules": [
            [rule.answer.statement, rule.note, len(rule.exceptions)] for rule in bench.ledger.rules.values()
        ],
        "marks": [
            [mark.flagged, mark.deferred, mark.note, mark.kind] for mark in bench.ledger.marks.values()
        ],
        "changed": sum(decision.changed for decision in bench.ledger.decisions.values()),
        "gold": {
            gold.documents[doc].id: [*map(span_to_json, work.spans), *map(link_to_json, work.links)]
            for doc, _, work in gold.annotations()
        },
    }


@pytest.mark.parametrize("name", ["format-1"])
def test_a_released_project_opens_whole_and_can_be_worked_on(name, tmp_path):
    expected = json.loads((FIXTURES / f"{name}.json").read_text(encoding="utf-8"))
    with Project.open(shutil.copy(FIXTURES / f"{name}.nerdiag", tmp_path)) as project:
        assert contents(project) == expected
        for rule in project.bench.ledger.rules.values():
            assert len(rules.preview_rule(project.bench, rule.answer).changes) == len(rule.exceptions)
        project.commit(actions.redo(project.bench))
        while step := actions.undo(project.bench):
            project.commit(step)
        assert project.bench.ledger.decisions == {}
