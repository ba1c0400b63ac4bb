"""The pages, in the sidebar's order. Each is imported on its first visit."""

import importlib
import importlib.util
from typing import Any

from nerdiag_ui.pages.page import Page
from nerdiag_ui.shell.context import Context

HOME = "overview"
_NAMES = (HOME, "agreement", "disagreements", "adjudicate", "audit", "models", "forecast")


def page_names() -> list[str]:
    return [name for name in _NAMES if importlib.util.find_spec(f"nerdiag_ui.pages.{name}")]


def make_page(name: str, context: Context) -> Page[Any]:
    page: Page[Any] = importlib.import_module(f"nerdiag_ui.pages.{name}").PAGE(context)
    return page
