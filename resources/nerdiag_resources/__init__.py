"""Icons, report templates and the demo corpus, read with `importlib.resources`."""

from importlib.resources import files
from pathlib import Path


def demo_folder() -> Path:
    """The synthetic demo corpus: `annotators/`, `models/`, `reference/` and `schema.toml`."""
    return Path(str(files(__name__) / "demo"))


def icon_path() -> Path:
    """The application icon, a square SVG."""
    return Path(str(files(__name__) / "icons" / "nerdiag.svg"))
