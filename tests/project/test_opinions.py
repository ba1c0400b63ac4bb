import json
import shutil
import textwrap

import pytest

import nerdiag
from nerdiag import InputError, Link, OutputError, Span
from nerdiag.corpus.span import Annotation, Region
from nerdiag.project import actions
from nerdiag.project.choices import SiteChoices
from nerdiag.project.link_choices import link_options
from nerdiag.project.opinions.answers_file import checksum
from nerdiag.project.reload.colleague import compare_with, take_from
from nerdiag.project.reload.revisions import change_label
from nerdiag.project.values.choices import value_options
from tests.project.answering import answer, page_data, span
from tests.project.support import spans
from tests.support import corpus_of, run

TEXT = "Ada left the Oslo Bank for Ulm in May, and nobody at the office has heard from her since."
ANNA, BORIS = [(9, 22, "ORG"), (27, 30, "LOC")], [(13, 22, "ORG"), (27, 30, "ORG")]


def two_sites(text=TEXT, shift=0, anna=ANNA, boris=BORIS):
    anna, boris = ([(a + shift, b + shift, label) for a, b, label in own] for own in (anna, boris))
    return corpus_of(text, Annabel=anna, Borislav=boris)


def flagged(path, corpus):
    project = nerdiag.Project.create(path, corpus)
    state = project._file.adjudication
    for place in [*map(state.inputs.site_place, range(len(state.status)))]:
        project._file.commit(actions.set_remark(state, place, flagged=True, note="Ask Annabel"))
    return project


@pytest.fixture
def project(tmp_path):
    return flagged(tmp_path / "work.nerdiag", two_sites())


@pytest.fixture
def page(project, tmp_path):
    project.ask(tmp_path / "questions.html")
    return tmp_path / "questions.html"


def said(project):
    """As another program would find it in the file."""
    rows = nerdiag.log(project).to_json()["opinions"]
    return [f"{row['author']}: {row['answer']}{' *' * row['changed']}" for row in rows]


def relabel(project, old, new):
    file = project._file
    file.revise(change_label(file.adjudication, file.snapshot, old, new))


def test_the_page_holds_passages_and_neither_names_nor_notes(tmp_path):
    filler = "and so on " * 100
    project = flagged(tmp_path / "w.nerdiag", two_sites(f"SECRET {filler}{TEXT} {filler}SECRET", 1007))
    told = project.ask(path := tmp_path / "q.html")
    assert "2 sites, and holds text" in told[1]
    assert told[2] == "Left out: 2 notes of yours."
    assert [
        word for word in ("SECRET", "Annabel", "Borislav", '"d1"') if word in path.read_text("utf-8")
    ] == []
    (passage,) = page_data(path)["questions"][0]["passages"]
    assert TEXT in passage["text"]
    assert set(passage["text"].replace(TEXT, "").split()) == {"and", "so", "on"}
    project.ask(path, notes=True)
    assert page_data(path)["questions"][0]["note"] == "Ask Annabel"


def test_text_between_far_arguments_is_left_out_and_boxes_are_counted(tmp_path):
    def work(relation, box):
        ada, ulm = Span.at(0, 3, "PER", regions=(Region(box),)), Span.at(1011, 1014, "LOC")
        return Annotation([ada, ulm], [Link.relation(relation, ada, ulm)])

    text = f"Ada {'and so on ' * 50}SECRET {'and so on ' * 50}Ulm"
    corpus = corpus_of(text, A=work("visits", (0, 0, 9, 9)), B=work("left", (50, 50, 90, 90)))
    project = nerdiag.Project.create(tmp_path / "w.nerdiag", corpus)
    state = project._file.adjudication
    for place in state.inputs.link_sites:
        project._file.commit(actions.set_remark(state, place, flagged=True))
    told = project.ask(page := tmp_path / "q.html")
    assert told[2] == "Left out: 1 flagged place about boxes, since the page holds no images."
    first, last = (passage["text"] for passage in page_data(page)["questions"][0]["passages"])
    assert (first[:3], last[-3:], "SECRET" in first + last) == ("Ada", "Ulm", False)


def test_what_cannot_be_asked_is_refused(project, tmp_path):
    with pytest.raises(InputError, match=r"must end in \.html"):
        project.ask(project.path)
    (tmp_path / "link.html").hardlink_to(project.path)
    with pytest.raises(OutputError, match="one of the inputs"):
        project.ask(tmp_path / "link.html")
    with pytest.raises(InputError, match="nothing to ask"):
        nerdiag.Project.create(tmp_path / "new.nerdiag", two_sites()).ask(tmp_path / "q.html")


def test_answers_are_one_step_that_leaves_gold_and_agreement_alone(project, page):
    def figures():
        return list(project.gold("vote").annotations()), nerdiag.agree(project, bootstrap=0).to_json()

    before = figures()
    told = project.take_answers(answer(page, "Kim", 1, None), answer(page, "Lee", span(13, 17, "LOC"), -1))
    assert told == ["2 answers from Kim: 2 new.", "2 answers from Lee: 2 new."]
    assert said(project) == ["Kim: “Oslo Bank” ORG", "Lee: “Oslo” LOC", "Kim: not sure", "Lee: no entity"]
    assert figures() == before
    project.undo()
    assert said(project) == []


def test_a_persons_latest_answer_holds_in_whatever_order_the_files_come(project, page):
    first, second = answer(page, "Kim", 0, 0), answer(page, " kim", 1, day=2)
    project.take_answers(first)
    steps = len(project._file.history())
    assert project.take_answers(first) == ["2 answers from Kim: 2 already here."]
    assert len(project._file.history()) == steps
    assert project.take_answers(second) == ["1 answer from kim: 1 updated."]
    assert "1 older than what is here" in project.take_answers(first)[0]
    assert said(project) == ["kim: “Oslo Bank” ORG", "Kim: “Ulm” LOC"]


def resealed(text, change):
    content = json.loads(text)
    del content["checksum"]
    change(content)
    return json.dumps({**content, "checksum": checksum(content)})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text.replace("ORG", "LOC"), "edited or damaged"),
        (lambda text: text[:-30], "edited or damaged"),
        (lambda text: resealed(text, lambda c: c["answers"][0].update(answer=span(5, 900, "X"))), "damaged"),
        (lambda text: resealed(text, lambda c: c["answers"][0]["place"].update(document=7)), "damaged"),
        (lambda text: resealed(text, lambda c: c["answers"].append(None)), "damaged"),
        (lambda text: resealed(text, lambda c: c.update(nerdiag_answers=2)), "newer nerdiag"),
        (lambda text: resealed(text, lambda c: c.update(edition="0")), "another project"),
        (lambda text: "", "no answers here"),
        (lambda text: "<!doctype html><html>", "web page"),
    ],
)
def test_one_bad_file_stops_all(project, page, spoil, message):
    bad = answer(page, "Lee", 0)
    bad.write_text(spoil(bad.read_text()))
    with pytest.raises(InputError, match=message) as raised:
        project.take_answers(answer(page, "Kim", 0), bad)
    assert (raised.value.file, said(project)) == (str(bad), [])


def test_the_same_offsets_in_another_text_are_another_project(page, tmp_path):
    other = flagged(tmp_path / "other.nerdiag", two_sites(TEXT.replace("Ulm", "Rom")))
    with pytest.raises(InputError, match="another project"):
        other.take_answers(answer(page, "Kim", 0))


def test_answers_survive_being_pasted_into_a_mail(project, page):
    path = answer(page, "Kim", 0, comment="It is a name")
    copied = json.dumps(json.loads(path.read_text()), separators=(",", ":")).replace(" ", "\\u0020")
    path.write_text(f"Hello,\r\n{textwrap.fill(copied, 60)}\r\nBest, Kim", encoding="utf-16")
    project.take_answers(path)
    assert nerdiag.log(project).to_json()["opinions"][0]["comment"] == "It is a name"


def shortened():
    return two_sites(TEXT.replace(" for Ulm", ""), 0, ANNA[:1], BORIS[:1])


CHANGES = {
    "text moves": (lambda p: p.reload(two_sites(f"😀 {TEXT}", 2)), ["“Oslo” LOC", "“Ulm” ORG"]),
    "label renamed": (lambda p: relabel(p, "LOC", "PLACE"), ["“Oslo” PLACE", "“Ulm” ORG"]),
    "label dropped": (lambda p: relabel(p, "LOC", None), ["no entity *", "“Ulm” ORG"]),
    "span redrawn": (
        lambda p: p.reload(two_sites(boris=[(18, 22, "ORG"), BORIS[1]])),
        ["“Oslo” LOC *", "“Ulm” ORG"],
    ),
    "sites join": (
        lambda p: p.reload(two_sites(boris=[(13, 30, "ORG")])),
        ["“Oslo” LOC, “Ulm” ORG *"],
    ),
    "words deleted": (lambda p: p.reload(shortened()), ["“Oslo” LOC"]),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("taken_first", [True, False])
def test_opinions_follow_a_change_made_before_or_after_they_came(project, page, change, taken_first):
    make, expected = CHANGES[change]
    file = answer(page, "Kim", span(13, 17, "LOC"), 1, comment="Trust me")
    told = project.take_answers(file) if taken_first else []
    told += make(project) or []
    told += project.take_answers(file)
    assert said(project) == [f"Kim: {one}" for one in expected]
    lost = "“Ulm” in d1 is gone. Second opinion from Kim: “Ulm” ORG. “Trust me”"
    assert sum(lost in sentence for sentence in told) == (change == "words deleted") * (1 + taken_first)


def test_a_page_outlasts_an_undone_change_and_saving_elsewhere(project, tmp_path):
    relabel(project, "LOC", "PLACE")
    project.ask(page := tmp_path / "q.html")
    project.undo()
    project._file.save_as(tmp_path / "elsewhere" / "moved.nerdiag")
    project.take_answers(answer(page, "Kim", span(13, 17, "PLACE")))
    assert said(project) == ["Kim: “Oslo” LOC"]


def test_a_colleagues_merge_brings_their_opinions_under_our_labels(project, page, tmp_path):
    theirs = nerdiag.Project.open(shutil.copy(project.path, tmp_path / "theirs.nerdiag"))
    theirs.take_answers(answer(page, "Kim", span(13, 17, "LOC"), day=2), answer(page, "Lee", 0))
    project.take_answers(answer(page, "Kim", 0), answer(page, "Lee", 1, day=3))
    relabel(project, "LOC", "PLACE")
    ours = project._file.adjudication
    project._file.commit(take_from(ours, compare_with(ours, theirs._file.adjudication)))
    assert said(project) == ["Kim: “Oslo” PLACE", "Lee: “Oslo Bank” ORG"]


def test_a_new_answer_gets_the_next_key_and_keeps_it_once_chosen(project, page):
    def keys():
        choices = SiteChoices(state, place)
        return [(choices.key_of(n), one.spans, one.advisers) for n, one in enumerate(choices.options)]

    state = project._file.adjudication
    place = state.inputs.site_place(0)
    before = keys()
    project.take_answers(answer(page, "Kim", span(13, 17, "LOC")), answer(page, "Lee", span(18, 22, "ORG")))
    new = [("3", spans((13, 17, "LOC")), ["Kim"]), ("4", spans((18, 22, "ORG")), ["Lee"])]
    assert keys() == [*before[:2], *new, before[2]]
    project._file.commit(actions.decide(state, place, new[1][1]))
    assert keys() == [*before[:2], *new, before[2]]


def linked(shift=0):
    def work(relation, certainty):
        ada = Span.at(shift, shift + 3, "PER", attributes={"certainty": certainty})
        ulm = Span.at(shift + 27, shift + 30, "LOC")
        return Annotation([ada, ulm], [Link.relation(relation, ada, ulm)])

    return corpus_of("x " * (shift // 2) + TEXT, A=work("visits", "high"), B=work("lives_in", "low"))


def test_links_and_values_are_asked_too_and_follow_a_reload(tmp_path):
    project = nerdiag.Project.create(tmp_path / "w.nerdiag", linked())
    for site in (*project.link_sites(), *project.attribute_sites()):
        project.flag(site)
    told = project.ask(page := tmp_path / "q.html")
    assert "1 link and 1 attribute" in told[1]
    project.take_answers(answer(page, "Kim", {"typed": " middling"}, 1))
    project.reload(linked(4))
    project.take_answers(answer(page, "Lee", 0, -1))
    (link,), (value,), state = project.link_sites(), project.attribute_sites(), project._file.adjudication
    assert [one.links for one in project.opinions(link)] == [link.links["A"], ()]
    assert [(one.value, one.changed) for one in project.opinions(value)] == [
        (("middling",), False),
        (("high",), False),
    ]
    assert [(one.key, one.advisers) for one in link_options(state, link._place) if one.advisers] == [
        ("2", ("Kim",)),
        ("0", ("Lee",)),
    ]
    assert [(one.key, one.value, one.advisers) for one in value_options(state, value._place)] == [
        ("1", "high", ("Lee",)),
        ("2", "low", ()),
        ("3", "middling", ("Kim",)),
        ("0", None, ()),
    ]


def test_a_script_flags_one_site_after_another(tmp_path):
    project = nerdiag.Project.create(tmp_path / "w.nerdiag", two_sites())
    project.flag(first := project.next_site(), "Is it a place?")
    assert project.next_site().start != first.start
    project.ask(page := tmp_path / "q.html", notes=True)
    assert [question["note"] for question in page_data(page)["questions"]] == ["Is it a place?"]
    project.take_answers(answer(page, "Kim", 0))
    project.decide(first, project.opinions(first)[0].spans)
    assert "1 of 2 sites decided" in repr(project)
    project.reload(two_sites(f"A {TEXT}", 2))
    with pytest.raises(InputError, match="has changed"):
        project.flag(first)


def test_the_command_line_and_a_private_log(project, tmp_path):
    asked = run("ask", project.path, "-o", page := tmp_path / "q.html", "--message", "By Friday")
    assert "holds text" in asked.stdout
    assert "By Friday" in page.read_text("utf-8")
    file = answer(page, "Kimberly", 0, comment="Quorvan says so")
    assert run("answers", project.path, file).stdout == "1 answer from Kimberly: 1 new.\n"
    again = json.loads(run("answers", project.path, file, "--json").stdout)
    assert again["answers"] == {"new": 0, "updated": 0, "known": 1, "older": 0, "gone": 0}
    assert again["files"] == []
    written = json.loads(run("ask", project.path, "-o", page, "--json").stdout)
    assert (written["places"], written["files"]) == (len(page_data(page)["questions"]), [str(page)])
    assert run("answers", project.path).exit_code == 2
    missing = run("answers", project.path, tmp_path / "none.json")
    assert (missing.exit_code, "Cannot read" in missing.stderr) == (2, True)
    for flags, shown in [
        ((), ["Kimberly", "Quorvan", "Oslo"]),
        (("--anonymise",), ["Oslo"]),
        (("--no-text",), ["Kimberly"]),
    ]:
        output = run("log", project.path, "--json", "-o", report := tmp_path / "log.html", *flags).stdout
        for text in (output, report.read_text("utf-8")):
            assert [word for word in ("Kimberly", "Quorvan", "Oslo") if word in text] == shown
