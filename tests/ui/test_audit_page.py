import random
import shutil

from nerdiag import Project, load
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.schema import Schema
from nerdiag_ui.shell.settings import settings
from tests.analyses.audit.support import clean_lines, marked_up, with_values
from tests.analyses.audit.test_preparing import write_tokenizer

FAULTY = marked_up([*clean_lines(random.Random(1), 40), "Then [Oslo|PERSON] won", "So [Ulm |PLACE] froze"])


def test_a_finding_leads_to_its_place_and_its_fix(user):
    page = user.use(FAULTY, "audit")
    assert "checks pass" in page.conclusion.text()
    titles = page.tabs["Findings"].checks.model.frame["title"].tolist()
    user.click_cell(page.tabs["Findings"].checks.view, titles.index("Whitespace at edges"))
    text = page.tabs["Findings"].locations.text
    assert (text.text, text.highlighted) == ("So Ulm  froze", (3, 7))
    assert [(span.start, span.end) for span in text.lanes[-1].spans] == [(3, 6)]
    user.click_cell(page.tabs["Findings"].checks.view, titles.index("Very long spans"))
    assert "Passed" in user.words()
    assert not page.tabs["Findings"].fix.isVisible()


def test_a_place_shows_its_file_and_line(user, tmp_path):
    (tmp_path / "a.conll").write_text("Then O\nEve B-PER\n, I-PER\nwho O\nswims O\n")
    user.open(tmp_path / "a.conll")
    locations = user.visit("Audit").tabs["Findings"].locations
    assert locations.table.model.frame["place"].tolist() == ["a.conll:2"]
    assert locations.where.text().endswith(f"{tmp_path / 'a.conll'}:2")


def test_an_inconsistent_string_leads_to_its_spans(user):
    page = user.use(FAULTY, "audit")
    user.click_tab("Statistics")
    assert "A flat BIO tagger would lose 0 of 82 spans" in user.words()
    user.click_cell(page.tabs["Statistics"].strings.view, 0)
    assert page.tabs["Findings"].locations.text.text == "Then Oslo won"


def test_reviewing_a_sample_gives_the_accuracy_and_resumes(user):
    user.use(FAULTY, "audit")
    user.click_tab("Accuracy")
    user.press("Y", "Y", "N", "N", "U", "Y")
    assert "3 of 4 sentences right" in user.words()
    metrics = user.click_tab("Metrics").tabs["Metrics"].table.model
    user.click_tab("Accuracy")
    user.press("Y")
    user.click_tab("Metrics")
    assert 0.8 in metrics.frame.iloc[1].tolist()
    page = user.use(FAULTY, "audit")
    assert page.export().build(None).data["metrics"][1]["value"] == 0.8


def test_verdicts_go_with_the_project(user, tmp_path):
    user.open(Project.create(tmp_path / "work.nerdiag", FAULTY).path)
    user.visit("Audit")
    user.click_tab("Accuracy")
    user.press("Y", "N", "Y")
    settings().clear()
    user.open(shutil.copy(tmp_path / "work.nerdiag", tmp_path / "copy.nerdiag"))
    user.visit("Audit")
    user.click_tab("Accuracy")
    assert "2 of 3 sentences right" in user.words()


def test_a_wrong_document_label_is_shown_with_its_document(user):
    schema = Schema(inferred=True, attributes=(Attribute("topic", "document", values=("news",)),))
    corpus = with_values(marked_up(["Rain fell"], schema=schema), None, lambda _: {"topic": "sport"})
    tab = user.use(corpus, "audit").tabs["Findings"]
    assert tab.message.text() == "1 value that the schema does not allow."
    assert tab.locations.text.text == "Rain fell" and not tab.fix.isVisible()


def test_a_split_is_made_and_saved(user, choose, tmp_path):
    user.use(FAULTY, "audit")
    user.click_tab("Split")
    user.click("Make the split")
    choose(tmp_path)
    user.click("Save into a folder…")
    assert sum(len(load(tmp_path / f"{name}.jsonl").documents) for name in ("train", "dev", "test")) == 42


def test_subwords_from_a_tokenizer_file(user, choose, tmp_path):
    page = user.use(marked_up(["Ada left [Berg|PER]", "[Oslo|LOC]fjord"]), "audit")
    user.click_tab("Subwords")
    choose(write_tokenizer(tmp_path / "tokenizer.json"))
    user.click("Choose a file…")
    assert "##g" in page.tabs["Subwords"].pieces.model.frame["piece"].tolist()
    assert page.tabs["Subwords"].broken.text.text == "Oslofjord"


def test_a_suspect_is_found_and_opens_in_the_queue(user):
    page = user.use(FAULTY, "audit")
    user.click_tab("Suspects")
    user.click("Find suspects")
    assert "to learn from" in user.words() and "--train" not in user.words()
    assert "Then Oslo won" in [
        FAULTY.documents[FAULTY.document_index[at.document]].text
        for at in page.tabs["Suspects"].locations.items[:2]
    ]
    assert user.click("Fix in the queue") is not page
