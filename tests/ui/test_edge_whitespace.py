"""The window trims as the commands do."""

import pytest

from tests.cli.test_trimming import write_padded, write_project_without_a_choice
from tests.ui.test_export_commands import made_twice


@pytest.mark.parametrize(("how", "value"), [("default", 1), ("unticked", 0.5), ("no stored choice", 0.5)])
def test_figures_equal_those_of_the_recorded_command(user, tmp_path, how, value):
    team = write_padded(tmp_path / "team")
    if how == "no stored choice":
        user.open(write_project_without_a_choice(team))
    else:
        user.drop(team)
        if how == "unticked":
            user.click_tab("Options")
            user.click("Trim whitespace from the edges of spans")
        user.click("Open")
    user.visit("Agreement")
    assert [side["measures"]["f1_exact"]["value"] for side in made_twice(user)] == [value, value]
    assert len(user.visit("Adjudicate").adjudication().open_sites) == (value < 1)
    assert "Whitespace at edges" in user.visit("Audit").conclusion.text()


def test_the_audit_sends_no_fix_that_trimming_has_made(user, tmp_path):
    user.open(write_padded(tmp_path / "team"))
    page = user.visit("Audit")
    user.click("Fix in the queue")
    assert user.window.page is page
