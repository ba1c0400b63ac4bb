"""Files of tags without tokens."""

import json

import pytest

import nerdiag
from nerdiag.core.errors import InputError

GOLD = "-DOCSTART- O\n\nInes B-PER\njoined O\nLabs B-ORG\n\nOslo B-LOC\nis O\n\n-DOCSTART- O\n\nBo B-PER\n"
TAGS = [["B-PER", "O", "B-LOC"], ["O", "O"], ["B-PER"]]
COLUMN = "B-PER\nO\nB-LOC\n\nO\nO\n\nB-PER\n"


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return name

    monkeypatch.chdir(tmp_path)
    write("gold.conll", GOLD)
    return write


def counts(*paths, **options):
    result = nerdiag.evaluate(*paths, bootstrap=0, **options)
    return {row["name"]: (row["tp"], row["fp"], row["fn"]) for row in result.scores}


@pytest.mark.parametrize(
    "text",
    [
        COLUMN,
        COLUMN.replace("\n", "\r\n"),
        COLUMN.replace("\n\n", "\n"),
        "O\n\nB-PER\nO\nB-LOC\n\nO\nO\n\nO\n\nB-PER\n",
        "B-PER O B-LOC\nO O\nB-PER\n",
        "B-PER O B-LOC O O\nB-PER\n",
        "PER O LOC\nO O\nPER\n",
        "B-PER B-PER\nO O\nB-ORG B-LOC\n\nB-LOC O\nO O\n\nB-PER B-PER\n",
        json.dumps(TAGS, indent=1),
        json.dumps({"predictions": TAGS}),
        "\n".join(map(json.dumps, TAGS)),
        "\n".join(json.dumps({"id": f"s{n}", "ner_tags": tags}) for n, tags in enumerate(TAGS)),
    ],
)
def test_every_layout_scores_alike(text, write):
    assert counts("gold.conll", write("run.txt", text)) == {"run": (2, 1, 2)}


def test_numbers_take_their_names_and_padding_is_dropped(write):
    write("run.json", "[[-100, 1, 0, 2, -100], [0, 0], [1, -100]]")
    assert counts("gold.conll", "run.json", tag_names=["O", "B-PER", "B-LOC"]) == {"run": (2, 1, 2)}
    with pytest.raises(InputError, match=r"run\.json.*--tag-names O,"):
        counts("gold.conll", "run.json")


def test_gold_may_be_tags_too_and_a_folder_holds_systems(write):
    write("runs/a.txt", COLUMN)
    write("runs/b.txt", "O O O\nB-LOC O\nO\n")
    expected = {"a": (2, 1, 2), "b": (1, 0, 3)}
    assert counts("gold.conll", "runs") == expected
    assert counts(write("gold.txt", "B-PER O B-ORG\nB-LOC O\nB-PER\n"), "runs") == expected
    assert counts(write("both.txt", "B-PER B-PER\nB-ORG O\n\nO B-LOC\n")) == {"predicted": (1, 1, 1)}


def test_the_tags_find_their_split(write):
    write("data/train.conll", "Rome B-LOC\nfell O\n")
    write("data/test.conll", GOLD)
    assert counts("data", write("run.txt", COLUMN)) == {"run": (2, 1, 2)}


def test_the_file_is_cited_and_its_faults_have_their_line(write):
    result = nerdiag.evaluate("gold.conll", write("run.txt", COLUMN.replace("O\nO", "O\nI-LOC")), bootstrap=0)
    assert [each.path for each in result.citation.origins] == ["gold.conll", "run.txt"]
    assert ("run.txt", 5) in [(notice.file, notice.line) for notice in result.notices]
    with pytest.raises(InputError, match=r"cut\.txt.*5.*Sentence 2 has 1 tag, but 2 tokens"):
        counts("gold.conll", write("cut.txt", COLUMN.replace("O\nO", "O")))
    with pytest.raises(InputError, match="5 tags in 2 sentences, and gold 6 tokens in 3"):
        counts("gold.conll", write("short.txt", "B-PER O B-LOC\nO O\n"))
    with pytest.raises(InputError, match="gold has no tokens"):
        counts(
            write("gold.jsonl", '{"text": "Bo", "spans": [{"start": 0, "end": 2, "label": "PER"}]}'),
            "run.txt",
        )
