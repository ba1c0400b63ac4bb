import shutil
from dataclasses import replace

import pandas as pd
import pytest

import nerdiag
from nerdiag import Project
from nerdiag.corpus.span import Argument, Link, Span
from nerdiag.loading.output import save
from nerdiag.project.actions import decide
from nerdiag.project.link_actions import decide_links
from nerdiag.project.project import ProjectFile
from nerdiag_ui.project.controller import controller_of
from nerdiag_ui.widgets.table import TableWidget
from nerdiag_ui.widgets.text_view.view import TextView
from tests.support import corpus_of, spans_of
from tests.ui.adjudicate.adjudicator import listed, marked


def open_files(judge, folder, **layers):
    folder.mkdir(exist_ok=True)
    for name, text in layers.items():
        save(marked(**{name: text}), folder / f"{name}.jsonl")
    judge.choose(judge.path)
    judge.open(folder)
    return judge.visit("Adjudicate")


def test_new_close_and_open(judge):
    judge.start()
    judge.press("Ctrl+N", "2", "J", "Ctrl+W")
    judge.choose(judge.path)
    judge.run("open project")
    assert (judge.in_view, judge.page.conclusion.text()) == ("May", "1 of 3 settled")


def test_reload_shows_its_effect_then_what_changed_at_a_site(judge, tmp_path):
    page = open_files(judge, tmp_path / "in", Ann="[Ulm LOC] and [Bonn LOC]", Bob="[Ulm ORG] and [Bonn ORG]")
    judge.press("1", "1")
    save(marked(Bob="[Ulm ORG] and [Bonn PER]"), tmp_path / "in" / "Bob.jsonl")
    judge.press("Ctrl+R")
    assert "1 decision standing, but marked for another look" in judge.words()
    assert "PER" not in judge.window.session.corpus.labels
    judge.press("Return")
    assert page.conclusion.text() == "1 of 2 settled, 1 to look at again"
    assert "Bob had “Bonn” ORG, now “Bonn” PER" in judge.words()
    judge.press("Return")
    assert (page.conclusion.text(), judge.gold()) == ("All 2 settled", ["Ulm LOC", "Bonn LOC"])


def test_files_are_added_and_a_missing_one_is_reported(judge, tmp_path):
    open_files(judge, tmp_path / "in", Ann="[Ulm LOC] and Bonn", Bob="[Ulm ORG] and Bonn")
    judge.press("1")
    save(marked(Cy="[Ulm LOC] and [Bonn LOC]"), tmp_path / "Cy.jsonl")
    judge.choose(tmp_path / "Cy.jsonl")
    judge.run("add files")
    assert "New: Cy." in judge.words()
    judge.press("Return")
    assert judge.window.session.corpus.names() == ["Ann", "Bob", "Cy"] and len(judge.queue) == 2
    (tmp_path / "Cy.jsonl").unlink()
    judge.press("Ctrl+R", "Return")
    assert "Cy.jsonl" in judge.dialog.problem.message.text() and not judge.dialog.action.isEnabled()


def test_a_merge_of_labels_is_shown_first_reaches_every_page_and_is_undone(judge):
    judge.start()
    judge.press("2")
    assert len(judge.visit("Disagreements").result.sites) == 3
    dialog = judge.run("labels")
    judge.pick(dialog.old, "ORG")
    judge.pick(dialog.change, "Merge into LOC")
    assert "Sites go from 3 to 2." in judge.words()
    judge.press("Return")
    assert len(judge.window.page.result.sites) == 2
    assert judge.gold() == ["Ada Berg PER", "the Oslo Bank LOC", "Ulm LOC"]
    judge.visit("Adjudicate")
    judge.press("Ctrl+Z")
    assert (len(judge.queue), judge.gold()) == (3, ["Ada Berg PER", "the Oslo Bank ORG"])


def test_a_label_is_renamed_or_dropped_even_under_a_filter_on_it(judge):
    judge.start(label="DATE")
    dialog = judge.run("labels")
    judge.click(dialog.name)
    judge.type("TIME")
    judge.press("Return")
    assert "TIME" in judge.window.session.corpus.labels and len(judge.queue) == 3
    dialog = judge.run("labels")
    judge.pick(dialog.old, "PER")
    judge.pick(dialog.change, "Drop")
    judge.press("Return")
    assert judge.gold() == []


def test_a_layer_changes_its_role(judge):
    judge.start()
    dialog = judge.run("roles")
    assert not dialog.action.isEnabled()
    judge.pick(dialog.role, "excluded")
    assert "Sites go from 3 to 1." in judge.words()
    judge.press("Return")
    assert (judge.window.session.corpus.names("excluded"), judge.in_view) == (["Ann"], "Ulm")


def test_a_colleagues_copy_is_merged_with_a_choice_at_each_conflict(judge, tmp_path):
    page = judge.start()
    judge.press("Ctrl+N")
    with ProjectFile.open(shutil.copy(judge.path, tmp_path / "theirs.nerdiag")) as theirs:
        for site in range(3):
            place = theirs.adjudication.inputs.site_place(site)
            theirs.commit(
                decide(theirs.adjudication, place, theirs.adjudication.inputs.versions(place)["Ann"])
            )
    judge.press("1", "2")
    judge.choose(tmp_path / "theirs.nerdiag")
    conflicts = listed(judge.run("merge").conflicts)
    assert conflicts[1].endswith("yours Ulm ORG theirs Ulm LOC") and len(conflicts) == 2
    judge.press("Down", "Space", "Return")
    assert judge.gold() == ["Ada Berg PER", "Oslo Bank ORG", "Ulm LOC", "May DATE"]
    assert page.conclusion.text() == "All 3 settled" and "⚑" in judge.queue[0]


def test_open_sites_stop_the_export_until_a_choice_is_made(judge, tmp_path):
    judge.start(marked(A=["[Ulm LOC], [Ada PER]", "[Bo PER]"], B=["[Ulm ORG], Ada", None]))
    judge.press("2", "Ctrl+Shift+E", "Return")
    dialog = judge.dialog
    assert "1 site of 2 still open" in judge.words() and not dialog.action.isEnabled()
    judge.pick(dialog.open_sites, "Mark nothing")
    assert "2 spans in 2 documents: 1 from one annotator and 1 decided." in judge.words()
    for box in (dialog.single, dialog.trace, dialog.changes):
        judge.click(box)
    judge.choose(tmp_path / "out.jsonl")
    judge.click("Export…")
    gold = nerdiag.load(tmp_path / "out.jsonl")
    assert len(gold.documents) == 1 and spans_of(gold, "gold") == [(0, 3, "ORG")]
    assert pd.read_csv(tmp_path / "out-trace.csv")["origin"].tolist() == ["decided"]
    assert pd.read_csv(tmp_path / "out-changes.csv")["after"].tolist() == ["ORG 0-3 Ulm"]
    judge.press("Ctrl+Shift+E")
    judge.pick(judge.dialog.open_sites, "Keep the spans")
    assert "The vote dropped 1 span without a majority: “Ada” PER" in judge.words()
    judge.choose(tmp_path / "out.jsonl")
    judge.click("Export…")
    assert [path.name for path in tmp_path.glob("out*")] == ["out.jsonl"]


def test_losses_are_listed_before_writing_and_a_folder_format_gets_a_new_folder(user, choose, tmp_path):
    spans = [([(0, 3), (8, 12)], "PER")]
    user.use(corpus_of("Ada and Berg", A=spans, B=spans), "adjudicate")
    user.press("Ctrl+Shift+E")
    user.pick("Format", "CoNLL")
    assert "What this format cannot hold" in user.words() and "fragment" in user.words()
    user.pick("Format", "brat")
    assert "This format loses nothing." in user.words()
    (tmp_path / "gold").mkdir()
    choose(tmp_path)
    user.click("Export…")
    assert "0 3;8 12" in (tmp_path / "gold-2" / "d1.ann").read_text()


def test_the_log_lists_every_step(judge):
    judge.start()
    judge.press("1", "Ctrl+Z")
    steps = next(
        table for table in judge.run("log").findChildren(TableWidget) if table.isVisible()
    ).model.frame
    assert steps["action"].tolist() == ["undo", "decide"]


def test_a_new_project_trims_and_so_does_its_reload(judge, tmp_path):
    open_files(judge, tmp_path / "in", Ann="[Ulm LOC] and[ Bonn LOC]", Bob="[Ulm ORG] and [Bonn LOC]")
    judge.press("1", "Ctrl+R")
    assert "Nobody has changed a span." in judge.words()
    judge.press("Return")
    assert judge.gold() == ["Ulm LOC", "Bonn LOC"] and judge.window.session.project.sources.options.trim


def test_a_project_that_does_not_trim_can_begin_to_at_a_reload(judge, tmp_path):
    open_files(judge, tmp_path / "in", Ann="[Ulm LOC] and[ Bonn LOC]", Bob="[Ulm ORG] and [Bonn LOC]")
    judge.open(tmp_path / "in", trim=False)
    judge.visit("Adjudicate")
    judge.press("1", "Ctrl+R")
    assert "Sites go from 2 to 2." in judge.words()
    judge.click("Trim the spans")
    judge.press("Return")
    assert judge.gold() == ["Ulm LOC", "Bonn LOC"] and judge.window.session.project.sources.options.trim


def test_a_folder_is_added(judge, tmp_path):
    open_files(judge, tmp_path / "in", Ann="[Ulm LOC]", Bob="[Ulm ORG]")
    judge.press("1")
    (tmp_path / "late").mkdir()
    save(marked(Cy="[Ulm LOC]"), tmp_path / "late" / "Cy.jsonl")
    judge.choose(tmp_path / "late")
    judge.run("add folder")
    judge.press("Return")
    assert judge.window.session.corpus.names() == ["Ann", "Bob", "Cy"]


def test_the_schema_is_changed_warns_and_is_undone(judge):
    judge.start(label="DATE")
    dialog = judge.run("schema")
    judge.click_cell(dialog.form.grid, 0)
    judge.click("Remove")
    assert "In use, but not in this schema: DATE (1)." in judge.words()
    judge.click("Apply")
    judge.press("Up")
    assert not judge.window.session.corpus.schema.knows("DATE") and "⚠" in judge.words()
    judge.press("Ctrl+Z")
    assert judge.window.session.corpus.schema.inferred


def test_the_files_of_a_project_lead_back_to_its_decisions(judge, tmp_path):
    open_files(judge, tmp_path / "in", Ann="[Ulm LOC] and [Bonn LOC]", Bob="[Ulm ORG] and [Bonn ORG]")
    judge.press("1", "Ctrl+W")
    judge.open(tmp_path / "in")
    judge.click("Open the project")
    assert judge.page.conclusion.text() == "1 of 2 settled"
    assert judge.window.windowTitle().startswith(judge.path.name)


def test_a_filtered_queue_says_what_is_open_outside_it(judge):
    page = judge.start(label="DATE")
    assert page.conclusion.text() == "0 of 1 settled"
    judge.click("2 more open outside this queue")
    assert page.conclusion.text() == "0 of 3 settled"


def test_an_earlier_round_gets_the_projects_choices_though_it_lacks_a_layer(judge, tmp_path):
    layers = {"Ann": "[Ulm LOC] and [Ada PER]", "Bob": "[Ulm ORG] and [Ada PER]"}
    save(marked(**layers), tmp_path / "before.jsonl")
    save(marked(**layers, final="[Ulm LOC] and [Ada PER]"), tmp_path / "now.jsonl")
    judge.open(tmp_path / "now.jsonl", gold=["final"])
    judge.choose(judge.path)
    dialog = judge.run("labels")
    judge.pick(dialog.old, "ORG")
    judge.pick(dialog.change, "Merge into LOC")
    judge.press("Return")
    judge.visit("Agreement")
    judge.click_tab("Rounds")
    judge.choose(tmp_path / "before.jsonl")
    judge.click("Earlier round's files…")
    assert "from 1.000 to 1.000" in judge.words()
    controller_of(judge.window.context).questions_changed.emit()
    judge.settle()
    assert "from 1.000 to 1.000" in judge.words()


def test_an_unexpected_error_is_logged_and_keys_typed_ahead_decide_nothing(judge, monkeypatch, caplog):
    judge.start()
    judge.press("1")
    before, faults = judge.gold(), [ZeroDivisionError("planted")]

    def fail_once(*arguments, **options):
        if faults:
            raise faults.pop()
        return decide(*arguments, **options)

    monkeypatch.setattr("nerdiag.project.actions.decide", fail_once)
    judge.rush("1", "2")
    assert "planted" in judge.window.banner.message.text() and "planted" in caplog.text
    assert (judge.gold(), judge.in_view) == (before, "Ulm")
    judge.click("Dismiss")
    judge.press("Esc", "1")
    assert judge.gold() == [*before, "Ulm LOC"]


def test_links_show_among_the_spans(judge):
    ada, ulm = Span.at(0, 3, "PER"), Span.at(9, 12, "LOC")
    link = Link("relation", "left", (Argument("head", ada), Argument("tail", ulm)))
    corpus = marked(A="[Ada PER] left [Ulm LOC] in [May DATE]", B="[Ada PER] left [Ulm LOC] in May")
    page = judge.start(replace(corpus, links={(0, 0): (link,), (0, 1): (link,)}))
    judge.click_span("Ulm")
    assert [arc.words for arc, _ in page.site_view.excerpt.view.arcs_in_view()] == ["left"]


def test_a_colleagues_conflict_on_a_link_is_shown_and_its_flag_can_be_removed(judge, tmp_path):
    ada, ulm = Span.at(0, 3, "PER"), Span.at(9, 12, "LOC")
    corpus = marked(A="[Ada PER] left [Ulm LOC] in [May DATE]", B="[Ada PER] left [Ulm LOC] in May")
    page = judge.start(replace(corpus, links={(0, 0): (Link.relation("left", ada, ulm),)}))
    judge.press("Ctrl+N")
    adjudication = judge.window.session.project.adjudication
    (place,) = adjudication.inputs.link_sites
    with ProjectFile.open(shutil.copy(judge.path, tmp_path / "theirs.nerdiag")) as theirs:
        theirs.commit(decide_links(theirs.adjudication, place, []))
    judge.press("T", "1", "T")
    judge.choose(tmp_path / "theirs.nerdiag")
    judge.click(judge.run("merge").action)
    assert adjudication.remark(place).flagged
    judge.click("Links and boxes (1, 1 flagged)")
    assert "decided this differently" in judge.words()
    judge.press("F")
    assert not adjudication.remark(place).flagged and judge.find("Links and boxes (1)")
    judge.press("Ctrl+Z")
    assert adjudication.remark(place).flagged and page.links.isVisible()


def test_an_audit_of_unfinished_gold_says_how_much_is_open(judge):
    judge.start()
    judge.press("1")
    judge.visit("Audit")
    assert "open site" not in judge.words()
    judge.pick("What to audit", "The gold so far")
    assert "no span at 2 open sites" in judge.words()


@pytest.mark.parametrize("page", ["Overview", "Agreement", "Disagreements", "Audit"])
def test_a_project_closes_cleanly_from_a_page_that_exports(judge, page):
    judge.start()
    judge.press("1")
    judge.visit(page)
    judge.run("close")
    assert judge.window.session.project is None and not judge.window.banner.isVisible()


def test_blind_holds_in_the_project_menu(judge, tmp_path):
    open_files(judge, tmp_path / "team", Ann="[Ulm LOC] and Bo", Bob="[Ulm ORG] and Bo")
    judge.press("Ctrl+N")
    project = judge.window.session.project
    with ProjectFile.open(shutil.copy(judge.path, tmp_path / "theirs.nerdiag")) as theirs:
        theirs.commit(decide(theirs.adjudication, theirs.adjudication.inputs.site_place(0), []))
    place = project.adjudication.inputs.site_place(0)
    project.commit(
        replace(decide(project.adjudication, place, place.spans[:1]), summary="Accept Ann", action="bulk")
    )
    judge.press("B")
    judge.choose(tmp_path / "theirs.nerdiag")
    lanes = judge.run("merge").findChild(TextView).lanes
    assert [lane.name for lane in lanes if not lane.apart] == ["hidden 1", "hidden 2"]
    judge.press("Esc")
    (steps,) = (table for table in judge.run("log").findChildren(TableWidget) if table.title == "Steps")
    assert steps.model.frame["description"].tolist() == ["…"]
    judge.press("Esc")
    save(marked(Bob="[Ulm ORG] and [Bo PER]"), tmp_path / "team" / "Bob.jsonl")
    effect = judge.run("reload project").effect.text()
    assert "the work of 1 annotator" in effect and "Bob" not in effect


def test_the_window_exports_the_gold_that_a_script_gets(judge, tmp_path):
    judge.start()
    judge.press("2")
    dialog = judge.run("gold")
    judge.pick(dialog.open_sites, "Take the consensus")
    judge.choose(tmp_path / "window.jsonl")
    judge.click(dialog.action)
    save(Project.open(judge.path).gold("consensus"), tmp_path / "script.jsonl")
    assert (tmp_path / "window.jsonl").read_bytes() == (tmp_path / "script.jsonl").read_bytes()


def test_gold_goes_into_a_copy_of_the_files_unless_one_has_changed(judge, tmp_path):
    open_files(judge, tmp_path / "in", Ann="[Ulm LOC] and [Bo PER]", Bob="[Ulm ORG] and [Bo PER]")
    judge.press("1", "Ctrl+Shift+E")
    assert "the work of Ann and Bob is itself corrected" in judge.words() and "1 relabelled" in judge.words()
    judge.click(judge.dialog.trace)
    judge.choose(tmp_path)
    judge.click("Export…")
    copy = nerdiag.load(tmp_path / "gold")
    assert spans_of(copy, "Ann") == spans_of(copy, "Bob") and (tmp_path / "gold-trace.csv").exists()
    min((tmp_path / "in").glob("Bob*")).write_text("")
    judge.press("Ctrl+Shift+E")
    assert "A copy of your files is not possible." in judge.words() and "has changed since" in judge.words()
    assert judge.dialog.format.value() == "jsonl" and judge.dialog.action.isEnabled()
