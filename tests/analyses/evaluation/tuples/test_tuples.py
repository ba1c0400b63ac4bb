"""`--task ie`."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerdiag import evaluate, load_systems
from nerdiag.corpus.span import Annotation, Argument, Link, Span
from tests.analyses.evaluation.tuples.support import codes, counts, evaluated, written
from tests.formats.mutation import damaged_values
from tests.formats.readback import save
from tests.formats.tuple_samples import JSON_SAMPLES, TEXT
from tests.support import corpus_of, run

ROLES = {"gold": "gold", "m": "model"}
IE = ("--task", "ie")
WORDS = "a b a c b"
spans = st.builds(
    lambda at, label: Span.at(2 * at, 2 * at + 1, label), st.integers(0, 4), st.sampled_from("XY")
)
labels = st.sampled_from("rs")
arguments = st.builds(Argument, st.sampled_from(["who", "what"]), spans)
links = st.one_of(
    st.builds(Link.relation, labels, spans, spans),
    st.builds(
        lambda n, t, rest: Link("event", n, (Argument("trigger", t), *rest)),
        labels,
        spans,
        st.lists(arguments, max_size=2),
    ),
    st.builds(
        lambda n, a, o: Link("triplet", n, (Argument("aspect", a), Argument("opinion", o))),
        labels,
        spans,
        spans,
    ),
)
annotations = st.builds(Annotation, st.lists(spans, max_size=3, unique=True), st.lists(links, max_size=6))


def listed(annotation, mode):
    """Every (subtask, tuple), straight from the definitions."""

    def at(span):
        return span.start if mode == "offsets" else WORDS[span.start]

    found = [("entity", span.label, at(span)) for span in annotation.spans]
    for link in annotation.links:
        first, *rest = (argument.span for argument in link.arguments)
        if link.kind == "relation":
            found += [("relation_strict", link.label, first.label, at(first), rest[0].label, at(rest[0]))]
            found += [("relation_boundary", link.label, at(first), at(rest[0]))]
        elif link.kind == "event":
            found += [("trigger_id", at(first)), ("trigger", link.label, at(first))]
            found += [("argument_id", link.label, at(span)) for span in rest]
            found += [("argument", link.label, one.role, at(one.span)) for one in link.arguments[1:]]
        else:
            found += [("triplet", at(first), at(rest[0]), link.label), ("pair", at(first), at(rest[0]))]
            found += [
                ("aspect", at(first)),
                ("opinion", at(rest[0])),
                ("aspect_polarity", at(first), link.label),
            ]
    return found


def brute_force(documents, mode, rule):
    totals = {}
    for sides in documents:
        gold, predicted = (listed(side, mode) for side in sides)
        for name in {item[0] for item in gold + predicted}:
            ours, theirs = ([item for item in side if item[0] == name] for side in (gold, predicted))
            is_set = rule == "set" or name in ("pair", "aspect", "opinion", "aspect_polarity")
            ours, theirs = (list(set(side)) if is_set else side for side in (ours, theirs))
            if rule == "multi-match":
                right = sum(item in ours for item in theirs)
            else:
                right = sum(min(ours.count(item), theirs.count(item)) for item in set(ours))
            totals[name] = tuple(
                map(sum, zip(totals.get(name, (0, 0, 0)), (len(ours), len(theirs), right), strict=True))
            )
    return {name: total for name, total in totals.items() if total[0]}


@given(
    st.lists(st.tuples(annotations, annotations), min_size=1, max_size=3).filter(lambda d: d[0][0].links),
    st.sampled_from(["offsets", "strings"]),
    st.sampled_from(["multiset", "set", "multi-match"]),
)
def test_counts_equal_a_brute_force_version(documents, mode, rule):
    gold, predicted = zip(*documents, strict=True)
    corpus = corpus_of([WORDS] * len(documents), ROLES, gold=gold, m=predicted)
    result = evaluate(corpus, task="ie", mode=mode, duplicates=rule, bootstrap=0)
    found = {row.subtask: (row.gold, row.predicted, row.tp) for row in result.subtasks.itertuples()}
    assert found == brute_force(documents, mode, rule)
    for name, own in result.labels.groupby("subtask"):
        assert tuple(own[["gold", "predicted", "tp"]].sum()) == found[name]


@pytest.mark.parametrize(
    ("rule", "expected", "f1"),
    [("multiset", (3, 4, 2), 0.5714), ("set", (2, 2, 1), 0.5), ("multi-match", (3, 4, 3), 0.8571)],
)
@pytest.mark.parametrize("mode", ["offset", "string"])
def test_the_three_duplicate_rules(tmp_path, rule, expected, f1, mode):
    entities = [{"type": "T", "offset": [at]} for at in (0, 0, 1)]
    gold = written(tmp_path, "gold.json", {"tokens": ["a", "b", "c"], "entity": entities})
    places = [[0], [0], [0], [2]] if mode == "offset" else "aaac"
    predicted = written(tmp_path, "m.json", {"entity": {mode: [["T", place] for place in places]}})
    (system,) = evaluated(gold, predicted, *IE, "--duplicates", rule)["systems"]
    assert (counts(system), round(system["f1"], 4), system["mode"]) == ({"entity": expected}, f1, f"{mode}s")


UIE_OUTPUT = {
    "entity": {"offset": [["per", [0]]], "string": [["per", "Ada"], ["org", "Initech"]]},
    "relation": {
        "offset": [],
        "string": [
            ["works for", "per", "Ines", "org", "Acme"],
            ["works for", "per", "Ada", "org", "Acme Labs"],
        ],
    },
    "event": {
        "offset": [{"type": "hire", "trigger": [1], "roles": [["employee", [0]]]}],
        "string": [{"type": "hire", "trigger": "joined", "roles": [["employee", "Ada"], ["place", "Oslo"]]}],
    },
}


@pytest.mark.parametrize("mode", ["offsets", "strings"])
def test_strings_that_uie_drops_are_counted_and_so_is_the_rest_of_their_sentence(tmp_path, mode):
    gold, predicted = (
        written(tmp_path, "gold.json", JSON_SAMPLES["uie"]),
        written(tmp_path, "m.json", UIE_OUTPUT),
    )
    (system,) = evaluated(gold, predicted, *IE, "--mode", mode)["systems"]
    found = counts(system)
    assert [found[name] for name in ("entity", "relation_strict", "trigger", "argument")] == [
        (2, 2, 1),
        (1, 2, 1),
        (1, 1, 1),
        (1, 2, 1),
    ]
    assert system["not_in_text"] == 3


def test_damaged_or_misaligned_uie_output_is_explained(tmp_path):
    gold = load_systems(written(tmp_path, "gold.json", JSON_SAMPLES["uie"]))
    for value in list(damaged_values(UIE_OUTPUT))[::4]:
        corpus = load_systems(gold, written(tmp_path, "m.json", value), task="ie")
        assert corpus.names("model") == ["m"]
    result = run("evaluate", tmp_path / "gold.json", written(tmp_path, "m.json", UIE_OUTPUT, UIE_OUTPUT), *IE)
    assert (result.exit_code, "line by line" in result.stderr) == (2, True)


def answered(tmp_path, gold, answers):
    records = [
        {"Instance": {"sentence": item["sentence"]}, "Prediction": a}
        for item, a in zip(gold, answers, strict=True)
    ]
    return evaluated(written(tmp_path, "gold.json", *gold), written(tmp_path, "m.jsonl", *records), *IE)


def test_instructuie_defects_are_absent(tmp_path):
    gold = [
        {"sentence": "It rained", "entities": []},
        {"sentence": "The location scout met Ada", "entities": [{"name": "location scout", "type": "job"}]},
    ]
    data = answered(tmp_path, gold, ["None", "job: location scout; animal: Ada; job: pilot"])
    assert counts(data["systems"][0]) == {"entity": (1, 3, 1)}
    assert {"label-not-in-gold", "words-not-found"} <= codes(data)


@pytest.mark.parametrize(
    ("answer", "relation", "trigger"),
    [
        ("works for: Ada, Acme Labs; hire: joined; hire: Labs", (1, 1, 1), (1, 2, 1)),
        ("- works for: Acme Labs, Ada\n- owns: Ada, Acme", (1, 2, 0), (1, 0, 0)),
        ('Sure:\n```json\n[["Ada", "works for", "Acme Labs"]]\n```', (1, 1, 1), (1, 0, 0)),
        (json.dumps(JSON_SAMPLES["instructuie"]), (1, 1, 1), (1, 1, 1)),
        ('{"relations": [{"type": "works', (1, 0, 0), (1, 0, 0)),
    ],
)
def test_generated_tuples(tmp_path, answer, relation, trigger):
    (system,) = answered(tmp_path, [JSON_SAMPLES["instructuie"]], [answer])["systems"]
    assert (counts(system)["relation_boundary"], counts(system)["trigger"]) == (relation, trigger)
    assert system["answers_unparsed"] == answer.endswith('"works')
    assert "relation_strict" not in system["subtasks"]


@pytest.mark.parametrize("more", ["", ', {"who": "Ada"}', ', ["Ada", "Acme"]'])
def test_a_record_of_unknown_shape_is_false(tmp_path, more):
    data = answered(tmp_path, [JSON_SAMPLES["instructuie"]], [f'[["Ada", "works for", "Acme Labs"]{more}]'])
    assert counts(data["systems"][0])["relation_boundary"] == (1, 1 + bool(more), 1)
    assert ("prediction-not-placed" in codes(data)) == bool(more)


def test_a_comma_inside_a_name_and_a_colon_inside_a_type(tmp_path):
    relation = {"type": "per:home", "head": {"name": "Ada, Jr."}, "tail": {"name": "Oslo"}}
    gold = {"sentence": "Ada, Jr. lives in Oslo", "relations": [relation]}
    assert answered(tmp_path, [gold], ["per:home: Ada, Jr., Oslo"])["systems"][0]["f1"] == 1


def test_direction_counts_unless_the_type_is_symmetric():
    ada, acme = Span.at(0, 3, "per"), Span.at(11, 20, "org")
    gold, turned = ([Link.relation("near", *ends)] for ends in ((ada, acme), (acme, ada)))
    corpus = corpus_of(TEXT, ROLES, gold=Annotation(links=gold), m=Annotation(links=turned))
    result = evaluate(corpus, task="ie")
    assert (list(result.subtasks["f1"]), list(result.errors["kind"])) == ([0, 0], ["direction"])
    assert list(evaluate(corpus, task="ie", symmetric=["near"]).subtasks["f1"]) == [1, 1]


def test_strings_match_within_a_sentence_and_a_missing_document_is_all_misses():
    texts = ["Ada left. Ada came.", "Ines left."]
    corpus = corpus_of(texts, ROLES, gold=[[(0, 3, "P")], [(0, 4, "P")]], m=[[(10, 13, "P")], None])
    data = evaluate(corpus, task="ie", mode="strings").to_json()
    assert (counts(data["systems"][0]), codes(data)) == ({"entity": (2, 1, 0)}, {"documents-not-predicted"})


def test_unseen_types_and_task_forms_by_hand_or_from_training_data(tmp_path):
    item = JSON_SAMPLES["spert"]
    gold = written(tmp_path, "gold.json", item)
    people = {**item, "entities": item["entities"][:1], "relations": []}
    paths = gold, written(tmp_path, "m.json", people)
    for flags in (["--unseen", "org,relation"], ["--train", written(tmp_path, "seen.json", people)]):
        data = evaluated(*paths, *IE, *flags)
        (system,) = data["systems"]
        pooled = system["generalisation"]
        assert data["settings"]["unseen"] == ["org", "works for"]
        assert (pooled["seen"]["gold"], pooled["unseen"]["gold"], pooled["gap"]["value"]) == (1, 2, 1)
        assert system["subtasks"]["relation_strict"]["gap"]["value"] is None
        assert (system["precision"], system["reason"]) == (None, "Nothing is predicted.")
    assert "works for" in run("evaluate", *paths, *IE, "--unseen", "typo").stderr
    assert "--task gmner" in run("evaluate", *paths, *IE, "--iou-inclusive").stderr


def test_map_renames_the_types_of_links(tmp_path):
    other = {**JSON_SAMPLES["spert"], "relations": [{"type": "WORKS", "head": 0, "tail": 1}]}
    paths = written(tmp_path, "gold.json", JSON_SAMPLES["uie"]), written(tmp_path, "m.json", other)
    assert evaluated(*paths, *IE)["systems"][0]["f1"] == 0
    data = evaluated(*paths, *IE, "--map", "WORKS=works for")
    assert (data["systems"][0]["f1"], codes(data)) == (1, {"triggers"})


def test_brat_events_are_scored_against_another_format(tmp_path):
    lines = [
        "T1→per 0 3→Ada",
        "T2→org 11 20→Acme Labs",
        "T3→hire 4 10→joined",
        "E1→hire:T3 employee:T1 employer:T2",
    ]
    save(tmp_path, "brat/d.txt", TEXT)
    save(tmp_path, "brat/d.ann", "\n".join([*lines, "R1→works_for Arg1:T1 Arg2:T2"]))
    paths = tmp_path / "brat", written(tmp_path, "m.json", JSON_SAMPLES["uie"])
    found = counts(evaluated(*paths, *IE, "--map", "works_for=works for")["systems"][0])
    assert [found[name] for name in ("entity", "relation_strict", "trigger", "argument")] == [
        (2, 2, 2),
        (1, 1, 1),
        (1, 1, 1),
        (2, 1, 1),
    ]


def test_a_dygie_output_file_is_scored_alone_or_against_gold(tmp_path):
    output = written(
        tmp_path, "out.json", {**JSON_SAMPLES["dygie"], "predicted_ner": [[], [[2, 2, "per", 1.0, 0.9]]]}
    )
    for paths in ([output], [written(tmp_path, "test.json", JSON_SAMPLES["dygie"]), output]):
        (system,) = evaluated(*paths, *IE)["systems"]
        assert counts(system)["entity"] == (2, 1, 1)


@pytest.mark.parametrize("suffix", ["html", "json"])
def test_reports_can_leave_out_the_text(tmp_path, suffix):
    paths = written(tmp_path, "gold.json", JSON_SAMPLES["uie"]), written(tmp_path, "m.json", UIE_OUTPUT)
    report = tmp_path / f"report.{suffix}"
    result = run("evaluate", *paths, *IE, "--unseen", "hire", "--no-text", "-o", report)
    assert (result.exit_code, "Generalisation gap" in result.stdout) == (0, True)
    assert not any(word in report.read_bytes() for word in (b"Acme", b"Initech", b"Ines"))


def test_two_releases_of_the_restaurant_triplets(shared_data):
    folder = shared_data / "ie/aste"
    data = evaluated(
        folder / "rest14_v2_test.txt", folder / "rest14_gts_test.json", *IE, "--duplicates", "set"
    )
    (system,) = data["systems"]
    assert counts(system) == {
        **dict.fromkeys(("triplet", "pair"), (994, 1006, 986)),
        **dict.fromkeys(("aspect", "aspect_polarity"), (848, 850, 848)),
        "opinion": (854, 864, 846),
    }
    assert [round(system["subtasks"][name]["f1"], 4) for name in ("triplet", "aspect", "opinion")] == [
        0.986,
        0.9988,
        0.9849,
    ]
    assert 0.97 < system["low"] < system["f1"] < system["high"] < 1


def test_real_generated_entities(shared_data):
    folder = shared_data / "llm-ner/mtsamples"
    answers = [folder / name for name in ("gpt35_baseline", "gpt4_baseline", "gpt4_5shot")]
    corpus = load_systems(folder / "gold", *answers, task="ie")

    def scored(**choices):
        systems = evaluate(corpus, task="ie", bootstrap=0, **choices).systems
        return [(row.gold, row.predicted, row.tp) for row in systems.itertuples()], list(
            systems["not_in_text"]
        )

    assert scored() == ([(285, 190, 92), (285, 319, 155), (285, 326, 181)], [3, 0, 0])
    assert scored(duplicates="set")[0] == [(284, 186, 91), (284, 317, 154), (284, 324, 180)]
    # UIE would drop the three strings that it cannot find, and count 187.
    assert scored(mode="offsets")[0] == [(285, 187 + 3, 92), (285, 319, 154), (285, 326, 181)]


def test_real_chinese_answers(shared_data, tmp_path):
    (answers,) = (shared_data / "llm-ner/msra").glob("*.json")
    gold = [
        {"sentence": one["sentence"], "entities": [{"name": n, "type": t} for n, t in one["label"].items()]}
        for one in json.loads(answers.read_text(encoding="utf-8"))
    ]
    (system,) = evaluated(
        written(tmp_path, "gold.json", *gold), "--llm", answers, *IE, "--duplicates", "set"
    )["systems"]
    assert (counts(system), round(system["f1"], 4)) == ({"entity": (4, 9, 2)}, 0.3077)


def test_a_tuple_that_reaches_into_text_that_gold_never_read_is_not_scored():
    ada, acme, oslo = Span.at(0, 3, "PER"), Span.at(10, 14, "ORG"), Span.at(19, 23, "LOC")
    known, beyond = Link.relation("at", ada, acme), Link.relation("at", ada, oslo)
    gold = Annotation([ada, acme], [known], covered=[(0, 15)])
    model = Annotation([ada, acme, oslo], [known, beyond])
    corpus = corpus_of("Ada joins Acme. In Oslo.", {"G": "gold", "M": "model"}, G=gold, M=model)
    data = evaluate(corpus, task="ie", bootstrap=0).to_json()
    assert (data["systems"][0]["tp"], data["systems"][0]["fp"]) == (1, 0)
    assert "outside-gold" in [notice["code"] for notice in data["notices"]]


def test_what_was_repaired_in_the_training_data_is_reported(tmp_path):
    for name, tag in (("truth", "B-PER"), ("run", "B-PER"), ("train", "B-PER\nand O\nInes I-PER")):
        (tmp_path / f"{name}.conll").write_text(f"Ada {tag}\nleft O\n")
    paths = [tmp_path / f"{name}.conll" for name in ("truth", "run")]
    result = run("evaluate", *paths, "--task", "ie", "--train", tmp_path / "train.conll", "--json")
    assert str(tmp_path / "train.conll") in [n["file"] for n in json.loads(result.stdout)["notices"]]
