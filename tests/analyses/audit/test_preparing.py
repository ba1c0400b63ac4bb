"""Splitting, subwords, and the commands for pipelines."""

import json
import random

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from nerdiag.analyses.audit.analysis import audit
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.split import propose_split
from nerdiag.analyses.audit.subwords import load_tokenizer, subwords
from nerdiag.core.errors import InputError
from nerdiag.loading.output import save
from tests.analyses.audit.support import clean_lines, marked_up
from tests.support import run

LINES = clean_lines(random.Random(3), 200)


def write_tokenizer(path):
    pieces = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "Ada", "Ber", "##g", "left", "Oslofjord"]
    tokenizer = Tokenizer(
        models.WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token="[UNK]")
    )
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(path))
    return path


def test_a_split_keeps_copies_together_and_spreads_a_rare_label():
    rare = [f"[Feast{number}|EVENT] came {number}" for number in range(10)]
    near = [line.replace("today.", "today!") for line in LINES[30:60]]
    split = propose_split(Dataset(marked_up([*LINES, *LINES[:30], *near, *rare])))
    assert split.table["share"].tolist() == pytest.approx([0.8, 0.1, 0.1], abs=0.02)
    assert [labels["EVENT"] for labels in split.table["labels"]] == [8, 1, 1]
    assert split.table["documents"].sum() == 270
    assert {"leakage", "near-leakage"} <= {check.name for check in audit(**split.parts).passed}


def test_a_split_by_source_keeps_each_source_whole():
    split = propose_split(Dataset(marked_up(LINES, meta=lambda n: {"source": f"s{n % 10}"})), by="source")
    sources = [{document.meta["source"] for document in part.documents} for part in split.parts.values()]
    assert list(map(len, sources)) == [8, 1, 1]


def test_a_split_by_time_tests_on_the_latest_and_leaves_out_what_would_leak():
    corpus = marked_up([LINES[-1], *LINES], meta=lambda n: {"date": f"{2200 - n}-01-31"})
    split = propose_split(Dataset(corpus), by="time")
    train, dev, test = (
        [document.meta["date"] for document in part.documents] for part in split.parts.values()
    )
    assert max(train) < min(dev) <= max(dev) < min(test)
    assert split.notes == ("1 document left out, since keeping them would leak.",)


def test_a_split_by_entity_leaves_test_entities_unseen():
    lines = [f"[Town{number // 2}|PLACE] saw [Name{number % 70}|PERSON] {number}" for number in range(200)]
    metrics = audit(**propose_split(Dataset(marked_up(lines)), by="entity").parts).metrics
    assert metrics.set_index("metric").loc["unseen_entities", "value"] == 1


def test_a_missing_field_is_named():
    with pytest.raises(InputError, match="d0 has no 'date'"):
        propose_split(Dataset(marked_up(LINES)), by="time")


def test_pieces_and_both_labelling_policies(tmp_path):
    data = Dataset(marked_up(["Ada left [Berg|PER]", "[Oslo|LOC]fjord", "Ada left Ada left [Berg|PER]"]))
    result = subwords(data, load_tokenizer(str(write_tokenizer(tmp_path / "t.json"))), max_length=7)
    table = result.table(0)
    assert table["piece"].tolist() == ["[CLS]", "Ada", "left", "Ber", "##g", "[SEP]", "[PAD]"]
    assert table["first_piece"].tolist() == ["-100", "O", "O", "B-PER", "-100", "-100", "-100"]
    assert table["all_pieces"].tolist() == ["-100", "O", "O", "B-PER", "I-PER", "-100", "-100"]
    assert table["attention_mask"].tolist() == [1, 1, 1, 1, 1, 1, 0]
    assert ([at.document for at in result.split], [at.document for at in result.truncated]) == (
        ["d1"],
        ["d2"],
    )


@pytest.fixture
def dataset(tmp_path):
    save(marked_up([*LINES, "[Oslo |PLACE] froze"]), tmp_path / "data.jsonl", "jsonl")
    return tmp_path / "data.jsonl"


def test_the_gate_fails_until_the_finding_is_accepted(dataset, tmp_path):
    assert [run("audit", dataset, "--fail-on", level).exit_code for level in ("error", "warning")] == [0, 1]
    config = tmp_path / "nerdiag.toml"
    for accepted, exit_code in (
        ("edge-whitespace = 0", 1),
        ("edge-whitespace = 1", 0),
        ("edge-space = 1", 2),
    ):
        config.write_text(f'[audit]\nfail_on = "warning"\n[audit.accepted]\n{accepted}')
        assert run("audit", dataset, "--config", config).exit_code == exit_code


def test_split_then_audit_with_a_report_and_a_card(dataset, tmp_path):
    assert run("split", dataset, "-o", tmp_path / "out", "--shares", "70,0,30").exit_code == 0
    flags = "--train", tmp_path / "out/train.jsonl", "--test", tmp_path / "out/test.jsonl"
    data = json.loads(
        run("audit", *flags, "--json", "-o", tmp_path / "a.html", "--card", tmp_path / "c.md").stdout
    )
    assert sum(data["splits"][name]["spans"] for name in ("train", "test")) == 401
    assert "201 documents" in (tmp_path / "c.md").read_text()
    assert "whitespace at an edge" in (tmp_path / "a.html").read_text()


def test_the_subwords_command(dataset, tmp_path):
    result = run(
        "subwords", dataset, "--tokenizer", write_tokenizer(tmp_path / "t.json"), "--max-length", 8, "--json"
    )
    assert json.loads(result.stdout)["truncated_entities"] == 200
    assert (
        "Cannot load the tokenizer" in run("subwords", dataset, "--tokenizer", tmp_path / "none.json").stderr
    )


def test_byte_level_pieces_are_those_of_a_word_after_a_space():
    tokenizer = Tokenizer(models.WordLevel({"Ada": 0, "left": 1, "ĠAda": 2, "Ġleft": 3}, unk_token="Ada"))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    table = subwords(Dataset(marked_up(["[Ada|PER] left"])), tokenizer).table(0)
    assert table["piece"].tolist()[:2] == ["ĠAda", "Ġleft"]
