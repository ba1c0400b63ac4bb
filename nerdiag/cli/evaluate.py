"""`nerdiag evaluate`: how well systems reproduce gold, and where they fail."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from nerdiag.base.errors import InputError
from nerdiag.base.progress import portion
from nerdiag.cli.console import progress_bar, warn
from nerdiag.cli.flags import Bootstrap, Seed, comma_separated, option
from nerdiag.cli.inputs import is_project, with_load_options
from nerdiag.cli.output import Delivery, with_delivery
from nerdiag.cli.projects import layers_with_gold
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.reports.model import Report


Names = list[str] | None


@with_delivery
@with_load_options
def command(
    gold: Annotated[
        str, typer.Argument(metavar="GOLD", help="A file, folder, zip, project or manifest (.toml).")
    ],
    predictions: Annotated[
        Names, typer.Argument(metavar="PRED...", help="Each system's output. NAME=PATH names the system.")
    ] = None,
    *,
    options: LoadOptions,
    delivery: Delivery,
    train: Annotated[
        Names, option("--train", "PATH", "What the systems were trained on. Repeatable.")
    ] = None,
    task: Annotated[
        Literal["ner", "ie", "gmner"], typer.Option(help="Spans, tuples, or spans with boxes.")
    ] = "ner",
    critical: Annotated[Names, option("--critical", "A,B", "The labels whose errors matter most.")] = None,
    by: Annotated[Names, option("--by", "A,B", "Also bucket by these fields of the documents.")] = None,
    buckets: Annotated[int, typer.Option(min=2, max=50, help="Buckets for each attribute.")] = 4,
    compare: Annotated[
        tuple[str, str] | None, option("--compare", "A B", "Compare these systems instead of the best two.")
    ] = None,
    annotators: Annotated[
        Names, option("--annotators", "PATH", "The work behind the gold, to score disputed spans apart.")
    ] = None,
    group: Annotated[str | None, option("--group", "FIELD", "Group a manifest's systems by a field.")] = None,
    llm: Annotated[Names, option("--llm", "PATH", "A language model's raw answers. Repeatable.")] = None,
    grounding: Annotated[
        Literal["first", "all"], typer.Option(help="Which occurrences a listed string marks.")
    ] = "first",
    save_grounded: Annotated[
        Path | None, option("--save-grounded", "FILE", "Write the grounded answers as JSONL layers.")
    ] = None,
    mode: Annotated[Literal["offsets", "strings"] | None, typer.Option(help="ie: what is compared.")] = None,
    duplicates: Annotated[
        Literal["multiset", "set", "multi-match"] | None,
        typer.Option(help="ie, gmner: whether repeats count."),
    ] = None,
    unseen: Annotated[Names, option("--unseen", "A,B", "ie: score these types apart, as unseen.")] = None,
    symmetric: Annotated[Names, option("--symmetric", "A,B", "ie: relations without direction.")] = None,
    boxes: Annotated[Path | None, option("--boxes", "DIR", "gmner: the gold boxes.")] = None,
    box_scale: Annotated[
        float | None, option("--box-scale", "N", "gmner: predicted boxes run from 0 to N.")
    ] = None,
    iou_inclusive: Annotated[
        bool, typer.Option("--iou-inclusive", help="gmner: an IoU of 0.5 counts.")
    ] = False,
    types: Annotated[Literal["coarse", "fine"] | None, typer.Option(help="gmner: which types count.")] = None,
    bootstrap: Bootstrap = 1000,
    seed: Seed = 0,
) -> None:
    """Score models against gold, and show where they fail."""
    for_tuples: dict[str, Any] = {
        "mode": mode,
        "duplicates": duplicates,
        "unseen": comma_separated(unseen),
        "symmetric": comma_separated(symmetric),
        "boxes": boxes,
        "box_scale": box_scale,
        "iou_inclusive": iou_inclusive,
        "types": types,
    }
    settings: dict[str, Any] = {"bootstrap": bootstrap, "seed": seed}
    for_one = {"compare": compare, "annotators": annotators, "save_grounded": save_grounded}
    if task != "ner":
        from nerdiag.cli.evaluate_tuples import run

        others = {"critical": critical, "by": by, "group": group, "buckets": buckets != 4}
        _refuse({**for_one, **others, "grounding": grounding != "first"}, "applies only to --task ner")
        given: dict[str, Any] = {"train": train or [], "llm": llm or [], **for_tuples, **settings}
        run(gold, predictions or [], task=task, options=options, delivery=delivery, **given)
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
    from nerdiag.evaluation.analysis import evaluate
    from nerdiag.evaluation.inputs import load_training, load_with_systems

    with progress_bar() as progress:
        corpus = load_with_systems(
            layers_with_gold(gold, options, portion(progress, 0, 0.1)) if is_project([gold]) else gold,
            predictions or [],
            options,
            portion(progress, 0.1, 0.5),
            annotators=annotators or [],
            llm=llm or [],
            grounding=grounding,
        )
        training = load_training(train, options, portion(progress, 0.5, 0.6)) if train else None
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

        people = corpus.names("annotator")
        full = delivery.report_path is not None
        return evaluation_report(
            result, Path(gold).stem, comparison, data=data(), annotators=people, full=full
        )

    delivery.emit(report, data, result.notices, {**options.to_json(), **settings})


def _refuse(flags: dict[str, Any], why: str) -> None:
    for name, value in flags.items():
        if value:
            raise InputError(f"--{name.replace('_', '-')} {why}.", code="bad-option")


def _save_grounded(corpus: "Corpus", path: Path, delivery: Delivery) -> None:
    from nerdiag.base.atomic import refuse_inputs
    from nerdiag.evaluation.llm.layers import grounded_layers
    from nerdiag.loading.saving import save

    if not (names := grounded_layers(corpus)):
        raise InputError("--save-grounded needs answers to ground. Give --llm PATH.", code="bad-option")
    refuse_inputs(path, (origin.path for origin in delivery.origins))
    warn(save(corpus.select(layers=names), path, "jsonl"))
    typer.echo(f"Wrote {path}", err=True)


def _run_manifest(
    path: str,
    options: LoadOptions,
    delivery: Delivery,
    grounding: Literal["first", "all"],
    group: str | None,
    settings: dict[str, Any],
) -> None:
    from nerdiag.evaluation.suite import evaluate_manifest
    from nerdiag.reports.content.evaluation_suite import suite_report

    with progress_bar() as progress:
        suite = evaluate_manifest(path, options=options, grounding=grounding, progress=progress, **settings)
    delivery.cite(suite.origins)
    data = suite.to_json(group)
    chosen = {**options.to_json(), **settings, "group": group}
    delivery.emit(lambda: suite_report(suite, group, data), lambda: data, suite.notices, chosen)
