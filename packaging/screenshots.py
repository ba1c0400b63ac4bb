"""Regenerate docs/images from the demo corpus: `python packaging/screenshots.py`."""

import os
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    "overview": ("overview", {}),
    "agreement": ("agreement", {"tab": "labels"}),
    "disagreements": ("disagreements", {"site": 1}),
    "questions": ("disagreements", {"tab": "patterns"}),
    "adjudicate": ("adjudicate", {"site": 1}),
    "document": ("adjudicate", {"reading": "library-hours"}),
    "audit": ("audit", {}),
    "models": ("models", {}),
    "forecast": ("forecast", {"tab": "More annotation"}),
}


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.path.insert(0, str(ROOT))
    from nerdiag_resources import demo_folder
    from nerdiag_ui.app import make_application
    from nerdiag_ui.window.main_window import Window
    from tests.ui.driver import Driver

    images = ROOT / "docs" / "images"
    images.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        make_application()
        # Relative paths keep this computer's folders out of the picture.
        os.chdir(demo_folder())
        window = Window()
        window.choose_theme("light")
        window.resize(1280, 720)
        window.show()
        user = Driver(window)
        window.opener.preview(["annotators"])
        user.screenshot(images / "preview.png")
        window.opener.open_demo()
        user.settle()
        for name, (page, state) in PAGES.items():
            window.choose_theme("dark" if name == "agreement" else "light")
            window.context.go(page, **state)
            if name == "forecast":
                user.settle()
                user.click("Draw the curve")
            user.screenshot(images / f"{name}.png")
        window.close()


if __name__ == "__main__":
    main()
