"""Measure, explain and settle disagreement in NER and information-extraction datasets.

The names in `__all__` are the public API. Everything else may change between releases.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from nerdiag.analyses.agreement.analysis import agree
    from nerdiag.analyses.agreement.diagnosis.rounds import compare
    from nerdiag.analyses.audit.analysis import audit
    from nerdiag.analyses.disagreements.analysis import disagreements
    from nerdiag.analyses.evaluation.analysis import evaluate
    from nerdiag.analyses.evaluation.inputs.systems import load_systems
    from nerdiag.analyses.forecasting.curve.analysis import learning_curve
    from nerdiag.analyses.forecasting.scores.analysis import forecast
    from nerdiag.analyses.suspects.analysis import suspects
    from nerdiag.api.project import Project
    from nerdiag.core.errors import Cancelled, InputError, NerdiagError, OutputError
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.corpus.span import Span
    from nerdiag.loading.load import load
    from nerdiag.loading.output import save
    from nerdiag.project.outcomes.automatic_gold import merge

# Each name is imported on first use, so that `nerdiag --help` waits for no numerical library.
_HOMES = {
    "Cancelled": "core.errors",
    "Corpus": "corpus.corpus",
    "InputError": "core.errors",
    "NerdiagError": "core.errors",
    "OutputError": "core.errors",
    "Project": "api.project",
    "Span": "corpus.span",
    "agree": "analyses.agreement.analysis",
    "audit": "analyses.audit.analysis",
    "compare": "analyses.agreement.diagnosis.rounds",
    "disagreements": "analyses.disagreements.analysis",
    "evaluate": "analyses.evaluation.analysis",
    "forecast": "analyses.forecasting.scores.analysis",
    "learning_curve": "analyses.forecasting.curve.analysis",
    "load": "loading.load",
    "load_systems": "analyses.evaluation.inputs.systems",
    "merge": "project.outcomes.automatic_gold",
    "save": "loading.output",
    "suspects": "analyses.suspects.analysis",
}

__all__ = [
    "Cancelled",
    "Corpus",
    "InputError",
    "NerdiagError",
    "OutputError",
    "Project",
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
