"""The command that a result cites gives the same options again, whatever the names in them."""

import json
import shutil
from collections.abc import Mapping

import click
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nerdiag
from nerdiag.api import agree, evaluate
from nerdiag.api.inputs import open_inputs
from nerdiag.api.jobs import JOBS, PROJECT_JOBS, command_line, job
from nerdiag.api.options import InputOptions
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.loading.options import LoadOptions
from tests.support import run

NAMES = st.text('ab-=,\\ "[]é', min_size=1, max_size=5).filter(str.strip) | st.sampled_from(
    ['["a"]', "--", "none"]
)
SPECIAL = {
    "min": st.dictionaries(st.sampled_from(["f1_exact", "gamma"]), st.floats(-1, 1)),
    "encoding": st.just("utf-16"),
    "only_for": st.lists(NAMES.map("in:exclude={}".format), max_size=2),
    "pair": st.tuples(NAMES, NAMES),
    "compare": st.tuples(NAMES, NAMES),
    "label_pair": st.tuples(NAMES, NAMES | st.none()),
    "output": NAMES.map("out{}x".format),
    "trace": NAMES.map("trace{}x".format),
}
SCORES = st.sampled_from(["f1", "recall.*"]) | NAMES.map("precision.{}x".format)
SPECIAL_IN = {
    "evaluate": {"min": st.dictionaries(SCORES, st.floats(0, 1)), "no_drop": st.lists(SCORES, max_size=2)}
}


def values_for(flag):
    if flag.holds(Mapping):
        return st.dictionaries(NAMES, NAMES, max_size=2)
    if flag.holds(bool):
        return st.booleans()
    if flag.choices:
        return st.sampled_from(flag.choices)
    item = NAMES
    if flag.holds(int):
        item = st.integers(2 if flag.limits else -3, 50)
    elif flag.holds(float):
        item = st.floats(-9, 9)
    items = st.lists(item, min_size=1, max_size=3)
    return st.lists(items, max_size=2) if flag.is_nested else items if flag.holds(tuple) else item


def parsed(record, arguments):
    found = []
    command = click.command()(paths_argument()(with_options(record)(lambda **given: found.append(given))))
    command.main(arguments, standalone_mode=False)
    return found[0]


@pytest.mark.parametrize("name", JOBS + PROJECT_JOBS)
@settings(max_examples=40, deadline=None)
@given(data=st.data())
def test_options_survive_the_command_line(name, data):
    record = job(name).options
    values = {key: SPECIAL.get(key, values_for(flag)) for key, flag in record.flags().items()}
    values |= SPECIAL_IN.get(name, {})
    required = {key: values.pop(key) for key, flag in record.flags().items() if flag.required}
    options = record(**data.draw(st.fixed_dictionaries(required, optional=values)))
    line = command_line(name, "in", options)
    again = parsed(record, line[2:])
    assert again == {"paths": ("in",), "options": options}
    assert command_line(name, again["paths"], again["options"]) == line


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        ("--map a=b=c --rename x=y", {"map": {"a=b": "c"}, "rename": {"x": "y"}}),
        (r"--labels A\,B,C --labels [1]", {"labels": ["A,B", "C", "[1]"]}),
        (
            "--input-scheme BIO --no-trim --tag-columns 2,-1",
            {"scheme": "iob2", "trim": False, "tag_columns": [2, -1]},
        ),
    ],
)
def test_plain_spellings_keep_their_meaning(arguments, keywords):
    assert parsed(InputOptions, ["in", *arguments.split()])["options"] == InputOptions(**keywords)


def test_ordinary_names_are_spelt_plainly():
    options = InputOptions(gold="g", map={"a": "b"}, labels=["A", "B"], trim=True)
    assert options.to_flags() == ["--gold", "g", "--map", "a=b", "--labels", "A,B", "--trim"]


@pytest.mark.usefixtures("in_demo")
def test_the_cited_command_gives_the_result_with_awkward_names():
    shutil.copy("annotators/B.jsonl", "-b.jsonl")
    options = LoadOptions(map={"PER": "x=y", "ORG": "-a,b"}, labels=("x=y", "-a,b"), rename={"B": "-=,"})
    opened = open_inputs(["-kim=annotators/A.jsonl", "-b.jsonl"], options)
    result = agree.run(opened, agree.AgreeOptions(if_merged=[["x=y", "-a,b"]]))
    assert json.loads(run(*result.provenance.command[1:], "--json").stdout) == result.to_json()


@pytest.mark.usefixtures("in_demo")
def test_no_command_is_cited_where_none_would_give_the_result():
    corpus, two_files = nerdiag.load("annotators"), open_inputs(["reference", "models"])
    results = [
        nerdiag.agree(corpus),
        nerdiag.audit("reference", system_scores=[0.5, 0.6]),
        nerdiag.audit(train="reference", test=corpus.select(layers=["A"])),
        evaluate.run(two_files, evaluate.EvaluateOptions()),
        agree.run(
            open_inputs("annotators", LoadOptions(map={"PER": "P"})), agree.AgreeOptions(map={"P": "Q"})
        ),
    ]
    assert [result.provenance.command for result in results] == [[]] * len(results)
