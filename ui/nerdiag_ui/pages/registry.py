"""The pages, in the sidebar's order. Each is imported on its first visit."""

import importlib
from typing import Any

from nerdiag.base.progress import Progress, tracked
from nerdiag_ui.pages.page import Page
from nerdiag_ui.shell.context import Context

HOME = "overview"
_NAMES = (HOME, "agreement", "disagreements", "adjudicate", "audit", "models", "forecast")


def page_names() -> list[str]:
    return list(_NAMES)


def import_pages(progress: Progress) -> None:
    """In the background, so that a first visit does not hold up the window."""
    for name in tracked(page_names(), progress, "Getting ready"):
        importlib.import_module(f"nerdiag_ui.pages.{name}")


def make_page(name: str, context: Context) -> Page[Any]:
    page: Page[Any] = importlib.import_module(f"nerdiag_ui.pages.{name}").PAGE(context)
    return page
