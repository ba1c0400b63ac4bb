import pytest

from tests.ui.adjudicate.adjudicator import Adjudicator


@pytest.fixture
def judge(window, choose, tmp_path):
    """A `Driver` whose first decision puts the project at `judge.path`."""
    return Adjudicator(window, choose, tmp_path / "work.nerdiag")
