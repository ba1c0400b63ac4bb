import shutil
from pathlib import Path

import pytest

from nerdiag_resources import demo_folder
from tests.analyses.audit.test_preparing import write_tokenizer
from tests.analyses.forecasting.tables import grid


@pytest.fixture
def in_demo(tmp_path, monkeypatch):
    """Work in a copy of the demo, with a project that has decisions, a tokenizer and a table of results."""
    monkeypatch.chdir(shutil.copytree(demo_folder(), tmp_path / "demo"))
    shutil.copy(Path(__file__).parents[1] / "fixtures/format-1.nerdiag", "work.nerdiag")
    write_tokenizer(Path("tokenizer.json"))
    table = grid(3, 3, 3)
    table.assign(f1=table["f1"].mask(table.index == 4)).to_csv("results.csv", index=False)
