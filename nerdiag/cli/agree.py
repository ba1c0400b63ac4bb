"""`nerdiag agree`: how well annotators agree, and why."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nerdiag.agreement.gates import check_gates, checked_minimum
from nerdiag.base.errors import InputError
from nerdiag.base.progress import portion
from nerdiag.cli.config import Config, read_config
from nerdiag.cli.console import progress_bar
from nerdiag.cli.flags import Bootstrap, Seed, Width
from nerdiag.cli.inputs import Paths, read_inputs, with_load_options
from nerdiag.cli.output import GATE_FAILED, Delivery, with_delivery
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.reports.model import Report

# On more spans than this, the search for patterns would take longer than all the measures.
_QUICK_PATTERN_SPANS = 100_000


@with_delivery
@with_load_options
def command(
    paths: Paths,
    *,
    options: LoadOptions,
    delivery: Delivery,
    gamma: Annotated[bool, typer.Option("--gamma", help="Also measure gamma, which is slow.")] = False,
    minimum: Annotated[
        list[str] | None,
        typer.Option(
            "--min", metavar="MEASURE=VALUE", help="Exit with 1 if the measure is lower or undefined."
        ),
    ] = None,
    config: Config = None,
    if_merged: Annotated[
        list[str] | None,
        typer.Option("--if-merged", metavar="A,B", help="Also show agreement with these labels as one."),
    ] = None,
    if_without: Annotated[
        list[str] | None,
        typer.Option("--if-without", metavar="NAME", help="Also show agreement without this annotator."),
    ] = None,
    width: Width = 0.05,
    bootstrap: Bootstrap = 1000,
    seed: Seed = 0,
) -> None:
    """Measure how well annotators agree."""
    from nerdiag.agreement.analysis import agree
    from nerdiag.diagnosis.overview import overview
    from nerdiag.diagnosis.what_if import what_if
    from nerdiag.disputes.analysis import disagreements
    from nerdiag.reports.content.agreement import agreement_data, agreement_report

    minimums = (_configured(config) if config else {}) | _flagged(minimum or [])
    gamma = gamma or "gamma" in minimums
    with progress_bar() as progress:
        corpus = delivery.prepare(read_inputs(paths, options, portion(progress, 0, 0.4)))
        agreement = agree(
            corpus, bootstrap=bootstrap, seed=seed, gamma=gamma, progress=portion(progress, 0.4, 0.7)
        )
        questions: list[dict[str, Any]] = [{"merge": labels.split(",")} for labels in if_merged or []]
        questions += [{"without": [delivery.renamed.get(name, name)]} for name in if_without or []]
        what_ifs, disputes = [], None
        if not agreement.problem:
            step = portion(progress, 0.7, 0.8)
            what_ifs = [
                what_if(corpus, **asked, bootstrap=bootstrap, seed=seed, progress=step) for asked in questions
            ]
            if delivery.report_path or len(corpus.spans) <= _QUICK_PATTERN_SPANS:
                disputes = disagreements(corpus, progress=portion(progress, 0.8, 0.95))
        explained = overview(agreement, disputes, width=width, progress=portion(progress, 0.95, 1))
    gates = check_gates(agreement, minimums)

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
        typer.echo(
            "info: The findings leave out patterns at this size; -o or `disagreements` finds them.", err=True
        )
    for gate in gates:
        typer.echo(f"{'passed' if gate.passed else 'failed'}: {gate.message}", err=True)
    if not all(gate.passed for gate in gates):
        raise typer.Exit(GATE_FAILED)


def _flagged(given: list[str]) -> dict[str, float]:
    pairs = (entry.partition("=") for entry in given)
    return {measure.strip(): checked_minimum(measure.strip(), value) for measure, _, value in pairs}


def _configured(path: Path) -> dict[str, float]:
    """A misspelt table must not pass for a file without minimums, or the gate would silently be open."""
    settings = read_config(path, "agree")
    if not isinstance(settings, dict) or set(settings) != {"min"} or not isinstance(settings["min"], dict):
        message = "Expected an [agree.min] table with lines like f1_exact = 0.8, and no more in [agree]."
        raise InputError(message, file=str(path), code="bad-option")
    return {name: checked_minimum(name, value, file=str(path)) for name, value in settings["min"].items()}
