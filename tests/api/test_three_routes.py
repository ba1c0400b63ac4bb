"""One input gives one result, whichever way its job is run."""

import json
from functools import partial
from pathlib import Path

import pytest

import nerdiag
from nerdiag.api.inputs import NO_CHOICES
from nerdiag.api.jobs import JOBS, command_line, job
from nerdiag.core.plain import plain
from tests.support import run
from tests.ui import jobs
from tests.ui.conftest import _isolated, window, worker  # noqa: F401
from tests.ui.driver import Driver

pytestmark = pytest.mark.usefixtures("in_demo")

GOLD, MODELS = "reference/gold.jsonl", ("models/baseline.jsonl", "models/improved.jsonl")
CASES = {
    "inspect": (["annotators"], {"map": {"LOC": "PLACE"}}),
    "agree": (
        ["annotators"],
        {"min": {"f1_exact": 0.7}, "if_merged": [["PER", "ORG"]], "map": {"LOC": "a=b"}},
    ),
    "agree on a project": (["work.nerdiag"], {"if_without": ["A"], "bootstrap": 50}),
    "disagreements": (["annotators"], {"label_pair": ("PER", None), "trim": False}),
    "disagreements on a project": (["work.nerdiag"], {}),
    "compare": (["annotators", "work.nerdiag"], {"bootstrap": 50}),
    "compare three rounds": (["annotators", "annotators", "work.nerdiag"], {"bootstrap": 50}),
    "compare batches": (["work.nerdiag"], {"by": "batch:20", "bootstrap": 50}),
    "diff": ([GOLD, "annotators/A.jsonl"], {"predictions": MODELS, "map": {"LOC": "PLACE"}}),
    "diff to a project's gold": ([GOLD, "work.nerdiag"], {"adjudicated": True}),
    "merge": (["annotators"], {"method": "vote", "output": "gold.conll"}),
    "merge a project": (["work.nerdiag"], {"open_sites": "vote", "output": "gold.jsonl"}),
    "agenda": (["work.nerdiag"], {}),
    "feedback": (["work.nerdiag"], {"output": "sheets", "to": "md"}),
    "guideline": (["work.nerdiag"], {"notes": True}),
    "log": (["work.nerdiag"], {}),
    "rework": (["work.nerdiag"], {"output": "redo"}),
    "audit": ([GOLD], {"fail_on": "error", "predictions": MODELS}),
    "audit a project's gold": (["work.nerdiag"], {"adjudicated": True}),
    "fix": (["annotators"], {"check": ["several-labels", "duplicates"], "output": "fixed"}),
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


def by_window(user, name, paths, keywords):
    """As a page does it: the window opens the input, and its worker process runs the job on what is open."""
    options, paths, results = job(name).options.of(**keywords), list(paths), []
    if name != "forecast":
        at = -1 if name in ("compare", "diff") else 0
        user.open(paths[at], **getattr(options, "loading", NO_CHOICES).to_json())
        paths[at] = user.window.session.inputs
    user.window.worker.run(name, partial(job(name).run, tuple(paths), options), results.append)
    user.settle()
    return outcome(name, *results, keywords)


@pytest.fixture
def user(in_demo, window):  # noqa: F811
    """The worker outlives each test's folder, so it is sent to this one."""
    user = Driver(window)
    window.worker.run("Moving", partial(jobs.change_folder, Path.cwd()), print)
    user.settle()
    return user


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


@pytest.mark.parametrize("case", CASES)
def test_every_route_gives_what_the_command_prints(case, user):
    job_and_input = case.split()[0], *CASES[case]
    expected = by_command(*job_and_input)
    assert expected
    assert by_python(*job_and_input) == expected
    assert by_window(user, *job_and_input) == expected


@pytest.mark.parametrize(
    ("page", "name", "path", "keywords"),
    [
        ("Overview", "agree", "annotators", {"patterns": True}),
        ("Agreement", "agree", "work.nerdiag", {"patterns": True}),
        ("Disagreements", "disagreements", "work.nerdiag", {}),
        ("Audit", "audit", GOLD, {}),
    ],
)
def test_a_page_exports_what_the_command_prints(user, page, name, path, keywords):
    user.open(path)
    user.visit(page)
    report = user.report()
    assert json.loads(json.dumps(report.data, default=plain)) == by_command(name, [path], keywords)
    assert report.provenance.command == command_line(name, [path], job(name).options.of(**keywords))


def test_every_job_has_a_case():
    assert {case.split()[0] for case in CASES} == set(JOBS)
