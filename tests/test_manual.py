"""The manual's examples work, and its links lead somewhere."""

import doctest
import importlib.util
import os
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest

import nerdiag
from nerdiag.analyses.audit.dataset import Dataset
from nerdiag.analyses.audit.registry import CHECKS
from nerdiag.analyses.audit.settings import Settings
from nerdiag.cli.app import app
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag_resources import demo_folder
from tests.servers.conftest import ring, studio  # noqa: F401
from tests.support import corpus_of, run

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
COMMANDS = {name: app.get_command(None, name) for name in app.list_commands(None)}
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n+)?```(\w*)\n(.*?)```", re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def run_line(line, server):
    """Run one line of a shell example, and say so if it ends otherwise than the page says."""
    words = shlex.split(re.sub(r"http://localhost:8080/projects/\d+", server.address, line), comments=True)
    if words[:1] == ["cd"]:
        os.chdir(words[1])
    if words[:1] != ["nerdiag"]:
        return
    name, *arguments = words[1:]
    if name == "open":
        # tests/screen starts the window. `inspect` reads the same paths and flags without one.
        COMMANDS[name].make_context(name, list(arguments))
        name = "inspect"
    if name == "demo" and "--copy" not in arguments:
        COMMANDS[name].make_context(name, arguments)
        return
    done, status = run(name, *arguments), re.search(r"# exits with (\d+)", line)
    assert done.exit_code == (int(status[1]) if status else 0), f"{line}\n{done.stderr}"


def run_session(session, names):
    examples = doctest.DocTestParser().get_doctest(session, names, "the page", None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
    assert runner.run(examples, clear_globs=False)[:2] == (0, session.count(">>> "))
    names.update(examples.globs)


@each_page
def test_every_example_runs_in_order_on_the_demo(page, tmp_path, monkeypatch, studio):  # noqa: F811
    monkeypatch.chdir(shutil.copytree(demo_folder(), tmp_path / "work"))
    names = {}
    for file, language, code in BLOCK.findall(page.read_text("utf-8")):
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(code, "utf-8")
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                run_line(line, studio)
        elif language == "pycon":
            run_session(code, names)
        else:
            assert not re.search(r"(?m)^nerdiag [a-z]", code), "A command belongs in an sh block."


@each_page
def test_links_lead_somewhere(page):
    text = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@each_page
def test_the_flags_and_scripts_that_prose_names_exist(page):
    text = page.read_text("utf-8")
    flags = {
        flag for one in (app, *COMMANDS.values()) for p in one.params for flag in p.opts + p.secondary_opts
    }
    if page.parent != ROOT and page.stem != "performance":
        assert set(re.findall(r"`(--[a-z-]+)", text)) - {"--help"} <= flags
    assert [
        name for name in re.findall(r"python -m (tests[\w.]*\w)", text) if not importlib.util.find_spec(name)
    ] == []
    assert [name for name in re.findall(r"packaging/[\w.-]*\w", text) if not (ROOT / name).exists()] == []


def test_every_command_and_check_is_in_the_manual():
    assert [
        name
        for name in COMMANDS
        if f"`{name}`" not in (ROOT / "docs/reference/commands.md").read_text("utf-8")
    ] == []
    assert [
        c.name for c in CHECKS if f"`{c.name}`" not in (ROOT / "docs/reference/audit.md").read_text("utf-8")
    ] == []


def test_every_public_name_is_in_the_reference():
    page = (ROOT / "docs/reference/python.md").read_text("utf-8")
    assert [name for name in nerdiag.__all__ if not re.search(rf"`{name}[`(.]", page)] == []


def test_the_config_example_shows_the_defaults():
    table = tomllib.loads(*blocks("docs/reference/audit.md", "toml"))["audit"]
    assert Settings.from_table(table, [check.name for check in CHECKS]).thresholds == Settings().thresholds


def test_the_examples_of_a_format_and_a_check(tmp_path):
    names = {}
    for code in blocks("docs/architecture.md", "python"):
        exec(code, names)
    (tmp_path / "a.rows").write_text("Ada left\t0\t3\tPER\nbroken\n")
    (record,) = names["FORMAT"].read(reading := Reading(Source(tmp_path / "a.rows")))
    assert (record.entries[0].annotation.spans[0].end, reading.notices[0].line) == (3, 2)
    assert len(names["CHECK"].find(Dataset(corpus_of("In 1999", A=[(3, 7, "PER")]))).locations) == 1
