import json
import zipfile

import pytest

from nerdiag import InputError, load
from nerdiag.loading.options import LoadOptions

ADA, ULM, BO = "Ada B-PER\nleft O\n", "Ulm B-LOC\nfroze O\n", "Bo B-PER\nsang O\n"


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return root


def line(spans, **keys):
    return json.dumps({"id": "d", "text": "Ada left", "spans": spans, **keys}) + "\n"


PER = [{"start": 0, "end": 3, "label": "PER"}]
BOTH = f"{ADA}\n{ULM}"


@pytest.mark.parametrize(
    ("files", "names", "documents"),
    [
        ({"ann/x.conll": ADA, "ann/y.conll": ULM, "bob/x.conll": ADA, "bob/y.conll": ULM}, ["ann", "bob"], 2),
        ({"x/ann.conll": ADA, "x/bob.conll": ADA, "y/ann.conll": ULM, "y/bob.conll": ULM}, ["ann", "bob"], 2),
        ({"X_1.conll": ADA, "X_2.conll": ADA, "Y_1.conll": ULM, "Y_2.conll": ULM}, ["1", "2"], 2),
        ({"ann_x.conll": ADA, "bob_x.conll": ADA, "ann_y.conll": ULM, "bob_y.conll": ULM}, ["ann", "bob"], 2),
        ({"ann.conll": BOTH, "bob.conll": BOTH}, ["ann", "bob"], 2),
        ({"x.conll": ADA, "y.conll": ULM}, ["data"], 2),
        ({"train.conll": BOTH, "test.conll": f"{ADA}\n{BO}"}, ["data"], 4),
        ({"train/a.conll": BOTH, "train/b.conll": BOTH, "dev/a.conll": BO, "dev/b.conll": BO}, ["a", "b"], 3),
        ({"a.jsonl": line(PER, annotator="1"), "b.jsonl": line([], annotator="1")}, ["a", "b"], 1),
        ({"a.jsonl": line(PER, annotator="1"), "b.jsonl": line(PER, annotator="1")}, ["1"], 1),
        (
            {"all.jsonl": line(PER, annotator="x") + line([], annotator="y"), "gold.jsonl": line([])},
            ["x", "y", "gold"],
            1,
        ),
    ],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_annotators_are_found_in_a_folder_or_zip(tmp_path, files, names, documents, zipped):
    path = lay_out(tmp_path / "data", files)
    if zipped:
        with zipfile.ZipFile(path := tmp_path / "data.zip", "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content)
    corpus = load(path)
    assert (corpus.names(), len(corpus.documents)) == (names, documents)


def test_separate_arguments_are_separate_annotators_even_with_no_shared_document(tmp_path):
    lay_out(tmp_path, {"a.conll": ADA, "b.conll": ULM})
    assert load(tmp_path / "a.conll", f"Bo={tmp_path / 'b.conll'}").names() == ["a", "Bo"]
    assert load(tmp_path / "a.conll", tmp_path / "b.conll").names() == ["a", "b"]


def test_files_listed_by_the_shell_read_as_their_folder(tmp_path):
    lay_out(tmp_path, {"X_1.conll": ADA, "X_2.conll": ADA, "Y_1.conll": ULM, "Y_2.conll": ULM})
    corpus = load(*sorted(tmp_path.iterdir()))
    assert (corpus.names(), [document.id for document in corpus.documents]) == (["1", "2"], ["X", "Y"])


def test_splits_come_from_paths(tmp_path):
    lay_out(tmp_path, {"news_train.conll": BOTH, "news_test.conll": BO})
    corpus = load(tmp_path / "news_train.conll", tmp_path / "news_test.conll")
    assert corpus.names() == ["news"]
    assert [document.meta["split"] for document in corpus.documents] == ["train", "train", "test"]


def test_choices_about_layers_and_labels(tmp_path):
    lay_out(tmp_path, {"a.conll": BOTH, "b.conll": BOTH, "c.conll": BOTH, "final.conll": BOTH})
    corpus = load(tmp_path, rename={"a": "Ann"}, model="b", exclude=["c"], map={"PER": "P"}, labels=["P"])
    roles = {layer.name: layer.role for layer in corpus.layers}
    assert roles == {"Ann": "annotator", "b": "model", "c": "excluded", "final": "gold"}
    assert corpus.labels == ("P",)
    with pytest.raises(InputError, match="--gold names 'z'"):
        load(tmp_path, gold="z")


def test_an_unread_data_file_is_noticed_and_a_readme_is_not(tmp_path):
    lay_out(tmp_path, {"a.conll": ADA, "README.md": "About", "other.json": '{"k": 1}'})
    assert [notice.file for notice in load(tmp_path).notices] == [str(tmp_path / "other.json")]


def test_options_survive_json():
    options = LoadOptions(gold=("g",), map={"a": "b"}, labels=("A", "B"), trim=True)
    assert LoadOptions.from_json(json.loads(json.dumps(options.to_json()))) == options


def test_two_documents_with_one_text_are_not_two_annotators(tmp_path):
    for name in ("A/x", "A/y", "B/x", "B/y"):
        lay_out(tmp_path, {f"{name}.txt": "Ada left", f"{name}.ann": "T1\tPER 0 3\tAda\n"})
    for corpus in (load(tmp_path), load(tmp_path / "A", tmp_path / "B")):
        assert (corpus.names(), [document.id for document in corpus.documents]) == (["A", "B"], ["x", "y"])
