"""Mapped shapes and presets, written back."""

import json
from dataclasses import replace
from random import Random

import pytest

from nerdiag.core.errors import OutputError
from nerdiag.corpus.span import Annotation, Span
from nerdiag.formats.common.edits import EntryEdit
from tests.formats.mapped.test_shapes import LABELLED_SHAPES, TEXT, UNLABELLED_SHAPES, lines, write
from tests.formats.patching import changing, patched_texts, read
from tests.formats.random_edits import assert_reads_back, at_random

SHAPES = LABELLED_SHAPES | UNLABELLED_SHAPES
# These cannot take every change: they have fixed columns, or list several spans in a cell.
REFUSING = {
    "a column of quotes for each annotator and label", "quotes keyed by label", "numbered columns",
    "labels listed beside the markup", "quotes in a cell",
}  # fmt: skip


@pytest.mark.parametrize("shape", SHAPES)
def test_random_edits_read_back(tmp_path, shape):
    name = next(name for name in SHAPES[shape] if name.startswith(("all.", "kim.", "spans.", "xml/")))
    path = write(tmp_path, SHAPES[shape]) / name
    settled = read(path, "mapped").reading.settled
    for seed in range(6):
        write(tmp_path, SHAPES[shape])
        edit = read(path, "mapped", **settled)
        assert not patched_texts(edit, "mapped")
        edit = at_random(Random(seed), edit, "mapped", renames=shape in LABELLED_SHAPES)
        try:
            assert assert_reads_back(edit, "mapped", **settled) <= {"lost-empty-work"}
        except OutputError:
            if shape not in REFUSING:
                raise


def respanned(path, format="mapped", renamed=(), **fates):
    """With each label's spans replaced by a list, and the file's new text."""

    def change(text, work):
        spans = [new for old in work.spans for new in fates.get(old.label, [old])]
        return replace(work, spans=spans) if any(old.label in fates for old in work.spans) else work

    return patched_texts(replace(changing(read(path, format), change), renamed=dict(renamed)), format)


ADA, OSLO, TODAY = Span.at(0, 3, "PER"), Span.at(14, 18, "GPE"), Span.at(19, 24, "DATE")


@pytest.mark.parametrize(
    ("shape", "spans"),
    [
        ("inclusive ends", '"ner": [[0, 2, "PER"], [14, 17, "GPE"], [19, 23, "DATE"]]'),
        ("words of a split text", '"ner": [[0, 0, "PER"], [3, 3, "GPE"], [4, 4, "DATE"]]'),
        ("parallel lists", '"starts": [0, 14, 19], "ends": [3, 18, 24], "types": ["PER", "GPE", "DATE"]'),
        ("keyed by label", '"found": {"PER": [[0, 3]], "GPE": [[14, 18]], "DATE": [[19, 24]]}'),
        (
            "keyed by label and quote",
            '"label": {"PER": {"Ada": [[0, 2]]}, "GPE": {"Oslo": [[14, 17]]}, "DATE": {"today": [[19, 23]]}}',
        ),
    ],
)
def test_spans_go_back_in_the_files_own_terms(tmp_path, shape, spans):
    path = write(tmp_path, SHAPES[shape]) / "kim.json"
    written = respanned(path, renamed={"LOC": "GPE"}, PER=[ADA], LOC=[OSLO, TODAY])["kim.json"]
    assert written.endswith(f'"{TEXT}", {spans}}}\n')


def test_json_in_a_cell_changes_in_place(tmp_path):
    files = SHAPES["JSON in a cell"]
    written = respanned(write(tmp_path, files) / "all.csv", LOC=[OSLO])
    assert written == {"all.csv": files["all.csv"].replace("LOC", "GPE")}


def test_a_list_without_a_role_stays_in_line(tmp_path):
    record = {"text": TEXT, "starts": [0, 14], "ends": [8, 18], "types": ["PER", "LOC"], "seen": [0.5, 0.9]}
    written = respanned(write(tmp_path, {"kim.json": lines(record)}) / "kim.json", PER=[])["kim.json"]
    assert json.loads(written) == {key: one if key == "text" else one[1:] for key, one in record.items()}


def test_spans_keyed_by_their_range(tmp_path):
    content = lines({"text": TEXT, "entities": {"0-8": "PER", "14-18": "LOC"}})
    written = respanned(write(tmp_path, {"kim.json": content}) / "kim.json", PER=[ADA])
    assert written == {"kim.json": content.replace("0-8", "0-3")}


def test_spans_that_name_their_sentence(tmp_path):
    spans = [
        {"sent_id": 1, "start": 0, "end": 3, "label": "PER"},
        {"sent_id": 2, "start": 3, "end": 7, "label": "LOC"},
    ]
    content = lines({"sentences": ["Ada left", "To Oslo"], "entities": spans})
    written = respanned(write(tmp_path, {"kim.json": content}) / "kim.json", LOC=[Span.at(3, 7, "GPE")])
    assert written == {"kim.json": content.replace("LOC", "GPE")}


def test_gold_is_another_annotator(tmp_path):
    files = SHAPES["a list of annotators"]
    edit = read(write(tmp_path, files) / "all.json", "mapped")
    written = patched_texts(replace(edit, entries=[EntryEdit(0, None, Annotation([ADA]))]), "mapped")
    gold = '{"coder": "gold", "entities": [{"begin": 0, "stop": 3, "tag": "PER"}]}'
    assert written == {"all.json": f"{files['all.json'][:-3]}, {gold}]}}\n"}


def test_a_shape_that_cannot_be_written_says_so(tmp_path):
    with pytest.raises(OutputError, match=r"kim\.xml cannot be written back: 'A B' cannot be a name in XML"):
        respanned(write(tmp_path, SHAPES["XML with its text"]) / "kim.xml", PER=[replace(ADA, label="A B")])


def test_factgenie_renames_a_category_and_keeps_its_number(tmp_path):
    ids = {"dataset": "demo", "split": "dev", "example_idx": 0, "setup_id": "m", "output": TEXT}
    content = lines(
        ids
        | {
            "annotations": [
                {"type": 0, "start": 0, "text": "Ada Berg"},
                {"type": 1, "start": 14, "text": "Oslo"},
            ]
        }
    )
    config = "name: LOC\nannotation_span_categories:\n- name: PER\n  color: red\n- name: 'LOC'\nx: 1\n"
    path = write(tmp_path, {"kim.jsonl": content, "config.yaml": config}) / "kim.jsonl"
    assert respanned(path, "factgenie", {"LOC": "GPE"}, LOC=[OSLO]) == {
        "config.yaml": config.replace("'LOC'", "'GPE'")
    }
    assert respanned(path, "factgenie", LOC=[replace(OSLO, label="PER")]) == {
        "kim.jsonl": content.replace('"type": 1', '"type": 0')
    }
    with pytest.raises(OutputError, match="lack DATE"):
        respanned(path, "factgenie", LOC=[TODAY])


def test_labelbuddy_counts_bytes_too(tmp_path):
    def export(start, end):
        span = {
            "start_char": start,
            "end_char": end,
            "start_byte": start + 1,
            "end_byte": end + 1,
            "label_name": "LOC",
        }
        return lines({"utf8_text_md5_checksum": "0", "text": "Åse left Oslo West", "annotations": [span]})

    path = write(tmp_path, {"kim.jsonl": export(9, 13)}) / "kim.jsonl"
    assert respanned(path, "labelbuddy", LOC=[Span.at(9, 18, "LOC")]) == {"kim.jsonl": export(9, 18)}


def test_langextract_gives_a_resized_span_its_interval(tmp_path):
    def export(words, interval, status):
        span = {
            "extraction_class": "PER",
            "extraction_text": words,
            "char_interval": interval,
            "alignment_status": status,
        }
        return lines({"text": TEXT, "extractions": [span]})

    path = write(tmp_path, {"model.jsonl": export("Ada Berg", None, None)}) / "model.jsonl"
    wanted = export("Ada", {"start_pos": 0, "end_pos": 3}, "match_exact")
    assert respanned(path, "langextract", PER=[ADA]) == {"model.jsonl": wanted}


def test_thresh_parts_an_edit_whose_ranges_now_differ(tmp_path):
    edit = {"id": 1, "category": "swap", "input_idx": [[0, 3]], "output_idx": [[4, 8]]}
    record = {"id": 7, "source": TEXT, "target": "She went", "_thresh_id": 1, "edits": [edit]}
    given = read(write(tmp_path, {"kim.json": lines(record)}) / "kim.json", "thresh")
    cut = changing(given, lambda text, work: Annotation([Span.at(0, 3, "cut")]) if text == TEXT else work)
    assert json.loads(patched_texts(cut, "thresh")["kim.json"])["edits"] == [
        edit | {"input_idx": []},
        {"id": 8, "category": "cut", "input_idx": [[0, 3]]},
    ]


def test_an_empty_cell_gets_a_list_as_its_column_spells_them(tmp_path):
    content = f"""sentence,entities\n{TEXT},"[(0, 8, 'PER'), (14, 18, 'LOC')]"\nAda stayed,[]\n"""
    edit = read(write(tmp_path, {"kim.csv": content}) / "kim.csv", "mapped")
    edit = changing(edit, lambda text, work: work if work.spans else Annotation([ADA]))
    assert patched_texts(edit, "mapped") == {"kim.csv": content.replace("[]", "\"[(0, 3, 'PER')]\"")}
