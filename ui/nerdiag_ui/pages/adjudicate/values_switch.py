"""The user's choice of whether a decided span leads on to its disputed attributes."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from nerdiag.project.cursor import View
from nerdiag_ui.shell.settings import settings
from nerdiag_ui.widgets.parts import tooltip

_KEY = "adjudicate/attributes_after_span"
_TIP = "Once you decide a span, ask for its disputed attributes before the next span."


class ValuesSwitch(QCheckBox):
    """It is off at first, or a digit that is meant for the next span would set a value."""

    def __init__(self) -> None:
        super().__init__("Attributes after each span")
        self._applies = False
        self.setToolTip(tooltip(_TIP))
        # A click leaves the keys with the versions.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setChecked(bool(settings().value(_KEY, False, bool)))
        self.toggled.connect(lambda on: settings().setValue(_KEY, on))

    @property
    def is_on(self) -> bool:
        return self._applies and self.isChecked()

    def show_view(self, view: View, *, disputed: bool) -> None:
        """A check and a queue of fixes are about spans alone."""
        self._applies = disputed and "sample" not in view and "proposals" not in view
        self.setVisible(self._applies)
