"""Files that Label Studio 1.23 and doccano 1.8 wrote, from made-up sentences."""

from pathlib import Path

import pytest

from nerdiag import inspect, load
from tests.formats.exports import codes, contents, marked, only
from tests.support import assert_plan_repeats

EXPORTS = Path(__file__).parents[1] / "fixtures" / "tool-exports"
STUDIO = EXPORTS / "labelstudio"
UNTOUCHED_DOCUMENTS = ("plain.zip", "relations.zip", "rework-after.zip", "shared.zip")


@pytest.mark.parametrize(
    "path",
    [path for path in sorted(EXPORTS.glob("*/*")) if path.suffix != ".conll"],
    ids=lambda path: path.name,
)
def test_an_export_opens_without_a_question(tmp_path, path):
    found = inspect(path)
    assert found.analysis.origins[0].format == path.parent.name
    assert len(found.analysis.spans)
    assert not {"quote-mismatch", "bad-record", "bad-span"} & codes(found.analysis)
    others = [one for one in found.questions if one.code != "rework-of"]
    assert len(others) <= (path.name in UNTOUCHED_DOCUMENTS)
    assert (len(others) < len(found.questions)) == ("rework-after" in path.name)
    if not found.questions:
        assert_plan_repeats(tmp_path, path)


@pytest.mark.parametrize("name", ["perregion-json_min.json", "perregion-csv.csv", "taxlabel-json_min.json"])
def test_flat_exports_give_what_the_json_gives(name):
    def spans(corpus):
        return {
            corpus.layers[layer].name: [(one, one.attributes) for one in work.spans]
            for _, layer, work in corpus.annotations()
        }

    assert spans(load(STUDIO / name)) == spans(load(STUDIO / f"{name.partition('-')[0]}-json.json"))


def test_a_nested_text():
    assert marked(load(STUDIO / "nested-json.json"))["1"] == [
        ("Mira Olsen", "PER"),
        ("Tarnwick Mills", "ORG"),
    ]


def test_predictions_that_are_only_named():
    assert "predictions-not-held" in codes(load(STUDIO / "seeded-json.json"))


def test_a_page_of_the_api_opens_like_a_list_of_tasks():
    assert contents(load(STUDIO / "api-tasks.json")) == contents(load(STUDIO / "api-project-tasks.json"))


def test_graphemes():
    assert only(load(EXPORTS / "doccano" / "graphemes.zip")) == [("मीरा जोशी", "PER"), ("Pavo Lind", "PER")]
