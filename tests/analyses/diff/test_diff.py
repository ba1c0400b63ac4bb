"""Two versions of a dataset: the counts against published ones and brute force, however the text moved."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest

import nerdiag
from nerdiag import Span
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span import Annotation, Link
from tests.support import corpus_of, run

LABELS = ("PER", "ORG", "LOC")
NOTHING = {"added": 0, "removed": 0, "relabelled": 0, "resized": 0}


@pytest.mark.parametrize(
    ("old", "new", "matches", "type", "missing", "boundary", "both"),
    [
        ("en-conll2003-original", "en-conll2003-clean", 5135, 408, 115, 52, 34),
        ("en-conll2003-conllpp", "en-conll2003-clean", 5256, 355, 70, 43, 24),
        ("da-ddt-plank", "da-ddt-hvingelby", 452, 53, 54, 7, 4),
    ],
)
def test_the_published_counts(shared_data, old, new, matches, type, missing, boundary, both):
    folder = shared_data / "ner-disagreements/datasets"
    spans = nerdiag.diff(folder / old, folder / new).spans
    assert (spans["unchanged"], spans["relabelled"], spans["resized"]) == (matches, type, boundary + both)
    assert spans["added"] + spans["removed"] == missing


def random_words(rng, size):
    return ["".join(rng.choices("abcdefghijklmnop", k=rng.randint(5, 8))) for _ in range(size)]


def random_spans(rng, size):
    """Flat spans, counted in words."""
    edges = [0, *sorted(rng.sample(range(1, size), size // 2)), size]
    return {(a, b, rng.choice(LABELS)) for a, b in pairwise(edges) if rng.random() < 0.5}


def revised(rng, spans, size):
    kept = {
        (a, b, rng.choice([label] * 4 + [*LABELS])) for a, b, label in sorted(spans) if rng.random() < 0.7
    }
    return kept | {x for x in random_spans(rng, size) if all(x[1] <= y[0] or y[1] <= x[0] for y in kept)}


def brute_force(old, new):
    gone, come = old - new, new - old
    pairs = [(x, y) for x in gone for y in come if set(range(*x[:2])) & set(range(*y[:2]))]
    found = Counter("relabelled" if x[:2] == y[:2] else "resized" for x, y in pairs)
    found.update(unchanged=len(old & new), removed=len(gone - {x for x, _ in pairs}))
    found.update(added=len(come - {y for _, y in pairs}))
    return found


def written(path, documents, *, gap=" ", ids=False):
    """(words, spans) as JSONL or, by the path's suffix, as columns."""
    lines = []
    for number, (words, spans) in enumerate(documents):
        tags = {at: f"{'B' if at == a else 'I'}-{label}" for a, b, label in spans for at in range(a, b)}
        marked = [
            {"start": len(gap.join([*words[:a], ""])), "end": len(gap.join(words[:b])), "label": label}
            for a, b, label in sorted(spans)
        ]
        record = {"text": gap.join(words), "spans": marked} | ({"id": str(number)} if ids else {})
        rows = "".join(f"{word}\t{tags.get(at, 'O')}\n" for at, word in enumerate(words))
        lines.append(rows if path.suffix == ".conll" else json.dumps(record))
    path.write_text("\n".join(lines) + "\n")
    return path


def misspelt(rng, words):
    at = rng.randrange(len(words))
    return [*words[:at], words[at][:2] + "z" + words[at][3:], *words[at + 1 :]]


@pytest.mark.parametrize("seed", range(24))
def test_against_brute_force_after_shuffling_respacing_and_typos(seed, tmp_path):
    rng = random.Random(seed)
    sizes = [rng.randint(3, 30) for _ in range(24)]
    old = [(random_words(rng, size), random_spans(rng, size)) for size in sizes]
    new, expected, changed, edited = [], Counter(), 0, 0
    for words, spans in old[:20]:
        now = revised(rng, spans, len(words)) if rng.random() < 0.7 else spans
        text = misspelt(rng, words) if rng.random() < 0.3 else words
        expected += brute_force(spans, now)
        changed, edited = changed + (now != spans or text != words), edited + (text != words)
        new.append((text, now))
    added, removed = old[20:22], old[22:]
    old, new = old[:20] + removed, new + added
    rng.shuffle(new)
    found = nerdiag.diff(
        written(tmp_path / "v1.jsonl", old, gap="  ", ids=seed % 3 > 0),
        written(tmp_path / ("v2.conll" if seed % 2 else "v2.jsonl"), new, ids=seed % 3 > 1),
    )
    assert found.spans == {kind: expected[kind] for kind in found.spans}
    counts = {"unchanged": 20 - changed, "changed": changed, "added": 2, "removed": 2, "text_changed": edited}
    assert found.documents == {"old": 22, "new": 22, "split_changed": 0, "recut": 0, **counts}
    assert +Counter(found.uncompared_spans) == +Counter(
        in_added_documents=sum(len(spans) for _, spans in added),
        in_removed_documents=sum(len(spans) for _, spans in removed),
    )
    assert sorted(n for pattern in found.patterns for n in pattern.changes) == list(range(len(found.items)))


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("size", [3, 12])
def test_shuffled_sentences_against_whole_documents(backwards, size, tmp_path):
    rng = random.Random(1)
    old = [(random_words(rng, size), random_spans(rng, size)) for _ in range(12)]
    new = [(words, revised(rng, spans, size)) for words, spans in old]
    whole = [
        (first + second, spans | {(a + size, b + size, label) for a, b, label in more})
        for (first, spans), (second, more) in zip(new[::2], new[1::2], strict=True)
    ]
    way = -1 if backwards else 1
    expected = sum((brute_force(*(x[1], y[1])[::way]) for x, y in zip(old, new, strict=True)), Counter())
    rng.shuffle(old)
    found = nerdiag.diff(*(written(tmp_path / "a.conll", old), written(tmp_path / "b.jsonl", whole))[::way])
    assert found.spans == {kind: expected[kind] for kind in found.spans}
    assert [found.documents[key] for key in ("added", "removed", "text_changed")] == [0, 0, 0]
    assert found.documents["recut"] == found.documents["new"]


def test_copies_of_a_text_in_another_order_are_no_change(tmp_path):
    copies = [(["Rome", "won"], {(0, 1, label)}) for label in LABELS]
    old = [*copies, (["Ada", "left"], {(0, 1, "PER")})]
    found = nerdiag.diff(written(tmp_path / "a.conll", old), written(tmp_path / "b.conll", old[::-1]))
    assert found.conclusion == "Nothing changed: both versions have the same 4 spans."


def version(text, *spans, **more):
    """One document. A span is its words and its label."""
    spans = [
        x if isinstance(x, Span) else Span.at(at := text.index(x[0]), at + len(x[0]), x[1]) for x in spans
    ]
    return Corpus.build([Document("d", text)], [Layer("kim")], [(0, 0, Annotation(spans, **more))])


def test_spans_of_added_and_removed_text_are_not_changed_annotation():
    middle = (
        "met the board of the Port Authority on a wet Monday, and they talked for hours about the harbour."
    )
    old = version(
        f"Then Jon Berg {middle} Bo left.", ("Jon Berg", "PER"), ("Port Authority", "LOC"), ("Bo ", "PER")
    )
    new = version(
        f"In Oslo, then Jan Berg {middle}", ("Jan Berg", "PER"), ("Port Authority", "ORG"), ("Oslo", "LOC")
    )
    found = nerdiag.diff(old, new)
    assert found.spans == NOTHING | {"unchanged": 1, "relabelled": 1}
    assert +Counter(found.uncompared_spans) == {"in_added_text": 1, "in_removed_text": 1}
    (change,) = found.to_json()["changes"]
    assert change["old"] == {
        "document": "d",
        "start": 35,
        "end": 49,
        "label": "LOC",
        "text": "Port Authority",
    }
    assert (change["new"]["start"], change["new"]["label"]) == (44, "ORG")


def test_nested_spans_pair_with_their_like():
    text = "the Bank of England Board met"
    old = version(text, ("Bank of England", "ORG"), ("England", "LOC"))
    resized = version(text, ("the Bank of England Board", "ORG"), ("of England", "LOC"))
    assert nerdiag.diff(old, resized).spans == NOTHING | {"unchanged": 0, "resized": 2}
    flat = version(text, ("Bank of England", "LOC"))
    assert nerdiag.diff(old, flat).spans == NOTHING | {"unchanged": 0, "relabelled": 1, "removed": 1}


def test_attributes_links_and_document_labels_are_changes():
    text, ada, oslo = "Ada left Oslo", Span.at(0, 3, "PER"), Span.at(9, 13, "LOC")
    links = [Link.relation("left", ada, oslo), Link.relation("saw", oslo, ada)]
    old = version(text, ada, oslo, links=links, document_labels={"topic": "news"})
    linked, club = replace(ada, attributes={"kb_id": "Q7"}), replace(oslo, label="ORG")
    links = [Link.relation("quit", ada, club), Link.relation("saw", club, ada), Link.relation("is", ada, ada)]
    data = nerdiag.diff(
        old, version(text, linked, club, links=links, document_labels={"topic": "sport"})
    ).to_json()
    assert data["links"] == {"unchanged": 1, "added": 1, "removed": 0, "relabelled": 1}
    values = {x["name"]: (x["old"]["value"], x["new"]["value"]) for x in data["other_changes"] if "name" in x}
    assert values == {"kb_id": (None, "Q7"), "topic": ("news", "sport")}
    alone = nerdiag.diff(version(text, ada), version(text, linked))
    assert (alone.besides, alone.documents["changed"]) == ("1 attribute value changed.", 1)
    assert "Nothing changed" not in alone.conclusion


def test_layers_are_compared_by_name_and_on_what_they_read():
    texts, ada = ["Ada left", "Ada came back"], [(0, 3, "PER")]
    old = corpus_of(texts, kim=[ada, None], lee=[ada, ada], bo=[ada, ada])
    new = corpus_of(texts, lee=[[], ada], kim=[ada, ada])
    found = nerdiag.diff(old, new)
    assert {row["name"]: row["removed"] for row in found.to_json()["layers"]} == {"kim": 0, "lee": 1, "bo": 0}
    assert found.spans == NOTHING | {"unchanged": 2, "removed": 1}
    assert +Counter(found.uncompared_spans) == {"newly_read": 1, "no_longer_read": 2}
    assert "layer-in-one-version" in [notice.code for notice in found.notices]
    assert nerdiag.diff(old, new, layer="kim").spans == NOTHING | {"unchanged": 1}
    with pytest.raises(nerdiag.InputError, match="no layer of the same name"):
        nerdiag.diff(old, corpus_of(texts, zed=[ada, ada]))


def test_a_document_that_moved_to_another_split(tmp_path):
    rng = random.Random(2)
    rows = [(random_words(rng, 6), {(0, 1, "PER")}) for _ in range(6)]
    for name, cut in (("v1", 4), ("v2", 3)):
        (tmp_path / name).mkdir()
        written(tmp_path / name / "train.conll", rows[:cut])
        written(tmp_path / name / "test.conll", rows[cut:])
    found = nerdiag.diff(tmp_path / "v1", tmp_path / "v2")
    assert [pattern.description for pattern in found.patterns] == ["Moved from train to test, 1 place"]


def test_patterns_name_what_recurs():
    texts = [f"the {name} met" for name in ("Bank", "Bank", "Army", "Navy")]
    old = corpus_of(texts, kim=[[(4, 8, "ORG")]] * 3 + [[(4, 8, "LOC")]])
    new = corpus_of(texts, kim=[[(0, 8, "ORG")]] * 3 + [[(4, 8, "ORG")]])
    assert [pattern.description for pattern in nerdiag.diff(old, new).patterns] == [
        "ORG gains “the” at the start, 3 places, such as “the Bank” and “the Army”",
        "LOC → ORG, 1 place, such as “Navy”",
    ]


def test_each_score_is_that_of_evaluate(tmp_path):
    rng = random.Random(3)
    old = [(random_words(rng, 10), random_spans(rng, 10)) for _ in range(20)]
    new = [(words, revised(rng, spans, 10)) for words, spans in old]
    paths = [written(tmp_path / name, rows) for name, rows in (("v1.conll", old), ("v2.jsonl", new))]
    models = [written(tmp_path / name, rows) for name, rows in (("a.conll", old), ("b.conll", new))]
    found = nerdiag.diff(*paths, predictions=models, map={"LOC": "ORG"})
    for side, gold in zip(("old", "new"), paths, strict=True):
        scored = nerdiag.evaluate(gold, *models, map={"LOC": "ORG"}, bootstrap=0).to_json()["systems"]
        assert [row[side]["f1"] for row in found.to_json()["systems"]] == [row["f1"] for row in scored]
    assert found.scores[0].change < 0 < found.scores[1].change
    assert found.effect.endswith("The ranking changes.")


def test_the_command_needs_two_versions(tmp_path):
    done = run("diff", written(tmp_path / "a.conll", [(["Ada"], {(0, 1, "PER")})]))
    assert (done.exit_code, "Give two versions" in done.stderr) == (2, True)


@pytest.mark.parametrize("suffix", [".csv", ".html", ".md", ".json"])
def test_reports_of_no_change_and_private_ones(suffix, tmp_path):
    text, path = "Ada left Oslo for a long summer by the sea.", tmp_path / f"report{suffix}"
    old = version(text, ("Ada", "PER"))
    nerdiag.diff(old, old).write(path)
    assert path.read_text()
    marked = Span.at(0, 3, "PER", attributes={"okrult": "okrult"})
    found = nerdiag.diff(old, version(f"{text} Okrult.", marked, document_labels={"topic": "okrult"}))
    for private in (False, True):
        found.write(path, no_text=private)
        assert ("okrult" in path.read_text().lower()) != private
