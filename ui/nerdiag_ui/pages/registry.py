"""The pages, in the sidebar's order. Each is imported on its first visit."""

import importlib
from typing import Any

from nerdiag_ui.pages.page import Page
from nerdiag_ui.shell.context import Context

HOME = "overview"
_NAMES = (HOME, "agreement", "disagreements", "adjudicate", "audit", "models", "forecast")


def page_names() -> list[str]:
    return list(_NAMES)


def make_page(name: str, context: Context) -> Page[Any]:
    page: Page[Any] = importlib.import_module(f"nerdiag_ui.pages.{name}").PAGE(context)
    return page
