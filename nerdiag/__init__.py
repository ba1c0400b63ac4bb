"""Measure, explain and settle disagreement in NER and information-extraction datasets.

The names in `__all__` are the public API. Everything else may change between releases.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from nerdiag.adjudication.consensus.merging import merge
    from nerdiag.agreement.analysis import agree
    from nerdiag.base.errors import Cancelled, InputError, NerdiagError, OutputError
    from nerdiag.checks.analysis import audit
    from nerdiag.checks.suspects.analysis import suspects
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.corpus.span import Span
    from nerdiag.diagnosis.rounds import compare
    from nerdiag.disputes.analysis import disagreements
    from nerdiag.evaluation.analysis import evaluate
    from nerdiag.evaluation.inputs import load_systems
    from nerdiag.forecasting.curve.analysis import learning_curve
    from nerdiag.forecasting.scores.analysis import forecast
    from nerdiag.loading.load import load
    from nerdiag.loading.saving import save

# Each name is imported on first use, so that `nerdiag --help` waits for no numerical library.
_HOMES = {
    "Cancelled": "base.errors",
    "Corpus": "corpus.corpus",
    "InputError": "base.errors",
    "NerdiagError": "base.errors",
    "OutputError": "base.errors",
    "Span": "corpus.span",
    "agree": "agreement.analysis",
    "audit": "checks.analysis",
    "compare": "diagnosis.rounds",
    "disagreements": "disputes.analysis",
    "evaluate": "evaluation.analysis",
    "forecast": "forecasting.scores.analysis",
    "learning_curve": "forecasting.curve.analysis",
    "load": "loading.load",
    "load_systems": "evaluation.inputs",
    "merge": "adjudication.consensus.merging",
    "save": "loading.saving",
    "suspects": "checks.suspects.analysis",
}

__all__ = [
    "Cancelled",
    "Corpus",
    "InputError",
    "NerdiagError",
    "OutputError",
    "Span",
    "agree",
    "audit",
    "compare",
    "disagreements",
    "evaluate",
    "forecast",
    "learning_curve",
    "load",
    "load_systems",
    "merge",
    "save",
    "suspects",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nerdiag' has no attribute '{name}'")
    return getattr(importlib.import_module(f"nerdiag.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
