"""Disputes about attributes, from files to every report."""

import csv
import json
import random
import re

import pytest

import nerdiag
from nerdiag.corpus.attributes import shown
from tests.reports.planted import content_of
from tests.support import run

NAMES = ("marguerite", "bartholomew", "wojciech")
TEXT = "quenvik thuggle wexmoor"
PLACES = [(0, 7), (8, 15), (16, 23)]


def write(folder, records):
    folder.mkdir(exist_ok=True)
    for name, lines in records.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    return folder


def span(place, label="X", **attributes):
    return {"start": place[0], "end": place[1], "label": label, "attributes": attributes}


def link(**attributes):
    arguments = [{"role": "head", **span(PLACES[0])}, {"role": "tail", **span(PLACES[1])}]
    return {"kind": "relation", "label": "of", "arguments": arguments, "attributes": attributes}


def random_team(seed):
    rng = random.Random(seed)

    def said():
        given = {"sure": rng.choice(["a", "b", None]), "tags": rng.sample(["p", "q"], rng.randint(0, 2))}
        return {name: value for name, value in given.items() if value} | {"note": str(rng.random())}

    def line(number):
        spans = [span(place, **said()) for place in PLACES[:2]]
        spans += [span(PLACES[2], label, **said()) for label in "XY" if rng.random() < 0.6]
        record = {"id": f"d{number}", "text": f"{TEXT} {number}", "spans": spans, "document_labels": said()}
        return record | {"links": [link(**said())] * (rng.random() < 0.7)}

    return {name: [line(number) for number in range(8) if rng.random() < 0.75] for name in NAMES}


@pytest.mark.parametrize("seed", range(5))
def test_sites_match_a_count_from_the_files(seed, tmp_path):
    team, given = random_team(seed), {}
    for name, lines in team.items():
        for line in lines:
            given.setdefault(("document_sites", line["id"], None, None, None), {})[name] = line[
                "document_labels"
            ]
            for one in line["spans"]:
                key = ("attribute_sites", line["id"], one["start"], one["end"], one["label"])
                given.setdefault(key, {})[name] = one["attributes"]
            for one in line["links"]:
                given.setdefault(("link_attribute_sites", line["id"], 0, 15, "of"), {})[name] = one[
                    "attributes"
                ]
    expected = {
        (*key, attribute): {name: own.get(attribute) for name, own in said.items()}
        for key, said in given.items()
        for attribute in ("sure", "tags")
        if len({frozenset(own.get(attribute, ())) for own in said.values()}) > 1
    }
    result = nerdiag.disagreements(write(tmp_path, team))
    data, lists = result.to_json(), ("attribute_sites", "link_attribute_sites", "document_sites")
    found = [
        ((key, *map(site.get, ("document", "start", "end", "label", "name"))), site["values"])
        for key in lists
        for site in data[key]
    ]
    assert (dict(found), len(found)) == (expected, len(expected))
    assert list(data["attribute_sites"][0]) == ["document", "start", "end", "label", "name", "values"]
    assert list(data["document_sites"][0]) == ["document", "name", "values"]
    for key in lists:
        table = getattr(result, key)
        table.to_parquet(tmp_path / "sites.parquet")
        assert table["values"].tolist() == [
            {name: value and shown(value) for name, value in site["values"].items()} for site in data[key]
        ]


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """The first always gives another certainty, topic and link strength, and once misses a span."""

    def line(name, number):
        odd = name == NAMES[0]
        spans = [span(PLACES[0], certainty="plimsor" if odd else "vandrix", note=f"snarfel, says {name}")]
        spans += [span(PLACES[1]), *[span(PLACES[2])] * (number > 0 or not odd)]
        record = {"id": f"okrult-{number}", "text": f"{TEXT} {number}", "spans": spans}
        links = [link(strength=7730519 + odd)] * (number == 0)
        return record | {"links": links, "document_labels": {"topic": f"ask {NAMES[odd]}"}}

    return write(
        tmp_path_factory.mktemp("team"), {name: [line(name, n) for n in range(12)] for name in NAMES}
    )


@pytest.mark.parametrize("suffix", [".html", ".md", ".xlsx", ".csv", ".tex", ".json"])
def test_every_format_shows_them_and_a_private_one_hides_their_values(team, tmp_path, suffix):
    result, path = nerdiag.disagreements(team), tmp_path / f"report{suffix}"
    result.write(path)
    assert "plimsor" in content_of(path) and "topic" in content_of(path)
    assert ("snarfel" in content_of(path)) == (suffix not in (".tex", ".json"))
    for flag, hidden in (("anonymise", NAMES), ("no_text", [*TEXT.split(), "ask "])):
        result.write(path, **{flag: True})
        secrets = "|".join([*hidden, "certainty", "plimsor", "vandrix", "snarfel", "okrult", "7730519"])
        assert re.findall(secrets, content_of(path)) == []
        assert re.search(r"value \d", content_of(path))


def test_one_csv_file_holds_every_kind_of_site(team, tmp_path):
    assert run("disagreements", team, "-o", tmp_path / "sites.csv").exit_code == 0
    rows = list(csv.DictReader((tmp_path / "sites.csv").read_text(encoding="utf-8-sig").splitlines(True)))
    kinds = [row["Kind"] for row in rows]
    counts = {"missing": 1, "attribute": 12, "document label": 12, "link attribute": 1}
    assert {kind: kinds.count(kind) for kind in kinds} == counts


def test_a_latex_table_of_other_things_gets_no_patterns(team, tmp_path):
    nerdiag.agree(team, bootstrap=0).write(tmp_path / "agree.tex")
    assert "Question" not in content_of(tmp_path / "agree.tex")


def test_filters_apply_to_them(team):
    def counts(**filters):
        found = nerdiag.disagreements(team, **filters)
        return (
            len(found.sites),
            len(found.attribute_sites),
            len(found.document_sites),
            len(found.attribute_patterns),
        )

    patterns = nerdiag.disagreements(team).attribute_patterns.set_index("name")
    assert counts() == counts(annotator=NAMES[0]) == counts(pair=NAMES[:2]) == (1, 12, 12, 2)
    assert counts(annotator=NAMES[1]) == counts(pair=NAMES[1:]) == (0, 0, 0, 0)
    assert counts(attribute="topic") == counts(pattern=patterns.loc["topic", "id"]) == (0, 0, 12, 1)
    assert counts(document="okrult-3") == (0, 1, 1, 2)
    assert counts(kind="missing") == (1, 0, 0, 0)
    with pytest.raises(nerdiag.InputError, match="Choose from: certainty"):
        counts(attribute="note")


def test_document_labels_need_no_spans(tmp_path):
    def line(topic):
        return [{"id": "d", "text": TEXT, "spans": [], "document_labels": {"topic": topic}}]

    write(tmp_path, {"kim": line("news"), "lee": line("sport")})
    said = " ".join(run("disagreements", tmp_path).stdout.split())
    assert "They differ on 1 document label." in said and "lee: topic: “sport”" in said
    assert "nothing to compare" not in said
