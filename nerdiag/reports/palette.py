"""The colours of labels, kinds and severities, shared by the reports and the app.

They are mid-tones, so that each serves as a line or a fill on both a light and a dark ground. Set
text in the theme's ink, on a `mix` of the colour with the paper, and always show the name as well.
"""

from collections.abc import Iterable
from dataclasses import dataclass

# The first six are Okabe and Ito's hues, which stay apart under the common colour deficiencies. No
# longer list does, so the later ones lean on differences of lightness.
SERIES = (
    "#1f7ac0", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#7a5fd0", "#b5b335", "#9c6b4e", "#5fc4b8", "#b8456b", "#8494a7",
)  # fmt: skip
NEUTRAL = "#8b94a1"
KIND_COLORS = {"boundary": "#1f7ac0", "type": "#e69f00", "missing": "#009e73", "schema": "#cc79a7"}
KIND_MEANINGS = {
    "schema": "Part of a recurring question that the guideline should settle.",
    "boundary": "The same mention and label, with other edges.",
    "type": "The same mention, with another label.",
    "missing": "Someone marked it and someone else did not.",
}
SEVERITY_COLORS = {"info": "#3d8bd4", "warning": "#e0a010", "error": "#d9482b"}


@dataclass(frozen=True, slots=True)
class Theme:
    """The colours of a page, as `#rrggbb`."""

    paper: str
    ink: str
    muted: str
    rule: str
    accent: str


LIGHT = Theme(paper="#ffffff", ink="#1c2430", muted="#5d6877", rule="#e2e6ec", accent="#1f6fb5")
DARK = Theme(paper="#1b2028", ink="#e6eaf0", muted="#9aa5b4", rule="#323a46", accent="#6cb2ee")


def theme(dark: bool) -> Theme:
    """The dark or the light theme."""
    return DARK if dark else LIGHT


def series_color(index: int) -> str:
    """The colour of the series at `index`. They repeat after twelve."""
    return SERIES[index % len(SERIES)]


def label_colors(labels: Iterable[str]) -> dict[str, str]:
    """A colour for each of a corpus's labels, by sorted position. They repeat after twelve."""
    return {label: series_color(index) for index, label in enumerate(sorted(set(labels)))}


def mix(color: str, ground: str, share: float) -> str:
    """`share` of `color` laid over `ground`, both as `#rrggbb`."""
    channels = zip(bytes.fromhex(color[1:]), bytes.fromhex(ground[1:]), strict=True)
    return "#" + bytes(round(top * share + under * (1 - share)) for top, under in channels).hex()
