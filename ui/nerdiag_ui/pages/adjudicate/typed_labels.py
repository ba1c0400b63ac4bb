"""A label or value typed without opening its field. Its letters must not run the commands they name."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from nerdiag.project.draft import Draft
from nerdiag_ui.pages.adjudicate.editor import Editor
from nerdiag_ui.pages.adjudicate.key_gate import Run
from nerdiag_ui.pages.adjudicate.sides import Sides
from nerdiag_ui.pages.adjudicate.site_view import SiteView
from nerdiag_ui.widgets.parts import is_enter

_COMMAND_MODIFIERS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)
# As Windows reports the key that types such letters as ł.
_ALT_GR = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
# Commands for spans and links, which have nothing to do among attributes.
_IDLE_AMONG_VALUES = "acgmsx"
# Letters that follow each other as fast as this are a word, unless they only move through the queue.
_IN_A_WORD_MS, _MOVING = 400, "jk"


class TypedLabels(QObject):
    """Letters begin a label after a drag, as capitals in any draft, and wherever they are no command.

    After a drag the editing letters still edit, until the next letter shows that they began a word.
    Among links they begin a type (`on_links`), and among attributes a value (`on_values`).
    `on_key` runs the one of three that is for the side in view, unless the page's keys are paused.
    """

    def __init__(
        self,
        site_view: SiteView,
        editor: Editor,
        sides: Sides,
        on_key: Callable[[Run, Run, Run], None],
        on_links: Callable[[str], None],
        on_values: Callable[[str], None],
    ) -> None:
        super().__init__(site_view)
        self._site_view, self._editor, self._on_key = site_view, editor, on_key
        self._sides, self._on_links, self._on_values = sides, on_links, on_values
        self._editing: Mapping[str, Callable[[], None]] = {
            "l": editor.relabel,
            "s": editor.split,
            "m": editor.join,
            "g": editor.add_fragment,
            "a": editor.add,
        }
        self._word = self._quick_letters = ""
        self._last_key_time = 0
        self._before_word: Draft | None = None
        for signal in (site_view.excerpt.text_selected, site_view.excerpt.text_clicked):
            signal.connect(self._end_word)

    def watch(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.installEventFilter(self)

    def guard(self, dialog: QDialog, opened_by: str) -> None:
        """Close a dialog whose key was only a letter of a label, lest Enter confirm it."""
        letters, self._quick_letters = self._quick_letters, ""
        is_word = letters.endswith(opened_by) and bool(letters[:-1].strip(_MOVING))
        typed = letters if is_word else opened_by
        _FirstKey(dialog, lambda letter: self._begin(self._ask, typed + letter), or_enter=is_word)

    def _begin(self, on_spans: Callable[[str], None], typed: str) -> None:
        self._on_key(
            partial(on_spans, typed), partial(self._on_links, typed), partial(self._on_values, typed)
        )

    def _claims(self, letter: str) -> bool:
        """Whether a letter is text, although it is also a command's key."""
        if self._sides.side == "values":
            return letter in _IDLE_AMONG_VALUES
        draft = self._site_view.draft
        return bool(draft and (draft.dragged or letter.isupper()))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() == Qt.Key.Key_Shift:
            return False
        letter = _letter(event)
        if event.type() == QEvent.Type.ShortcutOverride and (gap := event.timestamp() - self._last_key_time):
            goes_on = letter and 0 < gap < _IN_A_WORD_MS
            self._quick_letters = (self._quick_letters if goes_on else "") + letter
            self._last_key_time = event.timestamp()
        if not letter:
            self._end_word()
        elif event.type() == QEvent.Type.ShortcutOverride and self._claims(letter):
            event.accept()
            return True
        elif event.type() == QEvent.Type.KeyPress:
            if not event.isAutoRepeat():
                self._begin(self._take, letter)
            return True
        return False

    def _take(self, letter: str) -> None:
        site_view = self._site_view
        if site_view.prompt:
            site_view.entry.setFocus()
            return
        if not self._word:
            self._before_word = deepcopy(site_view.draft)
        self._word += letter
        if letter in self._editing and not (len(self._word) > 1 and self._editor.begins_label(self._word)):
            self._editing[letter]()
            if site_view.prompt:
                self._end_word()
        else:
            site_view.draft = self._before_word
            self._ask(self._word)

    def _ask(self, typed: str) -> None:
        self._end_word()
        self._site_view.redraw()
        self._editor.relabel(typed)

    def _end_word(self) -> None:
        self._word = ""


class _FirstKey(QObject):
    """Closes a dialog whose first input is a letter outside its text fields, or with `or_enter` Enter."""

    def __init__(self, dialog: QDialog, then: Callable[[str], None], *, or_enter: bool) -> None:
        super().__init__(dialog)
        self._dialog, self._then, self._or_enter = dialog, then, or_enter
        self._waiting = True
        for widget in dialog.findChildren(QWidget):
            if not isinstance(widget, QLineEdit):
                widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self._waiting = False
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if not self._waiting or event.isAutoRepeat() or event.key() == Qt.Key.Key_Shift:
            return False
        self._waiting = False
        closes = bool(letter := _letter(event)) or (self._or_enter and is_enter(event))
        if closes:
            self._dialog.reject()
            self._then(letter)
        return closes


def _letter(event: QKeyEvent) -> str:
    is_command = event.modifiers() & _COMMAND_MODIFIERS not in (Qt.KeyboardModifier.NoModifier, _ALT_GR)
    if not event.text().isalpha() or is_command:
        return ""
    return event.text().upper() if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else event.text()
