"""Finished results under pseudonyms, where they would be slow to work out again."""

from dataclasses import replace
from typing import TYPE_CHECKING

from nerdiag.reports.privacy.aliases import Aliases

if TYPE_CHECKING:
    from nerdiag.analyses.evaluation.spans.result import Evaluation
    from nerdiag.analyses.evaluation.suite import Suite
    from nerdiag.analyses.forecasting.scores.result import Forecast


def renamed_suite(suite: "Suite", aliases: Aliases) -> "Suite":
    """A dataset that is called after its gold takes the gold's pseudonym."""
    results = [_renamed_evaluation(result, aliases) for result in suite.evaluations.values()]
    return replace(
        suite,
        evaluations={aliases[name]: result for name, result in zip(suite.evaluations, results, strict=True)},
        systems={aliases[name]: fields for name, fields in suite.systems.items()},
    )


def _renamed_evaluation(result: "Evaluation", aliases: Aliases) -> "Evaluation":
    corpus = aliases.apply(result.corpus)
    return replace(
        result,
        scope=replace(result.scope, corpus=corpus),
        scores=[{**row, "name": aliases[row["name"]]} for row in result.scores],
        dataset={**result.dataset, "gold": corpus.layers[0].name},
    )


def renamed_forecast(result: "Forecast", aliases: Aliases) -> "Forecast":
    """For the systems and datasets that are called after a person."""
    from nerdiag.analyses.forecasting.scores.columns import DATASET, SYSTEM

    def renamed(value: str | float) -> str | float:
        # A column of names such as 1 and 2 was read as numbers.
        return aliases.names.get(value if isinstance(value, str) else f"{value:g}", value)

    names = [name for name in result.table if str(name).lower() in (*SYSTEM, *DATASET)]
    return replace(result, table=result.table.assign(**{n: result.table[n].map(renamed) for n in names}))
