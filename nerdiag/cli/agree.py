"""`nerdiag agree`: how well annotators agree, and why."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nerdiag.analyses.agreement.gates import check_gates, checked_minimum, unmeasured
from nerdiag.cli.config import config_option, read_config
from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import (
    bootstrap_option,
    seed_option,
    width_option,
)
from nerdiag.cli.inputs import paths_argument, read_inputs, with_load_options
from nerdiag.cli.output import GATE_FAILED, Delivery, with_delivery
from nerdiag.core.errors import InputError
from nerdiag.core.progress import portion
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.reports.model import Report

# On more spans than this, the search for patterns would take longer than all the measures.
_QUICK_PATTERN_SPANS = 100_000


@click.command()
@paths_argument
@click.option("--gamma", is_flag=True, help="Also measure gamma, which is slow.")
@click.option(
    "--min",
    "minimum",
    multiple=True,
    metavar="MEASURE=VALUE",
    help="Exit with 1 if the measure is lower, or 2 if it is undefined or a file was left out.",
)
@config_option
@click.option(
    "--if-merged", multiple=True, metavar="A,B", help="Also show agreement with these labels as one."
)
@click.option(
    "--if-without", multiple=True, metavar="NAME", help="Also show agreement without this annotator."
)
@width_option
@bootstrap_option
@seed_option()
@with_load_options
@with_delivery
def command(
    paths: Sequence[str],
    gamma: bool,
    minimum: Sequence[str],
    config: Path | None,
    if_merged: Sequence[str],
    if_without: Sequence[str],
    width: float,
    bootstrap: int,
    seed: int,
    options: LoadOptions,
    delivery: Delivery,
) -> None:
    """Measure how well annotators agree."""
    from nerdiag.analyses.agreement.analysis import agree
    from nerdiag.analyses.agreement.diagnosis.overview import overview
    from nerdiag.analyses.agreement.diagnosis.what_if import what_if
    from nerdiag.cli.gates import require_measured
    from nerdiag.reports.content.agreement import agreement_data, agreement_report

    minimums = (_configured(config) if config else {}) | _flagged(minimum)
    gamma = gamma or "gamma" in minimums
    with progress_bar() as progress:
        corpus = delivery.prepare(read_inputs(paths, options, portion(progress, 0, 0.4)))
        agreement = agree(
            corpus, bootstrap=bootstrap, seed=seed, gamma=gamma, progress=portion(progress, 0.4, 0.7)
        )
        corpus = agreement.corpus
        questions: list[dict[str, Any]] = [{"merge": labels.split(",")} for labels in if_merged]
        questions += [{"without": [name]} for name in if_without]
        what_ifs, disputes = [], None
        if not agreement.problem:
            step = portion(progress, 0.7, 0.8)
            what_ifs = [
                what_if(corpus, **asked, bootstrap=bootstrap, seed=seed, progress=step) for asked in questions
            ]
            if delivery.report_path or len(corpus.spans) <= _QUICK_PATTERN_SPANS:
                from nerdiag.analyses.disagreements.analysis import disagreements

                disputes = disagreements(corpus, progress=portion(progress, 0.8, 0.95))
        explained = overview(agreement, disputes, width=width, progress=portion(progress, 0.95, 1))
    gates, refusal = check_gates(agreement, minimums), None
    if gates:
        try:
            require_measured(
                corpus.notices, unmeasured(agreement, gates), passed=all(g.passed for g in gates)
            )
        except InputError as error:
            refusal = error
            gates = [
                replace(gate, passed=False, message=f"{gate.measure} was not checked.") for gate in gates
            ]

    def data() -> dict[str, Any]:
        return {**agreement_data(explained, what_ifs), "gates": [asdict(gate) for gate in gates]}

    def report() -> "Report":
        listed = disputes if delivery.report_path else None
        return replace(agreement_report(explained, listed, what_ifs=what_ifs), data=data())

    if agreement.problem:
        # A script still gets its object, with every measure null and the reason beside it.
        if delivery.as_json:
            replace(delivery, report_path=None).emit(report, data, corpus.notices)
        raise InputError(agreement.problem.message, code=agreement.problem.code)
    settings = {**options.to_json(), "bootstrap": bootstrap, "seed": seed, "gamma": gamma}
    delivery.emit(report, data, agreement.notices, settings)
    if disputes is None:
        click.echo(
            "info: The findings leave out patterns at this size; -o or `disagreements` finds them.", err=True
        )
    if refusal:
        raise refusal
    for gate in gates:
        click.echo(f"{'passed' if gate.passed else 'failed'}: {gate.message}", err=True)
    if not all(gate.passed for gate in gates):
        sys.exit(GATE_FAILED)


def _flagged(given: Sequence[str]) -> dict[str, float]:
    pairs = (entry.partition("=") for entry in given)
    return {measure.strip(): checked_minimum(measure.strip(), value) for measure, _, value in pairs}


def _configured(path: Path) -> dict[str, float]:
    """A misspelt table must not pass for a file without minimums, or the gate would silently be open."""
    settings = read_config(path, "agree")
    if not isinstance(settings, dict) or set(settings) != {"min"} or not isinstance(settings["min"], dict):
        message = "Expected an [agree.min] table with lines like f1_exact = 0.8, and no more in [agree]."
        raise InputError(message, file=str(path), code="bad-option")
    return {name: checked_minimum(name, value, file=str(path)) for name, value in settings["min"].items()}
