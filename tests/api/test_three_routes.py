"""One input gives one result, whichever way its job is run."""

import json
import pickle
from pathlib import Path

import pytest

import nerdiag
from nerdiag.api.inputs import NO_CHOICES, open_inputs
from nerdiag.api.jobs import JOBS, command_line, job
from nerdiag.core.plain import plain
from tests.support import run

pytestmark = pytest.mark.usefixtures("in_demo")

GOLD, MODELS = "reference/gold.jsonl", ("models/baseline.jsonl", "models/improved.jsonl")
CASES = {
    "agree": (
        ["annotators"],
        {"min": {"f1_exact": 0.7}, "if_merged": [["PER", "ORG"]], "map": {"LOC": "a=b"}},
    ),
    "agree on a project": (["work.nerdiag"], {"if_without": ["A"], "bootstrap": 50}),
    "disagreements": (["annotators"], {"label_pair": ("PER", None), "trim": False}),
    "disagreements on a project": (["work.nerdiag"], {}),
    "compare": (["annotators", "work.nerdiag"], {"bootstrap": 50}),
    "merge": (["annotators"], {"method": "vote", "output": "gold.conll"}),
    "merge a project": (["work.nerdiag"], {"open_sites": "vote", "output": "gold.jsonl"}),
    "feedback": (["work.nerdiag"], {"output": "sheets", "to": "md"}),
    "guideline": (["work.nerdiag"], {"notes": True}),
    "log": (["work.nerdiag"], {}),
    "rework": (["work.nerdiag"], {"output": "redo"}),
    "audit": ([GOLD], {"fail_on": "error", "predictions": MODELS}),
    "audit a project's gold": (["work.nerdiag"], {"adjudicated": True}),
    "suspects": (["annotators/C.jsonl"], {"labels": ["PER", "ORG"]}),
    "split": ([GOLD], {"shares": [60, 20, 20], "output": "parts"}),
    "subwords": ([GOLD], {"tokenizer": "tokenizer.json", "max_length": 12}),
    "convert": (["annotators"], {"output": "all.conll", "output_scheme": "bioes"}),
    "evaluate": ([GOLD, *MODELS], {"critical": ["PER"], "compare": ["baseline", "improved"], "by_all": True}),
    "evaluate on a project": (["work.nerdiag", *MODELS], {"map": {"PER": "ORG", "ORG": "PER"}}),
    "evaluate tuples": ([GOLD, *MODELS], {"task": "ie", "duplicates": "set"}),
    "forecast": (["results.csv"], {"method": "additive"}),
    "curve": ([GOLD], {"times": [2.5]}),
}
# These print no JSON, so the files that they write are compared.
HANDOUTS = ("feedback", "rework")


def by_command(name, paths, keywords):
    line = command_line(name, paths, job(name).options.of(**keywords))
    done = run(*line[1:], *["--json"] * (name not in HANDOUTS))
    assert done.exit_code == 0, done.stderr
    return files_in(keywords["output"]) if name in HANDOUTS else json.loads(done.stdout)


def by_python(name, paths, keywords):
    # `nerdiag.merge` returns the corpus alone.
    if name == "merge":
        return outcome(name, job(name).run(paths, job(name).options.of(**keywords)), keywords)
    return outcome(
        name, getattr(nerdiag, {"curve": "learning_curve"}.get(name, name))(*paths, **keywords), keywords
    )


def by_opening_first(name, paths, keywords):
    """On inputs that are already open, with everything pickled as between two processes."""
    options = job(name).options.of(**keywords)
    if name != "forecast":
        loading = options.loading if hasattr(options, "loading") else NO_CHOICES
        at = -1 if name == "compare" else 0
        paths = list(paths)
        paths[at] = open_inputs(paths[at], loading)
    result = job(name).run(*pickle.loads(pickle.dumps((tuple(paths), options))))
    return outcome(name, pickle.loads(pickle.dumps(result)), keywords)


def outcome(name, result, keywords):
    assert len(repr(result)) < 100
    assert result._repr_html_().startswith("<div")
    assert result.report().provenance.command[:2] == ["nerdiag", name]
    return (
        files_in(keywords["output"])
        if name in HANDOUTS
        else json.loads(json.dumps(result.to_json(), default=plain))
    )


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


ROUTES = [by_python, by_opening_first]


@pytest.mark.parametrize("case", CASES)
def test_every_route_gives_what_the_command_prints(case):
    job_and_input = case.split()[0], *CASES[case]
    expected = by_command(*job_and_input)
    assert expected
    for route in ROUTES:
        assert route(*job_and_input) == expected, route.__name__


def test_every_job_has_a_case():
    assert {case.split()[0] for case in CASES} == set(JOBS)
