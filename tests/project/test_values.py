"""Deciding attributes, linking ids and document labels."""

import csv
import json
from collections import Counter
from dataclasses import replace
from itertools import product

import pytest

import nerdiag
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.core.errors import InputError
from nerdiag.core.progress import silent
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.span import Annotation, Link, Span
from nerdiag.project import actions, rules
from nerdiag.project.link_actions import decide_links, edit_links
from nerdiag.project.outcomes.automatic_gold import merge_with_omissions
from nerdiag.project.outcomes.changes import list_changes
from nerdiag.project.outcomes.gold import derive_gold, export_status
from nerdiag.project.outcomes.rework import rework, tasks_by_annotator
from nerdiag.project.reload.colleague import compare_with, take_from
from nerdiag.project.reload.revisions import change_label
from nerdiag.project.state import AdjudicationState
from nerdiag.project.values.actions import decide_value
from nerdiag.project.values.choices import typed_value, value_options
from nerdiag.project.values.owners import Owners
from nerdiag.project.values.queue import places_around
from nerdiag.project.values.rules import preview_value_rule, preview_values
from tests.project.support import reloaded, revised
from tests.support import corpus_of, run

TEXT = "No chest pain, but Ada has a fever since Monday."
ADA = Span.at(19, 22, "PER")


def pain(sure, start=3, label="SIGN", shift=0):
    return Span.at(start + shift, 13 + shift, label, attributes=None if sure is None else {"sure": sure})


def fever(sure):
    return Span.at(29, 34, "SIGN", attributes={"sure": sure})


def team(*works, text=TEXT):
    return corpus_of(text, **dict(zip("ABC", works, strict=False)))


def started(*works):
    state = AdjudicationState.of(team(*works))
    return state, list(state.inputs.values.sites)


def traced(state, **options):
    return [
        (getattr(one.owner, "label", None), one.value, one.origin)
        for one in derive_gold(state, **options).values
    ]


def decide_span(state, *spans):
    state.apply(actions.decide(state, state.inputs.site_place(0), spans))


def has(sure, head=ADA, tail=None):
    tail = tail or pain(None)
    return Annotation([tail, head], [Link.relation("has", head, tail, attributes={"sure": sure})])


def test_a_value_follows_its_mention_however_that_is_drawn_or_decided():
    state, (place,) = started([pain("no")], [pain("yes", 9)], [pain("yes", 9, "DRUG")])
    assert state.inputs.values.sites[place] == {"A": "no", "B": "yes", "C": "yes"}
    state.apply(decide_value(state, place, "maybe"))
    assert traced(state, open_sites="consensus")[0][1:] == ("maybe", "decided")
    for span in (pain("no"), pain("yes", 9, "DRUG"), pain(None, 0, "NEW")):
        decide_span(state, span)
        assert traced(state) == [(span.label, "maybe", "decided")]
    decide_span(state)
    assert [notice.code for notice in derive_gold(state).notices] == ["values-left-out"]


def test_a_span_that_is_decided_away_or_given_a_label_without_the_attribute_needs_no_value():
    corpus = team([pain("no")], [pain("yes")], [pain(None, label="DRUG")])
    schema = replace(corpus.schema, attributes=(Attribute("sure", labels=("SIGN",)),))
    state = AdjudicationState.of(replace(corpus, declared_schema=schema))
    assert list(state.inputs.values.sites.values()) == [{"A": "no", "B": "yes"}]
    for spans, waiting in (([], 0), ([pain(None, label="DRUG")], 0), ([pain(None, 9)], 1)):
        decide_span(state, *spans)
        assert len(Owners(state).open_sites()) == waiting


def test_each_half_of_a_split_span_has_its_own_value():
    state, (place,) = started([pain("no")], [pain("yes", 9)])
    chest, rest = Span.at(3, 8, "SIGN"), pain(None, 9)
    decide_span(state, chest, rest)
    assert Owners(state).place_for("d1", rest, "sure") == place
    state.apply(decide_value(state, place, "no"))
    state.apply(decide_value(state, Owners(state).place_for("d1", chest, "sure"), "maybe"))
    decide_span(state, replace(chest, label="BODY"), rest)
    assert traced(state) == [("BODY", "maybe", "decided"), ("SIGN", "no", "decided")]


def test_a_join_names_the_decided_value_that_gives_way_until_it_is_decided_again():
    chest = Span.at(3, 8, "SIGN", attributes={"sure": "no"})
    state, _ = started([chest, pain("no", 9)], [chest, pain("no", 9)])
    for span, value in ((chest, "maybe"), (pain(None, 9), "yes")):
        state.apply(decide_value(state, Owners(state).place_for("d1", span, "sure"), value))
    state.apply(
        actions.decide(state, state.inputs.place_of("d1", chest), [pain(None)], replacing=[pain(None, 9)])
    )
    assert len(derive_gold(state).omissions.values) == 1
    state.apply(decide_value(state, Owners(state).place_for("d1", pain(None), "sure"), "maybe"))
    assert (traced(state), derive_gold(state).omissions.values) == ([("SIGN", "maybe", "decided")], [])


def test_open_sites_stop_the_export_only_once_their_attribute_is_begun():
    works = [
        Annotation([pain(a), fever(b)], document_labels={"topic": topic})
        for a, b, topic in (("no", "yes", "x"), ("yes", "yes", "y"), ("maybe", "no", "y"))
    ]
    state, (_, first, _) = started(*works)
    assert traced(state) == [(None, "y", "majority"), ("SIGN", None, "tie"), ("SIGN", "yes", "majority")]
    state.apply(decide_value(state, first, None))
    assert (export_status(state).open, export_status(state).to_the_vote) == (1, {"topic": 1})
    with pytest.raises(InputError, match="1 of them about sure"):
        derive_gold(state)
    assert traced(state, open_sites="omit")[1:] == [("SIGN", None, "decided"), ("SIGN", None, "open")]
    assert traced(state, open_sites="vote")[2] == ("SIGN", "yes", "majority")
    assert derive_gold(state, open_sites="vote").trace["origin"].tolist() == ["attributes-differ"] * 2
    assert not derive_gold(state, open_sites="skip-documents").corpus.documents


@pytest.mark.parametrize("said", list(product(["no", "yes", None], repeat=3)))
def test_the_export_votes_as_accepting_the_majority_does(said):
    def values(corpus):
        return [(span, span.attributes) for span in corpus.annotation(0, 0).spans]

    works = [[pain(sure, start)] for sure, start in zip(said, (3, 9, 9), strict=True)]
    winner, votes = Counter(said).most_common(1)[0]
    wanted = {"sure": winner} if winner and votes > 1 else None
    assert values(merge_with_omissions(team(*works), "vote", 0, silent)[0]) == [(pain(None, 9), wanted)]
    for start in (None, 0, 3, 9):
        state, places = started(*works)
        if start is not None:
            decide_span(state, pain(None, start))
        voted = values(derive_gold(state, open_sites="vote").corpus)
        if (preview := preview_values(state, places, None)).changes:
            state.apply(rules.apply_preview(state, preview))
        assert voted == values(derive_gold(state, open_sites="vote").corpus)
        assert voted[0][1] == wanted


def test_bookkeeping_is_no_dispute_and_free_text_is_all_kept():
    works = [[replace(ADA, attributes={"created_at": n, "comment": n})] for n in "ab"]
    state, places = started(*works)
    gold = derive_gold(state)
    assert (places, gold.notices, gold.trace["origin"][0]) == ([], (), "unanimous")
    assert gold.corpus.spans.span(0).attributes == {"comment": "a\nb"}


def test_a_links_value_follows_its_spans_and_its_label():
    state, (place,) = started(has("no"), has("yes", tail=pain(None, 9)), [pain(None), ADA])
    state.apply(decide_value(state, place, "maybe"))
    assert traced(state, open_sites="vote") == [("has", "maybe", "decided")]
    decide_span(state, pain(None, 0))
    (dispute,) = state.inputs.link_sites
    state.apply(decide_links(state, dispute, [replace(dispute.links[0], label="lacks")]))
    assert traced(state) == [("lacks", "maybe", "decided")]
    (link,) = Owners(state).of(place)
    assert Owners(state).place_for("d1", link, "sure") == place
    state.apply(decide_links(state, dispute, []))
    assert not Owners(state).stands(place)


def test_a_link_that_nobody_gave_takes_a_value_and_keeps_it_when_reversed():
    work = replace(has("no"), spans=[pain(None), ADA, fever("no")])
    state, _ = started(work, work)
    drawn, turned = Link.relation("gets", ADA, fever("no")), Link.relation("gets", fever("no"), ADA)
    state.apply(edit_links(state, "d1", add=[drawn]))
    (place,) = (at for at in places_around(state, "d1", [fever("no")]) if at.links)
    state.apply(decide_value(state, place, "maybe"))
    state.apply(edit_links(state, "d1", remove=[drawn], add=[turned]))
    assert ("gets", "maybe", "decided") in traced(state)


def test_options_and_typed_values_take_the_form_that_annotators_gave():
    labels = ({"stars": 4, "tags": ["a", "b"]}, {"stars": 2, "tags": ["c"]}, {"stars": 4})
    state, (stars, tags) = started(*(Annotation(document_labels=own) for own in labels))
    assert [(o.key, o.value, o.names) for o in value_options(state, stars)] == [
        ("1", 2, ["B"]),
        ("2", 4, ["A", "C"]),
        ("0", None, []),
    ]
    assert [(o.value, o.remark) for o in value_options(state, tags)][2:5] == [
        (None, ""),
        (["a"], "in 1 of 3"),
        (["b"], "in 1 of 3"),
    ]
    typed = [
        typed_value(state, *each) for each in ((stars, "0"), (stars, " "), (tags, "c, new"), (tags, "a"))
    ]
    assert typed == [0, None, ["c", "new"], ["a"]]


def test_a_bulk_step_takes_the_majority_or_one_annotator_and_passes_deferred_sites_over():
    state, places = started(
        [pain("no"), fever("no")], [pain("yes"), fever(None)], [pain("maybe"), fever(None)]
    )
    assert [(c.place, c.value) for c in preview_values(state, places, None).changes] == [(places[1], None)]
    state.apply(actions.set_remark(state, places[1], deferred=True))
    state.apply(rules.apply_preview(state, preview_values(state, places, "B")))
    assert traced(state, open_sites="omit") == [("SIGN", "yes", "rule"), ("SIGN", None, "open")]


def test_a_rule_keeps_its_exceptions_through_a_rename_and_a_reload_and_is_withdrawn():
    state, places = started([pain("no"), fever("no")], [pain("yes"), fever("yes")])
    preview = preview_value_rule(state, ValueAnswer("span", "sure", "no", label="SIGN"))
    state.apply(rules.apply_preview(state, preview, exceptions=places[1:]))
    imported = state.corpus
    state = revised(state, change_label(state, imported, "SIGN", "FINDING"))
    assert traced(state, open_sites="omit") == [("FINDING", "no", "rule"), ("FINDING", None, "open")]
    monday = [Span.at(41, 47, "SIGN", attributes={"sure": sure}) for sure in "xy"]
    state = reloaded(state, team([pain("no"), fever("x"), monday[0]], [pain("x"), fever("yes"), monday[1]]))
    assert [origin for _, _, origin in traced(state, open_sites="omit")] == ["rule", "open", "rule"]
    state.apply(rules.withdraw_rule(state, *state.ledger.rules))
    assert not state.ledger.decisions


def test_a_reload_follows_moved_text_and_redrawn_spans_and_marks_other_values():
    def works(shift, second, start=3):
        ada = Span.at(19 + shift, 22 + shift, "PER")
        return [
            replace(has(sure, ada, pain(sure, start, shift=shift)), document_labels={"topic": sure})
            for sure in ("no", second)
        ]

    state, places = started(*works(0, "yes"))
    for place in places:
        state.apply(decide_value(state, place, "maybe"))
    for second, start, changed in (("yes", 3, False), ("yes", 9, False), ("x", 9, True), ("yes", 3, False)):
        state = reloaded(state, team(*works(4, second, start), text=f"So: {TEXT}"))
        assert traced(state) == [(label, "maybe", "decided") for label in (None, "SIGN", "has")]
        assert [made.changed for made in state.ledger.decisions.values()] == [changed] * 3
        assert set(state.ledger.decisions) == set(state.inputs.values.sites)


def test_a_colleagues_values_are_new_the_same_or_in_conflict():
    works = [Annotation([pain(sure), fever(sure)], document_labels={"topic": sure}) for sure in ("no", "yes")]
    (ours, places), (theirs, _) = started(*works), started(*works)
    for state, values in ((ours, ["no", "no"]), (theirs, ["yes", "no", "maybe"])):
        for place, value in zip(places, values, strict=False):
            state.apply(decide_value(state, place, value))
    found = compare_with(ours, theirs)
    assert (list(found.new), found.same, [c.place for c in found.conflicts]) == (places[2:], 1, places[:1])
    ours.apply(take_from(ours, found))
    assert ([value for _, value, _ in traced(ours)], ours.remark(places[0]).flagged) == (
        ["no", "no", "maybe"],
        True,
    )
    stranger = AdjudicationState.of(team(*works, text="x" * len(TEXT)))
    assert compare_with(stranger, theirs).unplaced == 3


def test_rework_and_the_changes_have_the_settled_values():
    works = [Annotation([pain(sure)], document_labels={"topic": sure, "kept": "x"}) for sure in ("no", "yes")]
    state, (topic, _) = started(*works)
    state.apply(decide_value(state, topic, None))
    state.apply(rules.apply_preview(state, preview_value_rule(state, ValueAnswer("span", "sure", "no"))))
    ((name, tasks),) = tasks_by_annotator(state).items()
    work = rework(state, name, tasks).corpus.annotation(0, 0)
    assert (name, work.spans[0].attributes["sure"], work.document_labels) == ("B", "no", {"kept": "x"})
    assert list_changes(state)[["before", "after"]].to_numpy().tolist() == [
        ["topic: no | topic: yes", "topic: unset for the document"],
        ["sure: no | sure: yes", "sure: no for chest pain"],
    ]


@pytest.fixture
def project(tmp_path):
    works = [Annotation([pain(sure), ADA], document_labels={"topic": sure}) for sure in ("Zanzibar", "yes")]
    with nerdiag.Project.create(tmp_path / "work.nerdiag", team(*works)) as project:
        yield project


def test_a_script_decides_values_and_the_export_says_where_they_came_from(project, tmp_path):
    topic, sure = project.attribute_sites()
    assert (project.next_site(), topic.owner, sure.owner, sure.values["B"]) == (None, None, pain(None), "yes")
    project.decide_attribute(topic, 0)
    project.decide_attribute("d1", "maybe", name="sure", owner=ADA)
    assert project.attribute_sites() == [sure]
    assert (
        run("merge", project.path, "-o", tmp_path / "g.jsonl", "--trace", tmp_path / "t.csv").exit_code == 0
    )
    record = json.loads((tmp_path / "g.jsonl").read_text().splitlines()[-1])
    assert record["document_labels"] == {"topic": 0}
    assert [span["attributes"]["origin"] for span in record["spans"]] == ["attributes-differ", "decided"]
    assert [one["origin"] for one in record["annotation_meta"]["value_origins"]] == [
        "decided",
        "tie",
        "decided",
    ]
    with (tmp_path / "t-values.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["text"], row["value"], row["origin"]) for row in csv.DictReader(file)]
    assert rows == [("", "0", "decided"), ("chest pain", "", "tie"), ("Ada", "maybe", "decided")]


@pytest.mark.parametrize(
    ("site", "value", "more", "said"),
    [
        ("d9", "x", {"name": "topic"}, "neither"),
        ("d1", "x", {"name": "sure"}, "It has: topic"),
        ("d1", "x", {"name": "sure", "owner": Span.at(0, 2, "PER")}, "no such span"),
        ("d1", float("nan"), {"name": "topic"}, "none of them"),
    ],
)
def test_a_script_is_told_what_cannot_be_decided(project, site, value, more, said):
    with pytest.raises(InputError, match=said):
        project.decide_attribute(site, value, **more)


def test_a_site_from_before_a_reload_is_refused(project):
    _, sure = project.attribute_sites()
    project.reload(team([pain("no"), ADA], [pain("yes"), ADA]))
    with pytest.raises(InputError, match="has changed"):
        project.decide_attribute(sure, "yes")


@pytest.mark.parametrize("job", ["log", "guideline"])
def test_a_private_report_hides_the_values(project, tmp_path, job):
    state = project._file.adjudication
    topic, _ = state.inputs.values.sites
    project._file.commit(actions.set_remark(state, topic, flagged=True))
    project._file.commit(decide_value(state, topic, "Zanzibar"))
    project._file.commit(
        rules.apply_preview(state, preview_value_rule(state, ValueAnswer("span", "sure", "Zanzibar")))
    )
    for flags in ([], ["--no-text"], ["--anonymise"]):
        assert run(job, project.path, "-o", tmp_path / "out.html", *flags).exit_code == 0
        assert ("Zanzibar" in (tmp_path / "out.html").read_text()) == (not flags)


def test_a_merge_of_files_votes_on_document_labels():
    works = [
        Annotation(document_labels={"topic": topic, "mood": name})
        for topic, name in zip("xyy", "abc", strict=True)
    ]
    merged = nerdiag.merge(team(*works), method="vote")
    assert merged.document_labels[0, 0] == {"topic": "y"}
    assert merged.annotation(0, 0).meta["value_origins"] == [
        {"name": "mood", "origin": "tie"},
        {"name": "topic", "origin": "majority"},
    ]
