"""`--task gmner`."""

import json
from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import evaluate, load_systems
from nerdiag.corpus.span import Region, Span
from tests.analyses.evaluation.tuples.support import codes, counts, evaluated, written
from tests.formats.mutation import damaged_values
from tests.formats.readback import save
from tests.formats.tuple_samples import BOXES, POSTS
from tests.support import corpus_of, run

ROLES = {"gold": "gold", "m": "model"}
GMNER = ("--task", "gmner")
WORDS = "a a b"
boxes = st.sampled_from([(0, 0, 4, 4), (0, 0, 4, 2), (0, 0, 4, 3), (0, 1, 4, 5), (0, 2, 4, 6)]).map(Region)


def entities(most_boxes):
    one = st.builds(
        lambda at, label, regions: Span.at(2 * at, 2 * at + 1, label, regions=tuple(regions)),
        st.integers(0, 2),
        st.sampled_from("XY"),
        st.lists(boxes, max_size=most_boxes),
    )
    return st.lists(one, max_size=4, unique=True)


def pixels(box):
    return {(x, y) for x in range(box[0], box[2]) for y in range(box[1], box[3])}


def is_right(gold, predicted, subtask, mode, inclusive):
    if not (gold and predicted):
        return False
    same_span = (
        gold.start == predicted.start if mode == "offsets" else WORDS[gold.start] == WORDS[predicted.start]
    )
    areas = [(pixels(a.box), pixels(b.box)) for a in gold.regions for b in predicted.regions]
    best = max((Fraction(len(a & b), len(a | b)) for a, b in areas), default=0)
    same_region = not (gold.regions or predicted.regions) or best > 0.5 or (inclusive and best == 0.5)
    return (
        same_span
        and (subtask == "eeg" or gold.label == predicted.label)
        and (subtask == "mner" or same_region)
    )


@given(entities(2), entities(1), st.sampled_from(["offsets", "strings"]), st.booleans())
def test_counts_equal_a_brute_force_version(gold, predicted, mode, inclusive):
    corpus = corpus_of(WORDS, ROLES, gold=gold, m=predicted)
    result = evaluate(corpus, task="gmner", mode=mode, iou_inclusive=inclusive, bootstrap=0)
    padded = predicted + [None] * (len(gold) - len(predicted))
    for row in result.subtasks.itertuples():
        best = max(
            sum(is_right(*pair, row.subtask, mode, inclusive) for pair in zip(gold, order, strict=False))
            for order in permutations(padded)
        )
        assert (row.gold, row.predicted, row.tp) == (len(gold), len(predicted), best)
    assert (result.errors["gold"].count(), result.errors["predicted"].count()) == (row.fn, row.fp)
    split = result.groups[result.groups["subtask"] == "gmner"]
    assert tuple(split[["gold", "predicted", "tp"]].sum()) == (row.gold, row.predicted, row.tp)


@pytest.fixture
def gold(tmp_path):
    """Ada Byron twice with two boxes, and Oslo with none, in post 42; Ulm in post 43."""
    save(tmp_path, "gold/xml/42.xml", BOXES)
    return save(tmp_path, "gold/posts.txt", POSTS)


def post(name, *predictions, **more):
    listed = [{"entity": words, "type": label, "box2d": box} for words, label, box in predictions]
    return {"img_id": f"{name}.jpg", "prediction": listed, **more}


def scored(gold, *posts, flags=()):
    return evaluated(gold, written(gold.parents[1], "m.json", *posts), *GMNER, *flags)["systems"][0]


def test_an_iou_of_exactly_one_half_counts_only_on_request(gold):
    half = post(42, ("Ada Byron", "PER", [0, 0, 10, 5]))
    assert counts(scored(gold, half)) == {"mner": (4, 1, 1), "eeg": (4, 1, 0), "gmner": (4, 1, 0)}
    assert counts(scored(gold, half, flags=["--iou-inclusive"]))["gmner"] == (4, 1, 1)


@pytest.mark.parametrize(
    ("prediction", "kind"),
    [
        (("Ada", "PER", [0, 0, 10, 10]), "span"),
        (("Oslo", "ORG", []), "type"),
        (("Ada Byron", "PER", [50, 50, 60, 60]), "wrong box"),
        (("Ada Byron", "PER", [1, 2, "x"]), "wrong box"),
        (("Ada Byron", "PER", None), "missed box"),
        (("Oslo", "LOC", [0, 0, 10, 10]), "spurious box"),
        (("oslo", "LOC", []), "spurious entity"),
    ],
)
def test_each_wrong_prediction_is_one_false_positive_of_its_kind(gold, prediction, kind):
    system = scored(gold, post(42, prediction), post(43, ("Ulm", "LOC", [])))
    assert counts(system)["gmner"] == (4, 2, 1)
    assert system["subtasks"]["gmner"]["errors"] == {
        kind: 1,
        "missed entity": 3 if kind == "spurious entity" else 2,
    }


def test_unknown_types_and_empty_sides_lose_nothing(gold):
    system = scored(gold, post(42), post(43, ("Ulm", "CITY", []), ("", "LOC", [])))
    assert counts(system) == {"mner": (4, 2, 0), "eeg": (4, 2, 1), "gmner": (4, 2, 0)}
    nothing = corpus_of("Ulm", ROLES, gold=[], m=[(0, 3, "LOC")])
    assert list(evaluate(nothing, task="gmner").subtasks["fp"]) == [1, 1, 1]


def test_any_one_box_will_do_but_offering_more_does_not_help(gold):
    second, wrong = [20, 0, 30, 10], [50, 50, 60, 60]
    assert counts(scored(gold, post(42, *[("Ada Byron", "PER", second)] * 3)))["gmner"] == (4, 3, 2)
    assert counts(scored(gold, post(42, ("Ada Byron", "PER", [second, wrong]))))["gmner"] == (4, 1, 0)


def test_region_ids():
    def marked(*ids):
        return [Span.at(2 * at, 2 * at + 1, "X", regions=(Region(id=name),)) for at, name in enumerate(ids)]

    corpus = corpus_of(WORDS, ROLES, gold=marked("r1", "r2"), m=marked("r1", "r3"))
    assert list(evaluate(corpus, task="gmner").subtasks["tp"]) == [2, 1, 1]


def test_boxes_on_a_resized_image_are_scaled_back(gold):
    thousandths = post(42, ("Ada Byron", "PER", [100, 0, 150, 100]))
    resized = post(42, ("Ada Byron", "PER", [40, 0, 60, 20]), resized_width=400, resized_height=200)
    assert [
        scored(gold, thousandths)["tp"],
        scored(gold, thousandths, flags=["--box-scale", 1000])["tp"],
    ] == [0, 1]
    assert scored(gold, resized)["tp"] == 1


def test_the_search_ratio_and_f1_with_and_without_search(gold):
    oslo, ulm = (json.dumps([{"entity": name, "type": "LOC", "box2d": []}]) for name in ("Oslo", "Ulm"))
    searching = f"<answer>[]</answer><text_search>Oslo</text_search><answer>{oslo}</answer>"
    responses = [
        {"img_id": "42.jpg", "response": searching},
        {"img_id": "43", "response": f"<answer>{ulm}</answer>"},
    ]
    by_id = written(
        gold.parents[1], "raw.jsonl", *({"id": r["img_id"][:2], "answer": r["response"]} for r in responses)
    )
    for system in (scored(gold, *responses), evaluated(gold, "--llm", by_id, *GMNER)["systems"][0]):
        groups = system["subtasks"]["gmner"]["groups"]
        assert (system["search_ratio"], groups["with_search"]["f1"], groups["without_search"]["f1"]) == (
            0.5,
            0.5,
            1,
        )
    assert "With and without search" in run("evaluate", gold, gold.parents[1] / "m.json", *GMNER).stdout
    assert scored(gold, post(42))["search_ratio"] is None


def test_a_tagger_is_never_credited_with_the_boxes_of_the_gold(gold, tmp_path):
    beside = save(tmp_path, "gold/tagger.txt", POSTS)
    save(tmp_path, "own/xml/42.xml", BOXES)
    for flags in ([], ["--boxes", save(tmp_path, "copy/42.xml", BOXES).parent]):
        data = evaluated(gold, beside, save(tmp_path, "own/out.txt", POSTS), *GMNER, *flags)
        assert [system["tp"] for system in data["systems"]] == [2, 4]
        assert "gold-boxes-not-used" in codes(data)
    assert "no such folder" in run("evaluate", gold, beside, *GMNER, "--boxes", tmp_path / "none").stderr


def test_coarse_and_fine_types(tmp_path):
    gold = save(tmp_path, "gold/fine.txt", "IMGID:1\nOslo→B-place→B-city\nin→O→O\nNorway→B-place→B-country\n")
    guess = post(1, ("Oslo", "country", []), ("Norway", "place", []))
    assert [scored(gold, guess, flags=["--types", level])["tp"] for level in ("fine", "coarse")] == [0, 2]


def test_no_damaged_prediction_gives_a_traceback(gold, tmp_path):
    corpus = load_systems(gold)
    whole = post(42, ("Ada Byron", "PER", [0, 0, 10, 10]), resized_width=400, resized_height=200)
    for value in list(damaged_values(whole))[::5]:
        loaded = load_systems(corpus, written(tmp_path, "m.json", post(43), value), task="gmner")
        assert evaluate(loaded, task="gmner", bootstrap=0).subtasks["gold"].tolist() == [4, 4, 4]


def test_reference_values_on_twitter_gmner(shared_data):
    folder = shared_data / "gmner"
    test = folder / "txt/test.txt"
    plain = load_systems(test, test, folder / "riveg/OFAVE_to_OFAREC_augment.txt", task="gmner")
    sake = load_systems(plain.with_role("gold"), folder / "json/twitter_gmner_gt.json", map={"MISC": "OTHER"})
    tables = [
        evaluate(corpus, task="gmner", mode="strings", bootstrap=0).subtasks for corpus in (plain, sake)
    ]
    assert [
        (row.gold, row.predicted, row.tp, round(100 * row.f1, 2)) for t in tables for row in t.itertuples()
    ] == [
        (2543, 2543, 2543, 100),
        *[(2543, 2543, 1497, 58.87)] * 2,
        (2543, 2535, 2187, 86.14),
        (2543, 2535, 1352, 53.25),
        (2543, 2535, 1248, 49.15),
        *[(2543, 2703, 2497, 95.2)] * 3,
    ]


def test_the_tagger_of_riveg(shared_data):
    (system,) = evaluated(shared_data / "gmner/riveg/pred.txt", *GMNER, "--bootstrap", 0)["systems"]
    assert (counts(system)["mner"], round(system["subtasks"]["mner"]["f1"], 4)) == (
        (2543, 2589, 2187),
        0.8523,
    )
