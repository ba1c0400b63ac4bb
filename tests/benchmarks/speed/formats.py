"""Reading and writing each format, against native JSONL with the same two annotators' work."""

import json
import math
import shutil

from tests.benchmarks.speed.json_files import JSON_WRITERS, OTHER_SPANS
from tests.benchmarks.speed.xml_files import XML_WRITERS

WRITTEN = (
    *("jsonl", "conll", "brat", "labelstudio", "doccano", "prodigy", "webanno", "xmi", "spacy", "spacy-json"),
    *("huggingface", "csv", "bioc", "bioc-json", "medtator"),
)
READ = (*WRITTEN, *JSON_WRITERS, *XML_WRITERS)


def reading(run):
    """agree on two annotators' files in each format"""
    costs, scores = {}, {}
    for name in run.chosen(READ):
        costs[name] = run.nerdiag(name, "agree", run.files(name, run.tokens, 2), "--json").wall
        scores[name] = json.loads(run.output())["pairs"][0]["f1_exact"]
        is_same = math.isclose(scores[name], scores["jsonl"], abs_tol=1e-12)
        assert is_same or name in (*OTHER_SPANS, "corefannotator"), f"The F1 differs: {scores}"
    _against_jsonl(run, "reading", costs)


def writing(run):
    """convert of two annotators' JSONL to each format"""
    costs, source, output = {}, run.files("jsonl", run.tokens, 2), run.folder / "written"
    for name in run.chosen(WRITTEN):
        costs[name] = run.nerdiag(name, "convert", source, "--to", name, "-o", output / name).wall
        shutil.rmtree(output)
    _against_jsonl(run, "writing", costs)


def _against_jsonl(run, work, costs):
    jsonl = costs.pop("jsonl")
    for name, seconds in costs.items():
        run.target(f"time over JSONL's, {work} {name}:", seconds / jsonl, at_most=3)
