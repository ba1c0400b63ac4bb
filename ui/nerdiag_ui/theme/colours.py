"""The light and dark themes. Widgets that paint themselves read `theme.colours` each time they paint."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

CHOICES = ("system", "light", "dark")


@dataclass(frozen=True)
class Colours:
    window: str
    sidebar: str
    surface: str
    hover: str
    line: str
    edge: str
    text: str
    muted: str
    faint: str
    accent: str
    button: str
    selected: str
    highlight: str
    good: str
    warning: str
    warning_back: str
    error: str
    error_back: str


LIGHT = Colours(
    window="#f6f7f9", sidebar="#eceef2", surface="#ffffff", hover="#f0f2f6", line="#e1e4ea", edge="#c8cdd6",
    text="#1b2029", muted="#596272", faint="#8a92a0", accent="#1d5fc2", button="#2467cc", selected="#dce8fb",
    highlight="#fff0bd", good="#1a7549", warning="#8a5a00", warning_back="#fdf3dc", error="#b3261e",
    error_back="#fce9e7",
)  # fmt: skip
DARK = Colours(
    window="#16191e", sidebar="#101216", surface="#1e2229", hover="#272c35", line="#2e343e", edge="#434b58",
    text="#e5e8ed", muted="#a0a8b6", faint="#737c8b", accent="#7fb0fa", button="#2f6fd3", selected="#233958",
    highlight="#4a4020", good="#62c795", warning="#e8b85a", warning_back="#372e18", error="#f4978e",
    error_back="#3d2120",
)  # fmt: skip

_ROLES = {
    "Window": "window", "WindowText": "text", "Base": "surface", "AlternateBase": "hover", "Text": "text",
    "Button": "surface", "ButtonText": "text", "Highlight": "selected", "HighlightedText": "text",
    "ToolTipBase": "surface", "ToolTipText": "text", "PlaceholderText": "faint", "Link": "accent",
    "Accent": "button", "Mid": "edge", "Dark": "edge", "Light": "line", "Midlight": "line",
}  # fmt: skip


class ThemeSwitch(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choice = "system"
        self.dark = False
        self._applied = False

    @property
    def colours(self) -> Colours:
        return DARK if self.dark else LIGHT

    def choose(self, choice: str) -> None:
        """Apply one of CHOICES. "system" keeps following the desktop."""
        self.choice = choice
        self._apply()

    def _apply(self) -> None:
        hints = QApplication.styleHints()
        system_dark = hints.colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.choice == "system" else self.choice == "dark"
        if not self._applied:
            QApplication.setStyle("Fusion")
            hints.colorSchemeChanged.connect(self._apply)
        elif dark == self.dark:
            return
        self.dark, self._applied = dark, True
        QApplication.setPalette(_palette(self.colours))
        self.changed.emit()


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    for role, name in _ROLES.items():
        palette.setColor(QPalette.ColorRole[role], QColor(getattr(colours, name)))
    for role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], QColor(colours.faint))
    return palette


def style_sheet(colours: Colours) -> str:
    folder, points = Path(__file__).parent, QApplication.font().pointSizeF()
    scales = {"small": 0.92, "large": 1.12, "lead": 1.35, "figure": 1.9}
    sizes = {name: f"{points * scale:.1f}pt" for name, scale in scales.items()}
    sheet = Template((folder / "style.qss").read_text(encoding="utf-8"))
    return sheet.substitute(asdict(colours), **sizes, folder=folder.as_posix())


def blend(colour: str | QColor, share: float) -> QColor:
    """`share` of a colour over the theme's surface."""
    top, under = QColor(colour), QColor(theme.colours.surface)
    channels = ((top.red(), under.red()), (top.green(), under.green()), (top.blue(), under.blue()))
    red, green, blue = (round(a * share + b * (1 - share)) for a, b in channels)
    return QColor(red, green, blue)


theme = ThemeSwitch()
