"""`nerdiag evaluate`: how well systems reproduce gold, and where they fail."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from nerdiag.cli.console import progress_bar, warn
from nerdiag.cli.flags import SOURCE, TARGET, WholeNumber, bootstrap_option, comma_separated, seed_option
from nerdiag.cli.inputs import with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.cli.projects import gold_for_scoring
from nerdiag.core.errors import InputError
from nerdiag.core.progress import portion
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.reports.model import Report


@click.command()
@click.argument("gold", help="A file, folder, zip, project or manifest (.toml).")
@click.argument(
    "predictions", nargs=-1, metavar="[PRED]...", help="Each system's output. NAME=PATH names the system."
)
@click.option("--train", multiple=True, metavar="PATH", help="What the systems were trained on. Repeatable.")
@click.option(
    "--task",
    type=click.Choice(["ner", "ie", "gmner"]),
    default="ner",
    help="Spans, tuples, or spans with boxes.",
)
@click.option("--critical", multiple=True, metavar="A,B", help="The labels whose errors matter most.")
@click.option("--by", multiple=True, metavar="A,B", help="Also bucket by these fields of the documents.")
@click.option("--buckets", type=WholeNumber(2, 50), default=4, help="Buckets for each attribute.")
@click.option("--compare", nargs=2, metavar="A B", help="Compare these systems instead of the best two.")
@click.option(
    "--annotators",
    multiple=True,
    metavar="PATH",
    help="The work behind the gold, to score disputed spans apart.",
)
@click.option("--group", metavar="FIELD", help="Group a manifest's systems by a field.")
@click.option("--llm", multiple=True, metavar="PATH", help="A language model's raw answers. Repeatable.")
@click.option(
    "--grounding",
    type=click.Choice(["first", "all"]),
    default="first",
    help="Which occurrences a listed string marks.",
)
@click.option(
    "--save-grounded", type=TARGET, metavar="FILE", help="Write the grounded answers as JSONL layers."
)
@click.option("--mode", type=click.Choice(["offsets", "strings"]), help="ie, gmner: what is compared.")
@click.option(
    "--duplicates",
    type=click.Choice(["multiset", "set", "multi-match"]),
    help="ie: whether repeats count.",
)
@click.option("--unseen", multiple=True, metavar="A,B", help="ie: score these types apart, as unseen.")
@click.option("--symmetric", multiple=True, metavar="A,B", help="ie: relations without direction.")
@click.option("--boxes", type=SOURCE, metavar="DIR", help="gmner: the gold boxes.")
@click.option("--box-scale", type=float, metavar="N", help="gmner: predicted boxes run from 0 to N.")
@click.option("--iou-inclusive", is_flag=True, help="gmner: an IoU of 0.5 counts.")
@click.option("--types", type=click.Choice(["coarse", "fine"]), help="gmner: which types count.")
@bootstrap_option
@seed_option()
@with_load_options
@with_delivery
def command(
    gold: str,
    predictions: Sequence[str],
    train: Sequence[str],
    task: Literal["ner", "ie", "gmner"],
    critical: Sequence[str],
    by: Sequence[str],
    buckets: int,
    compare: tuple[str, str] | None,
    annotators: Sequence[str],
    group: str | None,
    llm: Sequence[str],
    grounding: Literal["first", "all"],
    save_grounded: Path | None,
    bootstrap: int,
    seed: int,
    options: LoadOptions,
    delivery: Delivery,
    **for_tuples: Any,
) -> None:
    """Score models against gold, and show where they fail."""
    for_tuples |= {name: comma_separated(for_tuples[name]) for name in ("unseen", "symmetric")}
    settings: dict[str, Any] = {"bootstrap": bootstrap, "seed": seed}
    for_one = {"compare": compare, "annotators": annotators, "save_grounded": save_grounded}
    if task != "ner":
        from nerdiag.cli.evaluate_tuples import run

        others = {"critical": critical, "by": by, "group": group, "buckets": buckets != 4}
        _refuse({**for_one, **others, "grounding": grounding != "first"}, "applies only to --task ner")
        given: dict[str, Any] = {"train": list(train), "llm": llm, **for_tuples, **settings}
        run(gold, predictions, task=task, options=options, delivery=delivery, **given)
        return
    _refuse(for_tuples, "needs --task ie or --task gmner")
    settings |= {"critical": comma_separated(critical), "by": comma_separated(by), "buckets": buckets}
    if Path(gold).suffix.lower() == ".toml":
        if predictions:
            raise InputError("A manifest lists its own predictions. Give it alone.", code="bad-option")
        _refuse({**for_one, "train": train, "llm": llm}, "does not apply to a manifest")
        _run_manifest(gold, options, delivery, grounding, group, settings)
        return
    _refuse({"group": group}, "needs a manifest that gives the systems' fields")
    from nerdiag.analyses.evaluation.analysis import evaluate
    from nerdiag.analyses.evaluation.inputs.systems import load_training, load_with_systems

    with progress_bar() as progress:
        source, inherited, options = gold_for_scoring(gold, options)
        corpus = load_with_systems(
            source,
            predictions,
            options,
            portion(progress, 0.1, 0.5),
            annotators=annotators,
            llm=llm,
            grounding=grounding,
            inherited=inherited,
        )
        training = load_training(train, options, portion(progress, 0.5, 0.6), inherited) if train else None
        delivery.cite(training.origins if training else ())
        corpus = delivery.prepare(corpus)
        step = portion(progress, 0.6, 1)
        result = evaluate(corpus, train=training, repair=options.repair, progress=step, **settings)
    comparison = result.compare(*compare) if compare else None
    if save_grounded:
        _save_grounded(corpus, save_grounded, delivery)

    def data() -> dict[str, Any]:
        return {**result.to_json(), **({"comparison": comparison.to_json()} if comparison else {})}

    def report() -> "Report":
        from nerdiag.reports.content.evaluation import evaluation_report

        dataset, full = Path(gold).stem, delivery.report_path is not None
        return evaluation_report(
            result, dataset, comparison, data=data() if full or delivery.as_json else {}, full=full
        )

    delivery.emit(report, data, result.notices, {**options.to_json(), **settings})


def _refuse(flags: dict[str, Any], why: str) -> None:
    for name, value in flags.items():
        if value:
            raise InputError(f"--{name.replace('_', '-')} {why}.", code="bad-option")


def _save_grounded(corpus: "Corpus", path: Path, delivery: Delivery) -> None:
    from nerdiag.analyses.evaluation.llm.layers import grounded_layers
    from nerdiag.core.atomic import refuse_inputs
    from nerdiag.loading.output import save

    if not (names := grounded_layers(corpus)):
        raise InputError("--save-grounded needs answers to ground. Give --llm PATH.", code="bad-option")
    refuse_inputs(path, (origin.path for origin in delivery.origins))
    warn(save(corpus.select(layers=names), path, "jsonl"))
    click.echo(f"Wrote {path}", err=True)


def _run_manifest(
    path: str,
    options: LoadOptions,
    delivery: Delivery,
    grounding: Literal["first", "all"],
    group: str | None,
    settings: dict[str, Any],
) -> None:
    from nerdiag.analyses.evaluation.suite import evaluate_manifest
    from nerdiag.reports.content.evaluation_suite import suite_report

    with progress_bar() as progress:
        suite = evaluate_manifest(path, options=options, grounding=grounding, progress=progress, **settings)
    delivery.cite(suite.origins)
    data = suite.to_json(group)
    chosen = {**options.to_json(), **settings, "group": group}
    delivery.emit(lambda: suite_report(suite, group, data), lambda: data, suite.notices, chosen)
