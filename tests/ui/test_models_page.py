import json

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from nerdiag_resources import demo_folder

GOLD = "Ines B-PER\njoined O\nSan B-ORG\nRemo I-ORG\nLabs I-ORG\n\nOslo B-LOC\nis O\nfar O\n"


def pick_from_menu(user, button, title):
    menu = button.menu()
    menu.popup(button.mapToGlobal(button.rect().center()))
    (action,) = (each for each in menu.actions() if each.text() == title)
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    return user.settle()


def open_demo(user):
    user.window.opener.open_demo()
    user.settle()
    return user.visit("Models")


def test_the_demo_fills_the_page_and_a_number_leads_to_its_errors_in_the_text(user):
    page = open_demo(user)
    assert page.conclusion.text().startswith("On spans alone: improved is the best of 2 systems")
    assert "where the annotators agreed" in user.words()
    user.click_cell(page.tabs["Scores"].labels.view, 2)
    errors = page.tabs["Errors"]
    shown = page.evaluation.errors.iloc[errors.table.shown_rows()]
    assert set(shown["system"]) == {"baseline"}
    assert ((shown["gold_label"] == "ORG") | (shown["predicted_label"] == "ORG")).all()
    assert errors.text.highlighted == tuple(shown.iloc[0][["start", "end"]])
    assert [lane.name for lane in errors.text.lanes] == ["gold", "baseline"]

    user.click(errors.chip)
    pick_from_menu(user, page.adder.critical, "PRODUCT")
    first = page.evaluation.errors.iloc[errors.table.shown_rows()[0]]
    assert "PRODUCT" in (first["gold_label"], first["predicted_label"])

    user.click_tab("Compare")
    assert "improved leads baseline" in user.words()
    user.click_tab("Labels or model")
    expected = page.evaluation.proposals()
    user.click("Send to the queue")
    assert user.window.page.navigator.view["proposals"] == expected


def test_from_nothing_to_validated_answers_that_join_the_dataset(user, choose, tmp_path):
    gold, system, answers = (tmp_path / name for name in ("test.conll", "tagger.conll", "chat.jsonl"))
    gold.write_text(GOLD)
    system.write_text(GOLD.replace("Oslo B-LOC", "Oslo O"))
    answers.write_text(json.dumps({"text": "Oslo is far", "response": "LOC: Oslo, Bergen"}))
    user.open(gold)
    page = user.visit("Models")
    assert "no system to score yet" in user.words()
    user.drop(demo_folder() / "schema.toml")
    user.click("Undo the last change")
    user.drop(system)
    assert page.conclusion.text().startswith("tagger scores F1 0.800")
    for path, entry in ((gold, "Training data…"), (answers, "LLM answers…")):
        choose(path)
        pick_from_menu(user, page.adder.add, entry)
    user.click_tab("Buckets")
    user.pick("Attribute", "entity frequency in training")
    user.click_tab("LLM answers")
    assert "Bergen" in page.tabs["LLM answers"].problems.model.frame["what"][0]
    choose(tmp_path / "grounded.jsonl")
    user.click("Add to the dataset…")
    assert '"role": "model"' in (tmp_path / "grounded.jsonl").read_text()
    assert user.window.opener.previewer.isVisible()


def test_a_prediction_with_no_place_is_false_and_edge_whitespace_is_trimmed(user, tmp_path):
    spans = {
        "test": [[0, 3, "PER"], [9, 13, "LOC"]],
        "tagger": [[0, 3, "PER"], [8, 13, "LOC"], [30, 35, "ORG"]],
    }
    for name, own in spans.items():
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"text": "Ada left Oslo", "spans": own}))
    user.open(tmp_path / "test.jsonl")
    page = user.visit("Models")
    user.drop(tmp_path / "tagger.jsonl")
    assert page.conclusion.text().startswith("tagger scores F1 0.800")
    user.click_tab("Errors")
    assert page.tabs["Errors"].table.model.frame["predicted_text"].tolist() == ["[30-35]"]


def test_a_manifest_shows_groups_and_each_dataset(user, tmp_path):
    (tmp_path / "gold.conll").write_text(GOLD)
    (tmp_path / "all.toml").write_text(
        '[systems.baseline]\nsize = "S"\n[datasets.tiny]\ngold = "gold.conll"\n'
        'predictions = {baseline = "gold.conll"}\n'
        f"[datasets.demo]\ngold = '{demo_folder() / 'reference'}'\n"
        f"predictions = '{demo_folder() / 'models'}'\n"
    )
    page = open_demo(user)
    user.drop(tmp_path / "all.toml")
    user.click_tab("Datasets")
    user.pick("Group", "Grouped by size")
    assert page.tabs["Datasets"].table.model.frame["group"].tolist() == ["S", "S", "(none)"]
    assert user.report().title == "Models across datasets"
    user.pick(page.dataset, "demo")
    assert page.conclusion.text().startswith("On spans alone: improved is the best")


def test_a_row_of_thresholds_draws_its_curve(user):
    page = open_demo(user)
    user.click_tab("Thresholds")
    tab = page.tabs["Thresholds"]
    assert "optimistic" in user.words()
    user.click_cell(tab.table.view, 2)
    assert tab.chart.chart.title == "improved: LOC"
    assert (
        tab.chart.chart.reference[1]
        == page.evaluation.thresholds.query("label == 'LOC'")["threshold"].iloc[-1]
    )
