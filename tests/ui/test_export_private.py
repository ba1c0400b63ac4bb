"""Private exports from the pages whose reports are not the annotators'."""

import json
import re

import pytest

from nerdiag.corpus.edits import rename_layers
from nerdiag_ui.shell.settings import settings
from tests.analyses.forecasting.tables import grid, names_corpus
from tests.reports.planted import WORDS, write_team


@pytest.fixture
def private(user, choose, tmp_path):
    def export():
        settings().setValue("report format", ".json")
        user.click("Export…")
        user.click("Anonymise annotators")
        user.click("Leave out all text")
        choose(tmp_path / "r.json")
        user.click("Save…")
        text = (tmp_path / "r.json").read_text(encoding="utf-8")
        assert re.findall(r'"[AB]"|' + "|".join(WORDS), text, re.I) == []
        return json.loads(text)

    return export


@pytest.mark.parametrize("tab", ["Scores", "Links and boxes"])
def test_a_system_with_an_annotators_name_gets_their_pseudonym(user, private, tmp_path, tab):
    team = write_team(tmp_path / "team", ("A", "B"))
    user.open(team)
    page = user.visit("Models")
    page.choose(type(page.choices)(str(team / "A.jsonl"), (str(team / "B.jsonl"),)))
    user.settle()
    user.click_tab(tab)
    assert [system["name"] for system in private()["systems"]] == ["Annotator 2"]


def test_a_forecast_for_an_annotator_is_anonymised(user, private, tmp_path):
    user.open(write_team(tmp_path / "team", ("A", "B")))
    table = grid(3, 3, 3)
    table = table.replace({table["system"][0]: "A"}).assign(f1=table["f1"].mask(table.index == 0))
    user.window.context.go("forecast", table=table)
    user.settle()
    assert private()["predictions"][0]["features"]["system"] == "Annotator 1"


def test_a_curve_of_an_annotator_is_anonymised(user, private):
    corpus = names_corpus()
    user.use(rename_layers(corpus, {corpus.names()[0]: "A"}), "forecast", tab="More annotation")
    user.click("Draw the curve")
    assert private()["layer"] in ("Annotator 1", "Gold 1")
