"""The agenda from a script: what it stores, what keeps it, and what it writes."""

import json
import re
from dataclasses import replace

import pytest

import nerdiag
from nerdiag.analyses.disagreements.answers.value_answer import ValueAnswer
from nerdiag.corpus.span import Annotation, Span
from nerdiag.project.agenda.answers import Reach
from nerdiag.project.agenda.entries import statement
from nerdiag.project.project import ProjectFile
from nerdiag.project.records import Option
from nerdiag.project.reload.colleague import compare_with, take_from
from nerdiag.project.reload.revisions import change_label
from nerdiag_resources import demo_folder
from tests.support import corpus_of, run

NAMES = {"A": "marguerite", "B": "bartholomew", "C": "wojciech"}


def copy_work(letter, folder, name):
    work = nerdiag.load(demo_folder() / "annotators" / f"{letter}.jsonl", rename={letter: name})
    nerdiag.save(work, folder / f"{name}.jsonl")


@pytest.fixture
def team(tmp_path):
    (folder := tmp_path / "team").mkdir()
    for letter, name in NAMES.items():
        copy_work(letter, folder, name)
    return folder


@pytest.fixture
def project(team, tmp_path):
    with nerdiag.Project.create(tmp_path / "work.nerdiag", team) as made:
        yield made


def asked(project):
    """The questions about "the", about titles, and about towns."""
    questions = project.agenda.questions()
    return [next(one for one in questions if words in one.text) for words in ("“the”", "Mayor", "LOC")]


def stored(path):
    agenda = nerdiag.Project.open(path).agenda
    return agenda.items(), agenda.dismissed()


def settled(path):
    with ProjectFile.open(path, read_only=True) as file:
        return len(file.adjudication.ledger.decisions), len(file.adjudication.ledger.rules)


def addendum(project):
    data = nerdiag.guideline(project).to_json()
    return [[one["description"] for one in data[key]] for key in ("rules", "open")]


def test_each_change_is_on_disk_and_is_one_step_to_undo_and_redo(project):
    agenda, (article, titles, towns) = project.agenda, asked(project)
    changes = [
        lambda: agenda.add(towns),
        lambda: agenda.add(article),
        lambda: agenda.move(article, 1),
        lambda: agenda.reword(towns, "Is a town's team a place?"),
        lambda: agenda.choose_examples(towns, agenda.cases(towns)[-2:]),
        lambda: agenda.merge(article, titles),
        lambda: agenda.dismiss(towns),
        lambda: agenda.restore(towns),
        lambda: agenda.answer(article, "left out", note="Only the name."),
        lambda: agenda.withdraw(article),
        lambda: agenda.answer_in_words(towns, "ORG when it plays."),
        lambda: agenda.remove(article),
    ]

    def now():
        return agenda.items(), agenda.dismissed(), settled(project.path)

    states = [now()]
    for change in changes:
        change()
        assert now() != states[-1]
        states.append(now())
    assert stored(project.path) == states[-1][:2]
    assert [one.text for one in states[4][0]] == [article.text, "Is a town's team a place?"]
    for state in states[-2::-1]:
        assert project.undo() and now() == state
    assert not project.undo()
    for state in states[1:]:
        assert project.redo() and now() == state


def test_a_change_that_changes_nothing_is_no_step(project):
    article = asked(project)[0]
    for _ in range(2):
        project.agenda.add(article)
    project.agenda.move(article, 5)
    project.agenda.reword(article, article.text)
    project.agenda.withdraw(article)
    assert len(nerdiag.log(project).to_json()["steps"]) == 1


def test_one_answer_settles_merged_questions_and_is_a_line_of_the_addendum(project):
    agenda, (article, titles, towns) = project.agenda, asked(project)
    agenda.merge(article, titles)
    agenda.reword(article, "Where does a name start?")
    places = article.places + titles.places
    assert agenda.items()[0].places == places and titles.id not in [one.id for one in agenda.questions()]
    assert addendum(project) == [[], ["Where does a name start?", towns.text]]
    assert str(agenda.preview(article, "left out")) == f"Settles all {places} places."
    assert settled(project.path) == (0, 0)
    agenda.answer(titles, "left out")
    assert settled(project.path) == (places, 2)
    gold = project.gold("omit")
    assert not [words for words in gold.span_texts if words.startswith(("the ", "Mayor "))]
    agenda.answer_in_words(towns, "ORG when it plays.")
    agenda.remove(towns)
    rules, still_open = addendum(project)
    assert len(rules) == 3 and rules[-1] == "ORG when it plays." and still_open == []


def test_a_dismissed_question_leaves_the_list_and_the_addendum_and_comes_back_as_it_was(project):
    agenda, towns = project.agenda, asked(project)[2]
    agenda.reword(towns, "Towns?")
    before = agenda.items()
    agenda.dismiss(towns)
    assert agenda.items() == [] and towns.id not in [one.id for one in agenda.questions()]
    assert len(addendum(project)[1]) == 2 and nerdiag.agenda(project).to_json()["agenda"] == []
    agenda.restore(towns)
    assert agenda.items() == before and "Towns?" in addendum(project)[1]


def test_a_question_that_is_gone_after_a_reload_keeps_its_wording_examples_and_answer(
    project, team, tmp_path
):
    agenda, (article, titles, _) = project.agenda, asked(project)
    agenda.reword(article, "Is the article part of the name?")
    agenda.choose_examples(article, agenda.cases(article)[3:5])
    agenda.answer(article, "left out")
    agenda.add(titles)
    before = agenda.items()
    for name in ("marguerite", "wojciech"):
        copy_work("B", team, name)
    project.reload()
    assert stored(project.path)[0] == [replace(one, places=0) for one in before]
    agenda.write(tmp_path / "agenda.md")
    page = (tmp_path / "agenda.md").read_text(encoding="utf-8")
    example = before[0].examples[0]
    assert (
        example.context[example.start - example.context_start : example.end - example.context_start] in page
    )
    assert "No longer found" in page and "Is the article part of the name?" in page
    agenda.write(tmp_path / "bare.md", no_text=True)
    assert not re.search("Mayor|article part", (tmp_path / "bare.md").read_text(encoding="utf-8"), re.I)
    assert agenda.answer(titles, "left out") == Reach(0, 0, 0, 0)
    assert settled(project.path)[1] == 2


def test_renaming_a_label_keeps_a_question_answered_or_dismissed(project):
    agenda, (_, titles, towns) = project.agenda, asked(project)
    agenda.answer(towns, "ORG")
    agenda.dismiss(titles)
    for old, new in (("ORG", "BODY"), ("PER", "WHO")):
        with ProjectFile.open(project.path) as file:
            file.revise(change_label(file.adjudication, file.snapshot, old, new))
    (item,) = agenda.items()
    assert (item.answer, item.places, len(agenda.questions())) == ("BODY", towns.places, 2)
    assert {s.label for one in item.examples for said in one.readings for s in said.spans} == {"LOC", "BODY"}
    assert "WHO" in agenda.dismissed()[0].text


def test_a_copy_keeps_the_agenda_and_a_colleagues_is_joined_to_ours(project, tmp_path):
    article, titles, towns = asked(project)
    project.agenda.add(towns)
    with ProjectFile.open(project.path) as file:
        file.save_as(tmp_path / "theirs.nerdiag")
    assert stored(tmp_path / "theirs.nerdiag") == stored(project.path)
    theirs = nerdiag.Project.open(tmp_path / "theirs.nerdiag").agenda
    theirs.dismiss(titles)
    theirs.reword(article, "Theirs?")
    theirs.answer(article, "left out")
    theirs.reword(towns, "Their towns?")
    theirs.answer_in_words(towns, "It depends.")
    project.agenda.reword(towns, "Our towns?")
    with ProjectFile.open(project.path) as ours, ProjectFile.open(tmp_path / "theirs.nerdiag") as copy:
        found = compare_with(ours.adjudication, copy.adjudication)
        ours.commit(take_from(ours.adjudication, found))
        assert found.agenda_differs == 1 and not compare_with(ours.adjudication, copy.adjudication).agenda
    items, dismissed = stored(project.path)
    assert [(one.text, one.answer) for one in items] == [
        ("Our towns?", "It depends."),
        ("Theirs?", "left out"),
    ]
    assert [one.id for one in dismissed] == [titles.id]


def test_the_page_names_nobody_and_needs_no_other_file(project, team, tmp_path):
    article, _, towns = asked(project)
    project.agenda.reword(towns, "Is Wojciech right about <b>towns</b>?")
    project.agenda.answer(article, "left out", note="As bartholomew does.")
    project.agenda.write(tmp_path / "script.html")
    assert run("agenda", project.path, "-o", tmp_path / "command.html").exit_code == 0
    for name in ("script", "command"):
        page = (tmp_path / f"{name}.html").read_text(encoding="utf-8")
        assert not re.search(
            "|".join([*NAMES.values(), re.escape(article.id), "src=", 'href="http']), page, re.I
        )
        assert "1. Is [an annotator] right about &lt;b&gt;towns" in page and "As [an annotator] does." in page
    printed = json.loads(run("agenda", project.path, "--json").stdout)
    assert [one["sites"] for one in printed["agenda"]] == [towns.places, article.places]


def test_the_page_never_replaces_an_annotators_file(tmp_path):
    rows = "document,annotator,text,start,end,label\nd,kim,Ada left,0,3,PER\nd,lee,Ada left,0,3,LOC\n"
    (source := tmp_path / "spans.csv").write_text(rows)
    project = nerdiag.Project.create(tmp_path / "p.nerdiag", source)
    done = run("agenda", project.path, "-o", source)
    assert done.exit_code == 2 and "input" in done.stderr and source.read_text() == rows


def test_a_question_about_an_attribute_is_answered_like_any_other(tmp_path):
    def work(certainty):
        return [Annotation([Span.at(3, 8, "SIGN", attributes={"certainty": certainty})])] * 12

    texts = [f"No fever on day {number}" for number in range(12)]
    corpus = corpus_of(texts, kim=work("possible"), lee=work("negated"), bo=work("negated"))
    project = nerdiag.Project.create(tmp_path / "p.nerdiag", corpus)
    (question,) = project.agenda.questions()
    assert [step.code for step in nerdiag.agree(project, bootstrap=0).next_steps] == ["weak-attribute"]
    project.decide_attribute(project.attribute_sites()[0], "possible")
    reach = project.agenda.answer(question, "“negated”")
    assert str(reach) == "Settles 11 of the 12 places. 1 is decided already."
    assert nerdiag.agree(project, bootstrap=0).next_steps == ()
    assert project.attribute_sites() == [] and stored(project.path)[0][0].answer == "“negated”"
    project.agenda.write(tmp_path / "agenda.md")
    assert "“fever” certainty: “possible”" in (tmp_path / "agenda.md").read_text(encoding="utf-8")


def test_an_example_shows_the_two_sides_and_not_a_third_annotators_slip(tmp_path):
    names = ["Ash", "Elm", "Oak", "Fir", "Yew", "Bay", "Fig", "Box", "Gum", "Ivy"]
    texts = [f"We met the {name} Trust today" for name in names]
    layers = {"kim": [[(7, 20, "ORG")]] * 10, "lee": [[(11, 20, "ORG")]] * 10}
    corpus = corpus_of(texts, **layers, bo=[[(11, 26, "ORG")], *layers["lee"][1:]])
    (question,) = nerdiag.Project.create(tmp_path / "p.nerdiag", corpus).agenda.questions()
    shown = {tuple(one.spans[0].fragments for one in example.readings) for example in question.examples}
    assert shown == {(((11, 20),), ((7, 20),))}


def test_what_an_answer_leaves_or_adds_is_explained():
    assert str(Reach(10, 6, 3, 2)) == (
        "Settles 6 of the 10 places, and 2 outside this question. 3 are decided already. "
        "1 differs in a way that it does not cover."
    )


def test_mistakes_get_a_message_and_change_nothing(project):
    agenda, (article, titles, _) = project.agenda, asked(project)
    agenda.answer(article, "included")
    for mistake, words in [
        (lambda: agenda.add("nonsense"), "no question"),
        (lambda: agenda.answer(titles, "maybe"), "'left out'"),
        (lambda: agenda.answer(article, "left out"), "Withdraw"),
        (lambda: agenda.dismiss(article), "Withdraw"),
        (lambda: agenda.merge(titles, article), "neither answered"),
        (lambda: agenda.merge(titles, titles), "different"),
        (lambda: agenda.answer_in_words(titles, " "), "Write the answer"),
        (lambda: agenda.choose_examples(titles, [1]), "cases"),
        (lambda: agenda.move(titles, 0), "position"),
        (lambda: agenda.reword(titles, None), "string"),
    ]:
        with pytest.raises(nerdiag.InputError, match=words):
            mistake()
    assert len(nerdiag.log(project).to_json()["steps"]) == 1


def test_the_next_steps_follow_the_agenda(project, tmp_path):
    agenda, (article, titles, towns) = project.agenda, asked(project)

    def now():
        result = nerdiag.agree(project, bootstrap=0)
        led_to = {one.sites.get("pattern") for one in (*result.next_steps, *result.findings)} - {None}
        return result, led_to

    assert {article.id, titles.id} <= now()[1]
    agenda.merge(article, titles)
    agenda.reword(article, "Is Wojciech's edge right?")
    result, led_to = now()
    step = result.next_steps[0]
    assert titles.id not in led_to and step.title.endswith("Is [an annotator]'s edge right?")
    assert f"in {article.places + titles.places} places" in step.message
    result.write(tmp_path / "bare.json", no_text=True)
    assert "edge right" not in (tmp_path / "bare.json").read_text(encoding="utf-8")
    agenda.answer(article, "left out")
    assert now()[1] == {towns.id}
    agenda.dismiss(towns)
    result, led_to = now()
    assert not led_to and not [step for step in result.next_steps if "ORG" in step.title]
    agenda.withdraw(article)
    assert now()[1] == {article.id}


@pytest.mark.parametrize(
    ("title", "pairs", "said"),
    [
        ("set", [((), ("a",)), ((), ("b",))], "only some annotators set tags, use the value that they gave"),
        (
            "the lower",
            [(("1",), ("2",)), (("2",), ("3",))],
            "annotators rate tags differently, use the lower value",
        ),
        (
            "left out",
            [(("a",), ("a", "b"))],
            "annotators differ only on whether “b” belongs in tags, leave it out",
        ),
    ],
)
def test_a_side_with_many_rules_about_values_is_one_plain_sentence(title, pairs, said):
    rules = tuple(ValueAnswer("span", "tags", None, pair, "SIGN") for pair in pairs)
    assert statement(Option(title, rules)) == f"For SIGN spans, where {said}."
