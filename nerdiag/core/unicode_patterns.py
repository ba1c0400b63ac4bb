"""Patterns that name Unicode's scripts and classes, which `re` does not know."""

from functools import cache
from typing import Any


@cache
def unicode_pattern(source: str) -> Any:
    """Compiled when first used, since `regex` is slow to import and text that has its tokens needs none."""
    import regex

    return regex.compile(source)
