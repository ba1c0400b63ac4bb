"""Pulling and pushing in the window, against the real tools' recorded replies."""

import pytest
from PySide6.QtTest import QTest

from nerdiag.servers.address import parse_address
from nerdiag.servers.pulled import task_files
from nerdiag_ui.shell.settings import settings
from tests.integration.team import WORK, regions
from tests.servers.replay import LEGACY, PASSWORD, DoccanoReplay, LabelStudioReplay, web_page


@pytest.fixture
def studio():
    with LabelStudioReplay() as replay:
        yield replay


def enter(user, name, text):
    (field := user.find(name)).clear()
    QTest.keyClicks(field, text)


def pull(user, choose, studio, path):
    user.click("Pull from a server…")
    enter(user, "Address", f"{studio.address}/data?tab=1")
    choose(path)
    user.click("Pull…")
    for token in ("wrong", LEGACY):
        enter(user, "Token", token)
        user.click("Sign in")
        assert ("did not accept the token" in user.words()) == (token == "wrong")
    user.open(path)


def make_project(user, choose, path):
    choose(path)
    user.window.commands["new project"].trigger()
    user.settle()
    return user.window.session.project


def test_a_pulled_project_is_fetched_again_by_reload(user, choose, studio, tmp_path):
    pull(user, choose, studio, tmp_path / "tasks.json")
    studio.requests.clear()
    project = make_project(user, choose, tmp_path / "work.nerdiag")
    assert (len(project.adjudication.open_sites), studio.requests) == (3, [])
    studio.annotation(3, "cai")["result"] = regions(3, WORK["ana"][3])
    user.window.commands["reload project"].trigger()
    user.settle()
    user.click("Take them in")
    assert len(project.adjudication.open_sites) == 2
    settings().sync()
    assert not any(LEGACY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    studio.mishap = lambda _: web_page(200)
    user.window.commands["reload project"].trigger()
    user.settle()
    assert "answered with a web page" in user.words()
    user.click("Go on without pulling")
    assert user.find("Take them in").isEnabled()


def test_a_server_that_only_a_file_names_is_confirmed_first(user, tmp_path):

    with LabelStudioReplay("/a-strangers") as replay:
        files = task_files(tmp_path / "sent.json", parse_address(replay.address), replay.tasks, "<View/>")
        for path, content in files.items():
            path.write_bytes(content)
        user.open(tmp_path / "sent.json")
        user.press("F5", "Return")
        assert (replay.server in user.words(), user.find("Connect").isEnabled()) == (True, False)
        user.click("This is my team's &server")
        assert replay.requests == []
        user.click("Connect")
        enter(user, "Token", LEGACY)
        user.click("Sign in")
        assert "ana@example.org" in user.window.session.corpus.names()


def test_doccano_asks_for_a_name_and_a_password(user, choose, tmp_path):
    with DoccanoReplay() as replay:
        replay.polls = 1
        user.click("Pull from a server…")
        enter(user, "Address", replay.address)
        choose(tmp_path / "work")
        user.click("Pull…")
        enter(user, "User name", "lead")
        enter(user, "Password", PASSWORD)
        user.click("&Keep the token in this computer's keyring")
        user.click("Sign in")
    assert user.window.opener.previewer.isVisible() and "has no keyring" in user.words()
    user.open(tmp_path / "work.zip")
    assert user.window.session.corpus.names() == ["ana", "ben", "cai"]


def test_a_push_is_shown_first(user, choose, studio, tmp_path):
    pull(user, choose, studio, tmp_path / "tasks.json")
    make_project(user, choose, tmp_path / "work.nerdiag")
    user.window.commands["push"].trigger()
    user.settle()
    assert "Gold, as ground truth: add to 1 task." in user.words()
    user.pick("Open sites", "Keep the spans")
    assert ("add to 4 tasks." in user.words(), studio.writes) == (True, [])
    user.click("Push")
    assert ("added to 4 tasks." in user.words(), len(studio.writes)) == (True, 4)
    user.click("Done")
    user.window.commands["push"].trigger()
    user.settle()
    assert ("nothing to push" in user.words(), user.find("Push").isEnabled()) == (True, False)
