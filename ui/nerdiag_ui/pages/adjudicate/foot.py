"""The foot of the page: what the last key did, and the keys that matter now."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QStackedWidget

from nerdiag.project.cursor import View
from nerdiag_ui.pages.adjudicate.sides import Sides
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.widgets.actions import Command
from nerdiag_ui.widgets.key_names import native
from nerdiag_ui.widgets.parts import Elided, button, label, panel, row, set_look, tooltip

_HINTS = {
    "sites": ("confirm", "edit", "label", "defer", "flag", "note", "rule", "next", "undo"),
    "proposals": ("confirm", "dismiss", "edit", "label", "defer", "flag", "note", "next", "undo"),
    "reading": ("confirm", "edit", "label", "next", "next document", "finish", "gold", "undo", "view"),
    "read": ("after", "add", "next document", "previous document", "finish", "gold", "undo", "view"),
    "check": ("edit", "label", "defer", "flag", "note", "next", "undo"),
    "draft": ("confirm", "cancel", "label", "split", "join", "fragment", "add", "remove"),
    "prompt": ("confirm", "cancel"),
    "links": ("confirm", "edit", "label", "reverse", "link", "note", "rule", "undo", "switch"),
    "values": ("confirm", "edit", "defer", "flag", "note", "rule", "values", "next", "undo", "switch"),
    "link draft": ("confirm", "cancel", "label", "reverse", "argument", "more", "link", "remove"),
}
_PLAIN_HINTS = {
    "sites": "1–9, 0 choose",
    "proposals": "1–9, 0 choose",
    "check": "1–9, 0 choose",
    "reading": "1–9, 0 choose",
    "links": "1–9, A, 0 choose",
    "link draft": "←→ move",
    "values": "1–9, 0 choose",
    "draft": native("←→ end · Shift: start · Ctrl: by character"),
}
_HINT_WORDS = {
    "confirm": "accept",
    "values": "all attributes",
    "more": "add argument",
    "link": "add link",
    "after": "next span",
    "view": "queue",
    "previous document": "previous",
}
# Keys that do something else to a link than to a span.
_ON_LINKS = {"reverse": "split", "argument": "kind", "more": "fragment"}
_KEY_NAMES = {"Ctrl+Down": "Ctrl+↓", "Ctrl+Up": "Ctrl+↑", "Ctrl+Return": "Ctrl+Enter", "Return": "Enter"}


class Told(Elided):
    def __init__(self) -> None:
        super().__init__("", "muted")

    def say(self, sentence: str, warning: bool) -> None:
        self.setText("⚠ " * warning + sentence)
        self.setToolTip(tooltip(sentence))
        if self.property("look") != (look := "warning" if warning else "muted"):
            set_look(self, look)


class Hints(QStackedWidget):
    """The keys that matter now. Each can also be clicked."""

    def __init__(self, commands: Mapping[str, Command], show_all: Callable[[], object]) -> None:
        super().__init__()
        for mode, names in _HINTS.items():
            links = []
            for name in names:
                command = commands[_ON_LINKS.get(name, name)]
                key = native(_KEY_NAMES.get(command.keys[0], command.keys[0]))
                text = f"{key}  {_HINT_WORDS.get(name, name)}"
                links.append(button(text, command.run, "link", tip=command.plain_title))
            plain = label(_PLAIN_HINTS.get(mode, ""), "muted")
            self.addWidget(panel(row(plain, *links, None, button("?  all keys", show_all, "link"), gap=6)))
            plain.setVisible(bool(plain.text()))
        self.setMinimumWidth(1)

    def show_for(self, sides: Sides, site_view: SiteView, view: View) -> None:
        if sides.side == "links":
            mode = sides.links.mode
        elif sides.side == "values":
            mode = "prompt" if sides.values.pane.answer else "values"
        elif site_view.prompt or site_view.draft:
            mode = "prompt" if site_view.prompt else "draft"
        elif view.get("sample") == "sites" or (site_view.choices and site_view.choices.is_checked):
            mode = "check"
        elif "reading" in view:
            mode = "reading" if site_view.choices else "read"
        else:
            mode = "proposals" if "proposals" in view else "sites"
        self.setCurrentIndex(list(_HINTS).index(mode))
