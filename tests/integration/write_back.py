"""Writes every corpus back, unchanged and changed, and compares the copy with the files.

    python -m tests.integration.write_back [--steps same,rename,one,edits,gold] [--seed N] [PATH…]

Without paths, it takes the public corpora and each small export and case. The steps:

same    With no change, every byte is the same.
rename  After a label is renamed, nothing else differs.
one     After one span is relabelled, the corpus reads so, and few lines differ.
edits   After random edits, the copy reads as the edited corpus, or its losses are listed.
gold    The annotators' vote goes into the files, and reads back.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import nerdiag
from nerdiag.api.convert import ConvertOptions
from nerdiag.api.convert import run as convert
from nerdiag.api.inputs import Opened, open_inputs
from nerdiag.api.merge import MergeOptions
from nerdiag.api.merge import run as merge
from nerdiag.api.write_back import save_back
from nerdiag.core.errors import NerdiagError
from nerdiag.formats.registry import get_format
from nerdiag.loading.load import carry_out
from tests.writing_back import edited, files_in, other_differences, said, unpacked_files

SHARED = Path(__file__).resolve().parents[3] / "shared"
CORPORA = [
    "barner/data/BarNER-double",
    "bratiaa-example/example-files/example-project",
    "conll-mturk/task1",
    "conll-mturk/data/small/answers.txt",
    "conllpp/data/*",
    "crowd-oei/data/dev-crowd.json",
    "curiam/data/main/agreement_study",
    "danplus/data/*.tsv",
    "danplus/data/*.json",
    "genia/preprocess/outputs/genia",
    "interpreteval/conll03/test.txt",
    "labelstudio-hindi-a",
    "leoka-labelstudio/3_annotations/annotations/*.json",
    "litbank/entities/brat",
    "litbank/entities/tsv",
    "ner-disagreements/**/*.tsv",
    "nerel/NEREL-v1.1",
    "novels-doccano/annotation/gs",
    "novels-doccano/annotation/original_data",
    "prodigy-exports/**/*.jsonl",
    "tool-exports/*/*",
    "uner/**/*.iob2",
    "voc-missives/data/manual/IAA",
    "wikigold/**/*.conll.txt",
    "wnut17/**/*.conll",
    "wnut17/**/*.annotated",
    "../faults/*/",
    "../faults/*/*",
]
NEW = "Zq9label"


def opened_as_likeliest(path):
    options = {}
    for _ in range(5):
        try:
            return open_inputs([path], ConvertOptions.of(**options))
        except nerdiag.InputError as error:
            if not getattr(error, "questions", ()):
                return None
            answer = next(one.options for one in error.questions[0].choices if "map" not in one.options)
            options = ConvertOptions.of(**options).loading.adding(answer).to_json()
    return None


def read_copy(path, opened, out):
    """By the plan of the original, since the copy's folder has another name."""
    plan = opened.plan
    inputs = [replace(plan.inputs[0], path=str(out / path.name if path.is_file() else out))]
    return carry_out(replace(plan, inputs=inputs))


def same(path, opened, out, rng):
    convert(opened, ConvertOptions(to="source", output=str(out)))
    before, after = files_in(path), files_in(out)
    assert before.items() <= after.items(), [name for name in before if before[name] != after.get(name)][:3]
    for corpus in (opened.corpus, opened.compared):
        assert not (losses := save_back(corpus, opened, out, None)), losses[0]
        assert files_in(out) == after, "The corpus itself, saved, changes them."


def rename(path, opened, out, rng):
    if not opened.corpus.labels:
        return "nothing to do"
    old = rng.choice(opened.corpus.labels)
    done = convert(opened, ConvertOptions(to="source", output=str(out), map={old: NEW}))
    if lost := [one for one in done.notices if one not in done.analysis.notices]:
        return f"listed: {lost[0]}"
    before, plain = files_in(path), opened.corpus.schema.plain_label(old)
    after = {name: data for name, data in files_in(out).items() if name in before}
    assert not (others := other_differences(before, after, plain, NEW)), f"{old}: {others[:3]}"
    assert said(read_copy(path, opened, out)) == said(done.analysis), f"{old} reads otherwise"
    return None


def put_back(path, opened, out, wanted):
    if losses := save_back(wanted, opened, out, None):
        return f"listed: {losses[0]}"
    wrong = said(read_copy(path, opened, out), wanted.attributes) ^ said(wanted, wanted.attributes)
    assert not wrong, [(layer, text[:30], *rest) for layer, text, *rest in list(wrong)[:4]]
    return None


def one(path, opened, out, rng):
    outcome = put_back(path, opened, out, edited(opened.corpus, rng, 1, ["relabel"]))
    before, after = unpacked_files(files_in(path)), unpacked_files(files_in(out))
    lines = sum(
        (Counter(before[name].splitlines()) - Counter(after[name].splitlines())).total() for name in before
    )
    assert lines <= max(map(len, map(str.split, opened.corpus.span_texts)), default=0) + 40, (
        f"{lines} lines differ"
    )
    return outcome


def edits(path, opened, out, rng):
    return put_back(path, opened, out, edited(opened.corpus, rng, 30))


def gold(path, opened, out, rng):
    if len(opened.corpus.names("annotator")) < 2:
        return "nothing to do"
    done = merge(opened, MergeOptions(to="source", output=str(out), method="vote"))
    if lost := [one for one in done.notices if one not in done.analysis.notices]:
        return f"listed: {lost[0]}"
    copy = read_copy(path, opened, out)
    if copy.names("gold"):
        found = open_inputs(copy.select(layers=copy.names("gold")[:1])).compared
    else:
        found = nerdiag.merge(copy, method="vote")
    wanted = {fact[1:] for fact in said(done.analysis)}
    texts = {fact[0] for fact in wanted}
    wrong = wanted ^ {fact[1:] for fact in said(found) if fact[1] in texts}
    assert not wrong, [(text[:30], *rest) for text, *rest in list(wrong)[:4]]
    return None


STEPS = {step.__name__: step for step in (same, rename, one, edits, gold)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--steps", default=",".join(STEPS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shared", type=Path, default=SHARED)
    given = parser.parse_args()
    paths = given.paths or [path for name in CORPORA for path in sorted((given.shared / "data").glob(name))]
    tally = Counter()
    for path in dict.fromkeys(path.resolve() for path in paths):
        opened: Opened | None = opened_as_likeliest(path)
        if not (opened and opened.plan):
            continue
        formats = {origin.format for origin in opened.corpus.origins}
        can_change = all(get_format(name).patch for name in formats)
        for name in given.steps.split(",") if can_change else ["same"]:
            with tempfile.TemporaryDirectory() as folder:
                try:
                    outcome = (
                        STEPS[name](path, opened, Path(folder, "out"), random.Random(given.seed)) or "passed"
                    )
                except (AssertionError, NerdiagError) as error:
                    outcome = "only read" if "cannot be written back" in str(error) else f"FAILED: {error}"
            tally[name, outcome.partition(":")[0]] += 1
            if ":" in outcome:
                print(f"{path} ({', '.join(sorted(formats))}), {name}: {outcome[:400]}", flush=True)
    for (name, outcome), number in sorted(tally.items()):
        print(f"{name:8}{outcome:15}{number:5}")
    return any(outcome == "FAILED" for _, outcome in tally)


if __name__ == "__main__":
    sys.exit(main())
