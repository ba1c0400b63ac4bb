"""`nerdiag evaluate` on files as users have them."""

import csv
import json

import numpy as np
import pytest

from nerdiag import load, load_systems
from nerdiag.loading.options import LoadOptions
from nerdiag.project.project import create_project
from nerdiag_resources import demo_folder
from tests.support import run

GOLD = "Ines B-PER\njoined O\nSan B-ORG\nRemo I-ORG\nLabs I-ORG\n\nOslo B-LOC\nis O\nfar O\n"
SYSTEM = GOLD.replace("San B-ORG\nRemo I-ORG", "San O\nRemo B-ORG")
DEMO_GOLD, DEMO_MODELS = demo_folder() / "reference" / "gold.jsonl", demo_folder() / "models"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def evaluated(*arguments):
    result = run("evaluate", *arguments, "--json", "--bootstrap", 20)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def counts(*arguments):
    return {each["name"]: (each["tp"], each["fp"], each["fn"]) for each in evaluated(*arguments)["systems"]}


def side_by_side(*files):
    rows = zip(*(text.splitlines() for text in files), strict=True)
    return "\n".join(" ".join([first, *(row.split()[-1] for row in rest if row)]) for first, *rest in rows)


def test_a_file_of_gold_and_predicted_tags_is_read_by_its_last_column_however_poor(write):
    gold = write("gold.conll", GOLD)
    nothing = "\n".join(row and row.split()[0] + " O" for row in GOLD.splitlines())
    files = write("near.txt", side_by_side(GOLD, SYSTEM)), write("none.txt", side_by_side(GOLD, nothing))
    assert counts(gold, *files, f"itself={gold}", gold) == {
        "near": (2, 1, 1), "none": (0, 0, 3), "itself": (3, 0, 0), "gold (2)": (3, 0, 0),
    }  # fmt: skip
    assert counts(files[0]) == {"predicted": (2, 1, 1)}
    assert counts(files[1]) == {"predicted": (0, 0, 3)}
    assert counts(files[0], files[0]) == {"near": (2, 1, 1)}


def test_nested_levels_are_all_read(write):
    inner = "Ines O\njoined O\nSan B-LOC\nRemo I-LOC\nLabs O\n\nOslo O\nis O\nfar O\n"
    gold, system = write("g.conll", side_by_side(GOLD, inner)), write("s.conll", side_by_side(SYSTEM, inner))
    assert counts(gold, system) == {"s": (3, 1, 1)}


def test_predictions_take_golds_documents(write):
    gold = write("gold.conll", "-DOCSTART- O\n\n" + GOLD + "\n-DOCSTART- O\n\nAda B-PER\nleft O\n")
    rows = [
        {"id": "x", "text": "Ada  left", "spans": [{"start": 0, "end": 3, "label": "Name"}]},
        {"id": "y", "text": "Something else entirely", "spans": [{"start": 0, "end": 9, "label": "PER"}]},
    ]
    result = evaluated(gold, write("part.jsonl", rows), write("cut.conll", SYSTEM), "--map", "Name=PER")
    assert [(s["tp"], s["fp"], s["fn"]) for s in result["systems"]] == [(1, 0, 3), (2, 1, 2)]
    assert result["documents"] == 2
    assert {"documents-not-predicted", "documents-not-in-gold"} <= {n["code"] for n in result["notices"]}


def test_a_taggers_normalised_tokens_are_matched_by_position(write):
    gold = write("gold.conll", GOLD.replace("far", "1999"))
    system = SYSTEM.replace("far", "0000").replace("Oslo", "<unk>").replace("Ines", "ines")
    assert counts(gold, write("s.conll", system)) == {"s": (2, 1, 1)}


def test_other_tokens_of_the_same_lengths_are_not_matched_by_position(write):
    first, second = "Ada B-PER\nran O\n", "Ulm B-LOC\nwon O\n"
    assert counts(write("g.conll", f"{first}\n{second}"), write("s.conll", f"{second}\n{first}")) == {
        "s": (2, 0, 0)
    }


def test_sentences_may_come_in_any_order(write):
    gold = write("gold.conll", "-DOCSTART- O\n\n" + GOLD + "\n-DOCSTART- O\n\nOK O\n\nAda B-PER\n")
    shuffled = "\n\n".join(["Ada B-PER", *reversed(SYSTEM.strip().split("\n\n")), "OK B-LOC"])
    assert counts(gold, write("s.conll", shuffled)) == {"s": (3, 2, 1)}


def test_the_repair_is_applied_and_stated(write):
    files = write("gold.conll", GOLD), write("s.conll", GOLD.replace("Oslo B-", "Oslo I-"))
    assert (counts(*files), counts(*files, "--repair", "discard")) == ({"s": (3, 0, 0)}, {"s": (2, 0, 1)})
    assert "discarded" in " ".join(run("evaluate", *files, "--repair", "discard").stdout.split())


def test_the_direct_route_reads_predictions_as_the_aligner_does(write):
    gold, system = write("gold.conll", GOLD), SYSTEM.replace("far O", "far B-LOC")
    direct = load_systems(gold, write("a.conll", system))
    aligned = load_systems(gold, write("b.conll", system + "\nMore O\ntext O\n"))
    assert direct.span_texts == aligned.span_texts
    assert np.array_equal(direct.spans.layer, aligned.spans.layer)


def test_answers_are_validated_beside_a_tagger_and_survive_as_a_layer(write, tmp_path):
    gold = write("gold.conll", GOLD)
    answers = write(
        "chat.jsonl",
        [
            {"text": "Ines joined San Remo Labs", "response": "PER: Ines, Ada; ORG: Remo Labs"},
            {"text": "Oslo is far", "response": {"choices": [{"message": {"content": '[{"Oslo": '}}]}},
        ],
    )
    saved = tmp_path / "grounded.jsonl"
    tagger, chat = evaluated(gold, write("tagger.conll", SYSTEM), "--llm", answers, "--save-grounded", saved)[
        "systems"
    ]
    assert (chat["tp"], chat["fp"], chat["fn"], chat["errors"]["spurious"]) == (1, 2, 2, 1)
    rates = {name: failure["rate"] for name, failure in chat["failures"].items() if failure["count"]}
    assert rates == {"syntax": 1 / 2, "not_in_source": 1 / 3, "boundary": 1 / 3}
    assert (tagger["failures"]["boundary"]["rate"], tagger["failures"]["syntax"]["rate"]) == (1 / 3, None)
    assert load(saved).names("model") == ["chat"]
    assert evaluated(gold, saved)["systems"][0]["failures"] == chat["failures"]
    agreement = json.loads(run("agree", f"ann={gold}", saved, "--as-annotator", "chat", "--json").stdout)
    assert agreement["measures"]["f1_exact"]["value"] == 0.4


def test_a_manifest_gives_one_table_over_systems_and_datasets(write, tmp_path):
    write("gold.conll", GOLD), write("s.conll", SYSTEM)
    manifest = write(
        "all.toml",
        '[systems.big]\nsize = "L"\n[systems.improved]\nsize = "L"\n[systems.small]\nsize = "S"\n'
        '[datasets.one]\ngold = "gold.conll"\ntrain = "s.conll"\n'
        'predictions = {big = "gold.conll", small = "s.conll"}\n'
        f"[datasets.demo]\ngold = '{DEMO_GOLD}'\npredictions = '{DEMO_MODELS}'\n",
    )
    result = evaluated(manifest, "--group", "size", "-o", tmp_path / "out.csv")
    assert [(g["group"], g["dataset"], round(g["f1"], 3)) for g in result["groups"][:2]] == [
        ("L", "one", 1), ("S", "one", 0.667),
    ]  # fmt: skip
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    (row,) = (r for r in rows if (r["system"], r["attribute"], r["bucket"]) == ("small", "eLen", "0"))
    assert (row["dataset"], row["support"], float(row["f1"]), row["size"]) == ("one", "2", 1, "S")
    assert {r["system"] for r in rows if r["attribute"] == "overall"} == {
        "big",
        "small",
        "baseline",
        "improved",
    }


def test_a_projects_gold_is_its_documents_with_no_open_site(write, tmp_path):
    paths = [write("a.conll", GOLD), write("b.conll", SYSTEM)]
    create_project(tmp_path / "p.nerdiag", load(*paths), paths, LoadOptions())
    result = evaluated(tmp_path / "p.nerdiag", write("s.conll", GOLD))
    assert (result["documents"], result["systems"][0]["tp"], result["systems"][0]["fp"]) == (1, 1, 0)


def test_a_report_lists_errors_and_can_leave_out_the_text(tmp_path):
    arguments = DEMO_GOLD, DEMO_MODELS, "--annotators", demo_folder() / "annotators", "--bootstrap", 20, "-o"
    run("evaluate", *arguments, tmp_path / "full.md")
    bare = run("evaluate", *arguments, tmp_path / "bare.md", "--no-text", "--json")
    assert "annotators agreed" in (tmp_path / "full.md").read_text()
    assert "Ansel" in (tmp_path / "full.md").read_text()
    assert "Ansel" not in (tmp_path / "bare.md").read_text() + bare.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gold.conll"], "no system to score"),
        (["gold.conll", "absent.conll"], "no such file"),
        (["gold.conll", "other.conll"], "None of its documents"),
        (["gold.conll", "gold.conll", "--mode", "strings"], "needs --task ie"),
        (["gold.conll", "gold.conll", "--compare", "a", "b"], "no system named 'a'"),
        (["gold.conll", "--llm", "other.conll"], "No answer in it"),
        ([demo_folder() / "annotators", "gold.conll"], "Which layer is gold?"),
        (["bad.toml"], "has glod"),
    ],
)
def test_bad_input_gets_its_cause(write, tmp_path, monkeypatch, arguments, message):
    (
        write("gold.conll", GOLD),
        write("other.conll", "Quite B-PER\nunrelated O\n"),
        write("bad.toml", "[datasets.a]\nglod = 1"),
    )
    monkeypatch.chdir(tmp_path)
    result = run("evaluate", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_what_langextract_saves_scores_alike_as_predictions_and_as_answers(write):
    def extraction(words, label, interval):
        return {"extraction_class": label, "extraction_text": words, "char_interval": interval}

    found = [extraction("Oslo", "LOC", {"start_pos": 0, "end_pos": 4}), extraction("Rome", "LOC", None)]
    saved = write("run.jsonl", [{"document_id": "doc_0a1b2c3d", "text": "Oslo is far", "extractions": found}])
    gold = write("gold.conll", GOLD)
    assert counts(gold, saved) == counts(gold, "--llm", saved) == {"run": (1, 1, 2)}
