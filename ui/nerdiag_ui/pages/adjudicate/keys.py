"""The page's keys: one table for the menus, the list of keys and the hints at its foot."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from nerdiag.project.choices import LAST_DIGIT
from nerdiag.project.draft import Edge
from nerdiag_ui.pages.adjudicate.bulk_actions import BulkActions
from nerdiag_ui.pages.adjudicate.check_line import CheckLine
from nerdiag_ui.pages.adjudicate.decider import Decider
from nerdiag_ui.pages.adjudicate.document_view import DocumentView
from nerdiag_ui.pages.adjudicate.editor import Editor
from nerdiag_ui.pages.adjudicate.key_gate import KeyGate, Run
from nerdiag_ui.pages.adjudicate.links import LinkView
from nerdiag_ui.pages.adjudicate.navigator import Navigator
from nerdiag_ui.pages.adjudicate.sides import Sides
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.pages.adjudicate.value_decider import ValueDecider
from nerdiag_ui.pages.adjudicate.views import Views
from nerdiag_ui.widgets.actions import EDIT, Command

MENU = "&Adjudicate"
DOCUMENT_MENU = f"{MENU}/Docu&ment"
REPEATING = ("J", "K", "Up", "Down", "Left", "Right", "[", "]", "PgUp", "PgDown", "F3")
"""Holding any other key down must not settle site after site."""


@dataclass(frozen=True)
class _Key:
    """A command as it acts on spans, and what it does among `links`."""

    command: Command
    links: Run | None
    needs_place: bool


class KeyTarget(Protocol):
    """What the keys act on: the Adjudicate page and its parts."""

    site_view: SiteView
    navigator: Navigator
    decider: Decider
    editor: Editor
    bulk_actions: BulkActions
    checks: CheckLine
    sides: Sides
    documents: DocumentView
    links: LinkView
    value_decider: ValueDecider
    views: Views
    gate: KeyGate

    def toggle_blind(self) -> None: ...
    def cancel(self) -> None: ...


def page_commands(page: KeyTarget) -> dict[str, Command]:
    decide, edit, go, many, ties = page.decider, page.editor, page.navigator, page.bulk_actions, page.links
    link, sides, switch = ties.editor, page.sides, page.sides.switch

    def key(
        title: str,
        run: Run,
        *keys: str,
        menu: str = MENU,
        first: bool = False,
        links: Run | None = None,
        needs_place: bool = True,
    ) -> _Key:
        return _Key(Command(title, run, keys, menu, starts_group=first), links, needs_place)

    anywhere = partial(key, needs_place=False)
    docs = page.documents

    def in_document(title: str, run: Run, *keys: str, first: bool = False) -> _Key:
        entry = anywhere(title, run, *keys, menu=DOCUMENT_MENU, first=first)
        return replace(entry, command=replace(entry.command, enabled=lambda: docs.document is not None))

    def either(at_a_place: Run, without: Run) -> None:
        """The document view goes on showing its text when no place is in view."""
        if page.site_view.choices:
            at_a_place()
        elif docs.document is not None:
            without()

    def accept_many() -> None:
        (many.accept_many if docs.document is None else docs.accept)()

    held_for: dict[Edge, str] = {"end": "", "start": "Shift+"}
    edges = {
        f"{edge} {arrow} {unit}": key(
            f"Move the {edge} a {unit} {'back' if step < 0 else 'on'}",
            partial(edit.move, edge, step, unit == "word"),
            f"{held}{shift}{arrow}",
            menu=f"{EDIT}/Move an ed&ge",
            links=partial(link.move, edge, step, unit == "word"),
        )
        for edge, shift in held_for.items()
        for unit, held in (("word", ""), ("character", "Ctrl+"))
        for arrow, step in (("Left", -1), ("Right", 1))
    }
    up, down = (partial(page.site_view.options.step, by) for by in (-1, 1))
    above, below = (partial(ties.pane.options.step, by) for by in (-1, 1))
    earlier, later = (partial(ties.visit_neighbour, by) for by in (-1, 1))
    first, none = (partial(decide.choose, digit) for digit in (1, 0))
    back, on = (partial(go.step, by) for by in (-1, 1))
    table: dict[str, _Key | Command] = {
        "confirm": key("&Accept the highlighted", decide.confirm, "Return", "Enter", links=ties.confirm),
        "alike": key(
            "Accept at the t&icked places too", partial(decide.confirm, True), "Shift+Return", "Shift+Enter"
        ),
        "first": key("Choose version 1 (2 to 9 alike)", first, "1", menu="", links=partial(ties.choose, 1)),
        "none": key("No entity", none, "0", links=partial(ties.choose, 0)),
        "dismiss": key("Dismiss the proposal", decide.dismiss, "X"),
        "down": key("Highlight the version below", down, "Down", menu="", links=below),
        "up": key("Highlight the version above", up, "Up", menu="", links=above),
        "defer": key("&Defer", decide.defer, "D", first=True),
        "flag": key("&Flag, or remove the flag", decide.flag, "F", links=ties.flag),
        "note": key("&Note…", decide.note, "N", links=ties.note),
        "kind": key(
            "Set the &kind, or change an argument…", decide.classify, "C", links=link.change_argument
        ),
        "reopen": key("Re&open", decide.reopen, "O", links=ties.reopen),
        "next": anywhere("Next in the queue", on, "J", first=True, links=partial(ties.step, 1)),
        "previous": anywhere("Previous in the queue", back, "K", links=partial(ties.step, -1)),
        "after": key("Next in the text, disputed or not", partial(go.visit_neighbour, 1), "]", links=later),
        "before": key("Previous in the text", partial(go.visit_neighbour, -1), "[", links=earlier),
        "switch": anywhere("Switch between spans, links and attributes", switch, "T", links=switch),
        "values": key("Set a &value of an attribute", sides.visit_values, "V", links=sides.visit_values),
        "own links": key("Go to this span's links", sides.visit_links, "Ctrl+T"),
        "rule": key("Make it a &rule…", many.make_rule, "R", first=True, links=ties.make_rule),
        "rules": anywhere("Ru&les…", many.list_rules, "Shift+R", links=many.list_rules),
        "bulk": anywhere("Accept in bul&k…", accept_many, "Shift+A"),
        "check": anywhere("&Check random sites", partial(page.checks.open, "sites"), "Ctrl+Shift+K"),
        "check unanimous": anywhere("Check unani&mous spans", partial(page.checks.open, "unanimous")),
        "blind": Command("&Blind", page.toggle_blind, ["B"], MENU, checked=lambda: page.site_view.blind),
        "undo": anywhere("&Undo", decide.undo, "Ctrl+Z", menu=EDIT, links=decide.undo),
        "redo": anywhere("&Redo", decide.redo, "Ctrl+Shift+Z", "Ctrl+Y", menu=EDIT, links=decide.redo),
        "edit": key(
            "&Edit the highlighted version", edit.begin, "E", menu=EDIT, first=True, links=link.begin
        ),
        **edges,
        "label": key("Change the &label…", edit.relabel, "L", menu=EDIT, links=link.relabel),
        "split": key("&Split, or reverse a link", edit.split, "S", menu=EDIT, links=link.reverse),
        "join": key("&Join with the nearest span", edit.join, "M", menu=EDIT),
        "fragment": key(
            "Add a &fragment or argument", edit.add_fragment, "G", menu=EDIT, links=link.add_argument
        ),
        "add": key("&Add a span", edit.add, "A", menu=EDIT, links=partial(ties.choose, "A")),
        "link": key("Add a lin&k…", sides.add_link, "Ctrl+K", menu=EDIT, links=ties.add),
        "remove": key(
            "Re&move the highlighted", edit.remove, "Del", "Backspace", menu=EDIT, links=link.remove
        ),
        "cancel": Command("Stop editing, or return to the queue", page.cancel, ["Esc"], EDIT),
        "view": anywhere("S&witch between queue and documents", page.views.switch, "Ctrl+D", first=True),
        "next document": in_document("&Next document", partial(docs.step, 1), "Ctrl+Down"),
        "previous document": in_document("&Previous document", partial(docs.step, -1), "Ctrl+Up"),
        "page down": in_document("Scroll the text down", partial(docs.turn_page, 1), "PgDown"),
        "page up": in_document("Scroll the text up", partial(docs.turn_page, -1), "PgUp"),
        "search": in_document("&Search ids and texts", docs.search, "/", "Ctrl+F", first=True),
        "find": in_document("Find the ne&xt", docs.find_next, "F3"),
        "gold": in_document("Show &gold alone, or the versions", docs.toggle_gold, "Ctrl+G", first=True),
        "finish": in_document("&Finish or reopen it", docs.toggle_finished, "Ctrl+Return", "Ctrl+Enter"),
    }  # fmt: skip
    without_place: dict[str, Run] = {
        "confirm": partial(docs.go_on, sides),
        "values": partial(docs.visit_labels, sides),
        "after": partial(docs.visit_span, 1),
        "before": partial(docs.visit_span, -1),
        "add": edit.add,
    }
    on_values = {**page.value_decider.keys, "switch": switch, "undo": decide.undo, "redo": decide.redo}

    def command(name: str, entry: _Key | Command) -> Command:
        if isinstance(entry, Command):
            return entry
        on_spans, needs_place = entry.command.run, entry.needs_place
        if name in without_place:
            on_spans, needs_place = partial(either, on_spans, without_place[name]), False
        run = partial(page.gate.run, on_spans, entry.links, on_values.get(name), needs_place=needs_place)
        return replace(entry.command, run=run)

    return {name: command(name, entry) for name, entry in table.items()}


def add_digit_keys(page: KeyTarget, parent: QWidget) -> None:
    """2 to 9, which the menus and the list of keys leave to the line for 1."""
    for digit in range(2, LAST_DIGIT + 1):
        shortcut = QShortcut(QKeySequence(str(digit)), parent)
        shortcut.setAutoRepeat(False)
        runs = (partial(side.choose, digit) for side in (page.decider, page.links, page.value_decider))
        shortcut.activated.connect(partial(page.gate.run, *runs))
