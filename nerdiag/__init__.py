"""Measure, explain and settle disagreement in NER and information-extraction datasets.

The names in `__all__` are the public API. Everything else may change between releases.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from nerdiag.api.functions import (
        agenda,
        agree,
        audit,
        compare,
        convert,
        diff,
        disagreements,
        evaluate,
        feedback,
        fix,
        forecast,
        guideline,
        inspect,
        learning_curve,
        load,
        load_systems,
        log,
        merge,
        pull,
        push,
        rework,
        save,
        split,
        subwords,
        suspects,
    )
    from nerdiag.api.project import Project
    from nerdiag.core.errors import Cancelled, InputError, NerdiagError, OutputError, ServerError
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.corpus.span import Argument, Link, Span

# Each name is imported on first use, so that `nerdiag --help` waits for no numerical library.
# The functions that are not listed here are in `api.functions`.
_HOMES = {
    "Argument": "corpus.span",
    "Cancelled": "core.errors",
    "Corpus": "corpus.corpus",
    "InputError": "core.errors",
    "Link": "corpus.span",
    "NerdiagError": "core.errors",
    "OutputError": "core.errors",
    "Project": "api.project",
    "ServerError": "core.errors",
    "Span": "corpus.span",
}

__all__ = [
    "Argument",
    "Cancelled",
    "Corpus",
    "InputError",
    "Link",
    "NerdiagError",
    "OutputError",
    "Project",
    "ServerError",
    "Span",
    "agenda",
    "agree",
    "audit",
    "compare",
    "convert",
    "diff",
    "disagreements",
    "evaluate",
    "feedback",
    "fix",
    "forecast",
    "guideline",
    "inspect",
    "learning_curve",
    "load",
    "load_systems",
    "log",
    "merge",
    "pull",
    "push",
    "rework",
    "save",
    "split",
    "subwords",
    "suspects",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'nerdiag' has no attribute '{name}'")
    return getattr(importlib.import_module(f"nerdiag.{_HOMES.get(name, 'api.functions')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
