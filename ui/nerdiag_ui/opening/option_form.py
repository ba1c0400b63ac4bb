"""The choices that decide how files are read. Each has a flag of the command line."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from nerdiag.api.options import InputOptions
from nerdiag.api.views.opening import allowed_values
from nerdiag.core.errors import InputError
from nerdiag_ui.widgets.flags import OPTION_TITLES
from nerdiag_ui.widgets.parts import Choice, card, column, label, tooltip

_SWITCHES = (
    "trim",
    "empty_unannotated",
    "empty_read",
    "match_ids",
    "layers_apart",
    "triggers_as_spans",
    "drafts",
    "strict",
)
_GENERAL = ("format", "encoding", "offsets", "text_field", "label_field", "span_layer")
_COLUMN_FILES = (
    "columns",
    "empty_cells",
    "document_unit",
    "scheme",
    "repair",
    "token_column",
    "tag_columns",
    "tag_names",
)
_FLAGS = InputOptions.flags()
_DETECT = "Detect"
_HINTS = {
    "layout": f"{_DETECT}, or such as {{annotator}}/{{document}}.ann",
    "skip": "Patterns with commas, such as old, *.bak.json",
    "span_layer": "All, or the name of one",
    "texts": "For files that hold only offsets",
}


class OptionFields(QWidget):
    """Makes the control for a load option, and keeps it in step with the options that are `shown`."""

    changed = Signal(dict)
    """The one option that the user set, by name."""
    refused = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._fields: dict[str, Choice | QLineEdit | QCheckBox] = {}
        self.shown = InputOptions()

    def show_options(self, options: InputOptions) -> None:
        self.shown = options
        for name, field in self._fields.items():
            value = getattr(options, name)
            if isinstance(field, QCheckBox):
                field.setChecked(value is not False)
            elif isinstance(field, Choice):
                field.set_value(value)
            else:
                parts = value if isinstance(value, tuple) else [value]
                field.setText(",".join(str(part) for part in parts if part is not None))

    def switch(self, name: str) -> QCheckBox:
        self._fields[name] = box = QCheckBox(OPTION_TITLES[_FLAGS[name].name])
        box.setToolTip(tooltip(_FLAGS[name].name))
        # Ticked, trimming is left to the analyses, so that the audit still sees the edges.
        on = None if name == "trim" else True
        box.clicked.connect(lambda ticked: self.changed.emit({name: on if ticked else False}))
        return box

    def form(self, names: tuple[str, ...]) -> QFormLayout:
        form = QFormLayout()
        for name in names:
            field = self.field(name)
            form.addRow(label(field.accessibleName(), "muted", tip=_FLAGS[name].name), field)
        return form

    def field(self, name: str) -> Choice | QLineEdit:
        title = OPTION_TITLES[_FLAGS[name].name]
        self._fields[name] = field = self._field(name, title)
        field.setAccessibleName(title)
        return field

    def _field(self, name: str, title: str) -> Choice | QLineEdit:
        if allowed := allowed_values(name):
            detected = [(_DETECT, None)] if _FLAGS[name].default is None else []
            choice = Choice(title, [*detected, *((value, value) for value in allowed)])
            choice.activated.connect(lambda: self.changed.emit({name: choice.value()}))
            return choice
        hint = f"{_DETECT}, or a list with commas" if _FLAGS[name].holds(tuple) else _DETECT
        line = QLineEdit(placeholderText=_HINTS.get(name, hint))
        line.editingFinished.connect(partial(self._on_typed, name, line))
        return line

    def _on_typed(self, name: str, line: QLineEdit) -> None:
        if not line.isModified():
            return
        line.setModified(False)
        typed = line.text().split(",") if _FLAGS[name].holds(tuple) else [line.text()]
        parts: list[Any] = [part.strip() for part in typed if part.strip()]
        try:
            parts = [int(part) for part in parts] if _FLAGS[name].holds(int) else parts
        except ValueError:
            self.refused.emit(InputError(f"{line.accessibleName()}: '{line.text()}' is not a column number."))
        else:
            self.changed.emit({name: tuple(parts) if _FLAGS[name].holds(tuple) else next(iter(parts), None)})


class OptionForm(OptionFields):
    def __init__(self) -> None:
        super().__init__()
        general = card("Any file", self.form(_GENERAL), *map(self.switch, _SWITCHES))
        self.setLayout(column(general, card("Column files", self.form(_COLUMN_FILES)), None))
