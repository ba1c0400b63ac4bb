"""A label that is typed without pressing L first. Its letters must not run the commands that they name."""

from collections.abc import Callable, Mapping
from copy import deepcopy

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from nerdiag.project.draft import Draft
from nerdiag_ui.pages.adjudicate.editor import Editor
from nerdiag_ui.pages.adjudicate.site_view import SiteView

_COMMAND_MODIFIERS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)


class TypedLabels(QObject):
    """Letters begin a label after a drag, as capitals in any draft, and wherever they are no command.

    After a drag the editing letters still edit, until the next letter shows that they began a word.
    `on_key` runs something unless the page's keys are paused.
    """

    def __init__(
        self, site_view: SiteView, editor: Editor, on_key: Callable[[Callable[[], object]], None]
    ) -> None:
        super().__init__(site_view)
        self._site_view, self._editor, self._on_key = site_view, editor, on_key
        self._editing: Mapping[str, Callable[[], None]] = {
            "l": editor.relabel,
            "s": editor.split,
            "m": editor.join,
            "g": editor.add_fragment,
            "a": editor.add,
        }
        self._word = ""
        self._before_word: Draft | None = None
        for signal in (site_view.excerpt.text_selected, site_view.excerpt.text_clicked):
            signal.connect(self._end_word)

    def watch(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.installEventFilter(self)

    def guard(self, dialog: QDialog, opened_by: str) -> None:
        """Close a dialog whose key was only the first letter of a label, lest Enter confirm it."""
        _FirstKey(dialog, lambda letter: self._on_key(lambda: self._ask(opened_by + letter)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() == Qt.Key.Key_Shift:
            return False
        letter, draft = _letter(event), self._site_view.draft
        if not letter:
            self._end_word()
        elif event.type() == QEvent.Type.ShortcutOverride and draft and (draft.dragged or letter.isupper()):
            event.accept()
            return True
        elif event.type() == QEvent.Type.KeyPress:
            if not event.isAutoRepeat():
                self._on_key(lambda: self._take(letter))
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
    """Closes a dialog whose first input is a letter outside its text fields."""

    def __init__(self, dialog: QDialog, then: Callable[[str], None]) -> None:
        super().__init__(dialog)
        self._dialog, self._then = dialog, then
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
        if letter := _letter(event):
            self._dialog.reject()
            self._then(letter)
        return bool(letter)


def _letter(event: QKeyEvent) -> str:
    if not event.text().isalpha() or event.modifiers() & _COMMAND_MODIFIERS:
        return ""
    return event.text().upper() if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else event.text()
