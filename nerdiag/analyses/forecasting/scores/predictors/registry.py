"""The predictors by name. Each is imported when it is first run."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nerdiag.analyses.forecasting.scores.design import Design
    from nerdiag.corpus.arrays import Floats

DEFAULT = "default"


@dataclass(frozen=True)
class Method:
    """A predictor: the function that has its key in METHODS as its name, in `module`.

    One that needs an `extra` runs only on request, so that installing it changes no forecast.
    """

    title: str
    module: str
    extra: str | None = None


METHODS = {
    "mean": Method("Mean (baseline)", "baselines"),
    "additive": Method("Additive (baseline)", "baselines"),
    "boosting": Method("Gradient boosting", "trees"),
    "forest": Method("Extra trees", "trees"),
    "random_effects": Method("Random effects", "random_effects"),
    "xgboost": Method("XGBoost", "trees", "xgboost"),
    "cp": Method("CP decomposition", "tensors", "tensorly"),
    "robust_pca": Method("Robust PCA", "tensors", "tensorly"),
}
BASELINES = ("mean", "additive")
BLENDED = tuple(name for name, method in METHODS.items() if method.extra is None)


def title_of(name: str) -> str:
    return "Default blend" if name == DEFAULT else METHODS[name].title


def predict(name: str, known: "Design", asked: "Design", seed: int) -> "Floats":
    """Fit the named predictor on the known rows, and give its values for the asked ones."""
    module = importlib.import_module(f"{__package__}.{METHODS[name].module}")
    values: Floats = getattr(module, name)(known, asked, seed)
    return values.clip(*known.limits)
