"""Retake docs/images from the demo corpus, on a real X screen: `python packaging/screenshots.py`."""

import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
PAGES = {
    "overview": ("overview", {}),
    "agreement": ("agreement", {"tab": "labels"}),
    "disagreements": ("disagreements", {"site": 1}),
    "questions": ("disagreements", {"tab": "patterns"}),
    "adjudicate": ("adjudicate", {"site": 0}),
    "document": ("adjudicate", {"reading": "library-hours"}),
    "audit": ("audit", {}),
    "models": ("models", {}),
}


def main() -> None:
    sys.path.insert(0, str(ROOT))
    from nerdiag_resources import demo_folder
    from nerdiag_ui.app import make_application
    from nerdiag_ui.window.main_window import Window
    from tests.screen.screen import Screen
    from tests.ui.driver import Driver

    with tempfile.TemporaryDirectory() as scratch, Screen(Path(scratch), "1600x900") as screen:
        os.environ.update(screen.environment)
        application = make_application()
        # Relative paths keep this computer's folders out of the picture.
        os.chdir(demo_folder())
        window = Window()
        window.choose_theme("light")
        window.resize(1280, 720)
        window.show()
        user = Driver(window)
        screen.point(0, 0)

        def take(name: str) -> None:
            user.let_paint()
            screen.capture(window.winId(), IMAGES / f"{name}.png")

        window.opener.preview(["annotators"])
        take("preview")
        window.opener.open_demo()
        user.settle()
        for name, (page, state) in PAGES.items():
            window.choose_theme("dark" if name == "agreement" else "light")
            window.context.go(page, **state)
            take(name)
        window.close()
        # Qt would end the process when its screen goes.
        application.shutdown()


if __name__ == "__main__":
    main()
