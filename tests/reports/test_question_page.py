import shutil
from contextlib import contextmanager
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

import nerdiag
from nerdiag.corpus.schema import Schema
from tests.project.test_opinions import flagged, linked, said
from tests.support import corpus_of

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")

MARKUP = "</script><img src=x onerror=alert(1)><!--"
TEXTS = [
    f"👩‍👩‍👧 𝒜da left the Oslo Bank {MARKUP}",
    "😀 زار محمد مدينة نيويورك أمس",
    "Ulm is far",
    "May we go",
]


def at(doc, words, label):
    return (start := TEXTS[doc].index(words)), start + len(words), label


def corpus():
    made = corpus_of(
        TEXTS,
        A=[[at(0, "Oslo Bank", "ORG")], [at(1, "نيويورك", "LOC")], [(0, 3, "LOC")], [(0, 3, "<b>")]],
        B=[[at(0, "the Oslo Bank", "ORG")], [], [(0, 3, "ORG")], []],
    )
    return replace(made, declared_schema=Schema({"LOC": f"A place {MARKUP}", "ORG": "A firm", "<b>": ""}))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@contextmanager
def visiting(context, path):
    """The page must report no problem, and request nothing but itself."""
    page, problems, requests = context.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert (problems, requests) == ([], [path.as_uri()])


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def downloaded(page, folder):
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_answering_by_keyboard_across_two_visits(browser, tmp_path):
    project, context = flagged(tmp_path / "w.nerdiag", corpus()), browser.new_context()
    project.ask(path := tmp_path / "q.html", notes=True, message=MARKUP)
    with visiting(context, path) as page:
        assert page.inner_text("#passages") == TEXTS[0]
        assert "".join(page.locator(".asked").all_text_contents()) == "the Oslo Bank"
        assert MARKUP in page.inner_text("#intro")
        assert "Ask Annabel" in page.inner_text("#note")
        press(page, "2 e ArrowLeft l c")
        page.keyboard.insert_text(f"Größe 😀\x7f {MARKUP}")
        assert MARKUP in page.inner_text("#meanings")
        # In right-to-left text, the start moves back towards the right.
        press(page, "Enter e Shift+ArrowRight Enter")
    with visiting(context, path) as page:
        assert page.inner_text("#progress") == "Question 3 · 2 of 4 answered"
        press(page, "ArrowDown ArrowDown ArrowDown Enter u Enter Tab")
        page.click("#save")
        assert page.inner_text("#saved") == ""
        page.keyboard.insert_text("Zoë Ng")
        file = downloaded(page, tmp_path)
    assert file.name == "q-answers-Zoë-Ng.json"
    assert "Oslo" not in file.read_text("utf-8")
    assert project.take_answers(file) == ["4 answers from Zoë Ng: 4 new."]
    expected = ["“Oslo” <b>", "“مدينة نيويورك” LOC", "no entity", "not sure"]
    assert said(project) == [f"Zoë Ng: {one}" for one in expected]
    assert nerdiag.log(project).to_json()["opinions"][0]["comment"] == f"Größe 😀\x7f {MARKUP}"


def test_picking_words_on_a_phone_and_copying_the_answers(browser, tmp_path):
    project = flagged(tmp_path / "w.nerdiag", corpus())
    project.ask(path := tmp_path / "q.html")
    phone = browser.new_context(viewport={"width": 360, "height": 700}, is_mobile=True, has_touch=True)
    with visiting(phone, path) as page:
        for target in ("text=Other words", ".word:text-is('𝒜da')", ".word >> nth=0", "#add"):
            page.tap(target)
        for target in (".word:text-is('Bank')", "#labels >> text=LOC"):
            page.tap(target)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.tap("#finish")
        page.fill("#author", "Kim Lee")
        page.tap("#copy")
        (tmp_path / "pasted.txt").write_text(page.input_value("#copied"))
    project.take_answers(tmp_path / "pasted.txt")
    assert said(project) == ["Kim Lee: “👩‍👩‍👧 𝒜da” ORG, “Bank” LOC"]


def test_dragging_over_words_in_one_tab_shows_in_another(browser, tmp_path):
    flagged(tmp_path / "w.nerdiag", corpus()).ask(path := tmp_path / "q.html")
    context = browser.new_context()
    with visiting(context, path) as other, visiting(context, path) as page:
        press(page, "e")
        page.drag_and_drop(".word:text-is('left')", ".word:text-is('Oslo')")
        other.wait_for_selector(".version bdi:text-is('left the Oslo')")
        assert "".join(other.locator(".marked").all_text_contents()) == "left the Oslo"


def test_a_value_and_a_link(browser, tmp_path):
    project = nerdiag.Project.create(tmp_path / "w.nerdiag", linked())
    for site in (*project.link_sites(), *project.attribute_sites()):
        project.flag(site)
    project.ask(path := tmp_path / "q.html")
    with visiting(browser.new_context(), path) as page:
        assert page.inner_text("#heading") == "What is the certainty of “Ada”?"
        press(page, "e s o 1 Enter 2 Enter")
        page.fill("#author", "Kim")
        project.take_answers(downloaded(page, tmp_path))
    assert said(project) == ["Kim: certainty: so1", "Kim: “Ada” –visits→ “Ulm”"]
