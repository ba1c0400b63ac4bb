"""The installed application on a real screen: what it shows must be what the keys act on."""

import os
import shutil

import pytest

import nerdiag
from nerdiag.project.project import ProjectFile
from tests.screen.screen import PROGRAMS, Screen
from tests.support import spans_of
from tests.ui.adjudicate.adjudicator import marked

# Words that only the body of that page has, by the digit of its shortcut.
PAGES = {
    1: "What to do next",
    2: "Agreement runs from",
    3: "The annotators disagree in 77 places",
    4: "of 77 settled",
    5: "checks pass",
    6: "is the best of 2 systems",
    7: "What score should you expect",
}


@pytest.fixture
def screen(tmp_path):
    if os.name == "nt":
        pytest.skip("Windows has no X screen; under_wine.py runs this from outside")
    lacking = [program for program in PROGRAMS if not shutil.which(program)]
    if lacking and not os.environ.get("CI"):
        pytest.skip(f"a real screen needs {', '.join(lacking)}")
    with Screen(tmp_path) as started:
        yield started


def test_the_screen_follows_every_page_and_every_decision(screen):
    screen.launch("demo")
    screen.expect(PAGES[1])
    for digit in (2, 3, 1, 4, 5, 6, 7, 2, 4):
        screen.press(f"ctrl+{digit}")
        screen.expect(PAGES[digit])

    screen.press("1")
    screen.expect("File name")
    screen.press("Return")
    screen.expect(r"\b1 of 77 settled")
    for key, settled, words in (
        ("1", 2, "Decided .Odile Farrant. PER"),
        ("0", 3, "Decided no entity"),
        ("ctrl+z", 2, "Undone"),
        ("Return", 3, "Decided .Marlbeck."),
    ):
        screen.press(key)
        screen.expect(rf"\b{settled} of 77 settled.*{words}")
    with ProjectFile.open(next(screen.folder.rglob("*.nerdiag")), read_only=True) as project:
        assert len(project.adjudication.ledger.decisions) == 3

    screen.press("ctrl+3")
    screen.expect(PAGES[3])


def test_the_tutorial_s_keys_do_what_it_says(screen):
    screen.launch("demo")
    screen.expect("agree exactly on 77% of spans")
    for keys, words in (
        (["ctrl+3"], "77 places, of which 53"),
        (["Return"], "Repairs to the sea wall"),
        (["ctrl+4"], "of 77 settled"),
        (["r"], "In ORG spans, leave out leading.*Settles .20"),
        (["Return"], "demo.nerdiag"),
        (["Return"], "20 of 77 settled"),
        (["r"], "In PER spans, leave out"),
        (["Return"], "38 of 77 settled"),
        (["ctrl+shift+e"], "Settle the open sites first"),
    ):
        screen.press(*keys)
        screen.expect(words)


def test_three_documents_are_curated_from_start_to_finish_by_keyboard(screen):
    corpus = marked(
        Kim=[
            "[Ines PER] left [the Greenwold Trust ORG] for [Marlbeck LOC] last winter.",
            "Odile wrote to the harbour office twice.",
            "Reporters from [Danube LOC] waited until [Monday DATE] for an answer.",
        ],
        Lee=[
            "[Ines PER] left the [Greenwold Trust ORG] for [Marlbeck ORG] last winter.",
            "Odile wrote to the harbour office twice.",
            "Reporters from [Danube ORG] waited until Monday for an answer.",
        ],
    )
    path = screen.folder / "work.nerdiag"
    nerdiag.Project.create(path, corpus).close()
    screen.launch("open", path)
    screen.expect("of 4 settled")
    for keys, words in (
        (["ctrl+d"], "Gold alone.*Odile wrote"),
        # The first is settled site by site.
        (["2", "1"], "Nothing is open here"),
        (["ctrl+Return"], "harbour office twice"),
        # The second has no site, and lacks a span.
        (["a", "l", "p", "Return", "Return"], "Decided .Odile. PER"),
        (["ctrl+Return"], "waited until Monday"),
        # The third takes one person's version.
        (["ctrl+Return"], "sites are still open"),
        (["Down", "Down"], "version of Lee.*no entity.*Cancel"),
        (["Return"], "Every document is finished"),
    ):
        screen.press(*keys)
        screen.expect(words)
    with nerdiag.Project.open(path) as project:
        gold = project.gold(finished=True)
    assert [spans_of(gold, "gold", doc) for doc in range(3)] == [
        [(0, 4, "PER"), (14, 29, "ORG"), (34, 42, "LOC")],
        [(0, 5, "PER")],
        [(15, 21, "ORG")],
    ]
