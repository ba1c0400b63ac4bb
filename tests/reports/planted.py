"""A small team's files, in which every word, id and name can be searched for."""

import json
import zipfile
from contextlib import suppress

from nerdiag.analyses.disagreements.answers.answer import answer_of
from nerdiag.core.errors import OutputError
from nerdiag.project import actions, rules
from nerdiag.project.project import ProjectFile
from nerdiag.reports import output
from tests.project.support import LOC_IS_ORG
from tests.support import run

WORDS = ("zorblat", "quenvik", "thuggle", "wexmoor", "plimsor", "vandrix", "okrult", "snarfel", "病歴")
NAMES = ("marguerite", "bartholomew", "wojciech")
LOGIN = "ysolde"
NUMBERS = 7_730_519_000
"""Numeric metadata values start with these digits."""


def write_team(folder, names=NAMES, words=WORDS, place="LOC"):
    """They differ on a leading word, on a label, and on whether to mark at all; each file has a bad line."""
    article, firm, verb, town, person, tail, patient, *rest = words
    folder.mkdir(parents=True)
    for who, name in enumerate(names):
        lines = []
        for number in range(14):
            parts = [article, firm + "abcdefghijklm"[number % 13], verb, town, person, tail, *rest]
            starts = [len(" ".join([*parts[:index], ""])) for index in range(len(parts) + 1)]
            spans = [(0 if who == 0 else 1, 1, "ORG"), (3, 3, "ORG" if who == 1 else place)]
            spans += [(4, 4, "PER")] * (who < 2 or number % 3 > 0)
            spans = [
                {
                    "start": starts[a],
                    "end": starts[b + 1] - 1,
                    "label": label,
                    "attributes": {tail: verb},
                    "id": f"{patient}{a}",
                }
                for a, b, label in spans
            ]
            if number == 13:
                spans += [{"start": starts[5] + 1, "end": starts[6], "label": "PER"}]
                spans += [{"start": 0, "end": 3, "label": "PER", "text": patient}] * (who == 0)
            text = " ".join(parts) + f" {tail}" * (number == 13)
            arguments = [{"role": "head", **spans[0]}, {"role": "tail", **spans[1]}]
            links = [{"kind": "relation", "label": "in" if who else "owns", "arguments": arguments}]
            record = {"id": f"{patient}-{number}", "annotator": name, "text": text, "spans": spans}
            meta = {"title": f"On {town if number % 2 else person}", "checker": f"by {names[number % 2]}"}
            meta |= {
                "record": NUMBERS + number,
                "ward": NUMBERS + number % 2,
                "source": rest[0] + str(number % 2),
            }
            meta |= {"split": "train" if number < 7 else f"{patient} part"}
            lines.append(record | {"links": links * (number < 2), "meta": meta})
        lines.append({"id": f"{name}_{patient}", "annotator": name, "text": f"{town} {who}", "spans": []})
        stem = name if name.isalnum() else f"layer{who}"
        content = "\n".join(map(json.dumps, lines)) + f"\n{{{firm} {verb}\n"
        (folder / f"{stem}.jsonl").write_text(content, encoding="utf-8")
    return folder


def write_project(folder, path, note="Does wojciech mean plimsor?"):
    """One rule with an exception, one flag, and a version of an annotator's that was accepted and undone."""
    assert run("convert", folder, "--to", "project", "-o", path).exit_code == 0
    with ProjectFile.open(path) as project:
        adjudication, project.author = project.adjudication, LOGIN
        exceptions = [adjudication.inputs.site_place(0)]
        preview = rules.preview_rule(adjudication, answer_of("relabel", LOC_IS_ORG.conditions, "ORG"))
        project.commit(rules.apply_preview(adjudication, preview, exceptions=exceptions, note=note))
        project.commit(
            actions.set_remark(adjudication, adjudication.inputs.site_place(1), flagged=True, note=note)
        )
        for site in (2, 3):
            preview = rules.preview_annotator(adjudication, adjudication.corpus.names()[0], [site])
            project.commit(rules.apply_preview(adjudication, preview))
        project.commit(actions.undo(adjudication))
    return path


def every_format(monkeypatch, suffixes):
    """Make `-o` write each of these formats from the one analysis. Gives the list of their contents."""
    contents, write = [], output.write_report

    def write_all(report, path, options=None):
        for suffix in suffixes:
            with suppress(OutputError):  # It has no chart, or no table.
                write(report, path.with_suffix(suffix), options)
                contents.append(content_of(path.with_suffix(suffix)))
        return []

    monkeypatch.setattr(output, "write_report", write_all)
    return contents


def content_of(path):
    """Everything that a file or folder holds, as text."""
    if path.is_dir():
        return "\n".join(map(content_of, sorted(path.iterdir())))
    if path.suffix != ".xlsx":
        return path.read_bytes().decode(errors="replace")
    with zipfile.ZipFile(path) as book:
        return "\n".join(book.read(name).decode() for name in book.namelist())


def write_models(folder, team):
    """Posts with boxes and answers about them, a language model's answers, a manifest and a tokenizer."""
    posts = "IMGID:okrult42\nZorblat\tB-PER\nQuenvik\tI-PER\nthuggle\tO\nWexmoor\tB-LOC\n\n"
    box = "<bndbox><xmin>0</xmin><ymin>0</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"
    named = [
        ("Zorblat Quenvik", [50, 50, 60, 60]),
        ("Wexmoor", [0, 0, 1, 1]),
        ("snarfel", []),
        ("x", "vandrix"),
    ]
    answer = [{"entity": words, "type": "PER", "box2d": at} for words, at in named]
    text = json.loads((team / "wojciech.jsonl").read_text(encoding="utf-8").splitlines()[0])["text"]
    manifest = f"""[systems.new]\nsize = "large"\n[datasets.news]\nllm = {{ chat = "chat.jsonl" }}
gold = '{team}/marguerite.jsonl'\ntrain = '{team}/bartholomew.jsonl'
predictions = {{ new = '{team}/wojciech.jsonl' }}"""
    pieces = {"type": "WordLevel", "vocab": {"?": 0, "zorblat": 1, "thuggle": 2}, "unk_token": "?"}
    files = {
        "txt/posts.txt": posts + "IMGID:okrult43\nPlimsor\tB-LOC\n",
        "xml/okrult42.xml": f"<annotation><object><name>Zorblat Quenvik</name>{box}</object></annotation>",
        "seen.json": json.dumps([{"img_id": f"okrult{n}.jpg", "prediction": answer} for n in (42, 44)]),
        "chat.jsonl": json.dumps({"text": text, "response": "PER: plimsor, snarfel wexmoor; LOC: thuggle"}),
        "runs.toml": manifest,
        "pieces.json": json.dumps({"model": pieces, "pre_tokenizer": {"type": "Whitespace"}}),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder
