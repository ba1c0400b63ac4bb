"""`nerdiag merge`: one layer from many, or a project's gold."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import click

from nerdiag.cli.console import print_json, progress_bar, warn
from nerdiag.cli.flags import TARGET, json_option, seed_option, target_option
from nerdiag.cli.inputs import is_one_project, paths_argument, read_inputs, with_load_options
from nerdiag.cli.write_flags import BY_SUFFIX, with_write_options
from nerdiag.core.atomic import refuse_inputs, replacing
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion
from nerdiag.core.wording import count
from nerdiag.formats.options import WriteOptions
from nerdiag.loading.options import LoadOptions

if TYPE_CHECKING:
    from nerdiag.project.outcomes.gold import Gold

OpenSites = Literal["stop", "skip-documents", "omit", "vote", "consensus"]


@click.command()
@paths_argument
@target_option()
@click.option(
    "--method",
    type=click.Choice(["consensus", "vote"]),
    help="By default, consensus. For a project, it fills the sites that are still open.",
)
@click.option("--to", metavar="FORMAT", help="jsonl, conll, brat or another. By default, by suffix.")
@click.option(
    "--open-sites",
    type=click.Choice(get_args(OpenSites)),
    help="Project: what becomes of open sites. By default they stop it.",
)
@click.option("--no-single", is_flag=True, help="Project: leave out text that only one annotator covers.")
@click.option(
    "--trace", type=TARGET, metavar="FILE.csv", help="Project: write where each gold span comes from."
)
@seed_option("the consensus model's folds")
@json_option
@with_write_options
@with_load_options
def command(
    paths: Sequence[str],
    target: Path,
    method: Literal["vote", "consensus"] | None,
    to: str | None,
    open_sites: OpenSites | None,
    no_single: bool,
    trace: Path | None,
    seed: int,
    as_json: bool,
    writing: WriteOptions,
    options: LoadOptions,
) -> None:
    """Merge annotators into one gold layer, or export a project's gold."""
    from nerdiag.corpus.edits import for_comparison
    from nerdiag.formats.registry import get_format
    from nerdiag.loading.output import placed, render, write_output
    from nerdiag.project.outcomes.automatic_gold import merge_with_omissions

    to = get_format(to or BY_SUFFIX.get(target.suffix.lower(), "jsonl")).name
    gold = None
    with progress_bar() as progress:
        if is_one_project(paths):
            _check_project_flags(options, method, open_sites, trace, target)
            policy = open_sites or method or "stop"
            gold = _project_gold(Path(paths[0]), policy, not no_single, to == "jsonl", seed, progress)
            merged, omissions, made = gold.corpus, gold.omissions, "the project's gold"
        elif open_sites or no_single or trace:
            raise InputError(
                "--open-sites, --no-single and --trace need a .nerdiag project.", code="bad-option"
            )
        else:
            corpus = for_comparison(read_inputs(paths, options, portion(progress, 0.0, 0.1)))
            method = method or "consensus"
            merged, omissions = merge_with_omissions(corpus, method, seed, portion(progress, 0.1, 1.0))
            made = f"the {method} of {count(len(corpus.names('annotator')), 'annotator')}"
    inputs = [*paths, *(origin.path for origin in merged.origins)]
    for written in filter(None, (target, trace)):
        refuse_inputs(written, inputs)
    output = render(merged, to, writing)
    warn(notices := [*merged.notices, *output.losses])
    files = list(placed(output, target))
    # The trace is written aside first, so that a failure of either leaves both as they were.
    with ExitStack() as stack:
        if gold and trace:
            from nerdiag.reports.content.gold_trace import trace_report
            from nerdiag.reports.output import write_report

            warn(write_report(trace_report(gold), stack.enter_context(replacing(trace))))
            files.append(trace)
        warn(older := write_output(output, target, merged))
    notices += older
    documents, spans = len(merged.coverage.assignments[0]), len(merged.spans)
    if as_json:
        summary = {"format": to, "documents": documents, "spans": spans, "files": list(map(str, files))}
        print_json({**summary, **omissions.to_json(), "notices": [notice.to_json() for notice in notices]})
    else:
        click.echo(
            f"Wrote {made}, {count(spans, 'span')} in {count(documents, 'document')}, as {to}: {target}"
        )
        if omissions.dropped:
            click.echo(f"The vote dropped {count(len(omissions.dropped), 'span')}; --json lists them all.")


def _check_project_flags(
    options: LoadOptions, method: str | None, open_sites: str | None, trace: Path | None, target: Path
) -> None:
    from nerdiag.reports.output import check_extension

    if flags := options.to_flags():
        message = f"{flags[0]} does not apply to a project's gold. Change labels and layers in the project."
        raise InputError(message, code="bad-option")
    if method and open_sites and method != open_sites:
        raise InputError("--method and --open-sites contradict each other. Give one.", code="bad-option")
    if trace:
        check_extension(trace)
        if trace.resolve() == target.resolve():
            raise InputError("--trace and -o name the same file. Choose another name.", code="bad-option")


def _project_gold(
    path: Path, open_sites: OpenSites, single: bool, with_origins: bool, seed: int, progress: Progress
) -> "Gold":
    from nerdiag.project.outcomes.gold import derive_gold
    from nerdiag.project.project import ProjectFile

    with ProjectFile.open(path, read_only=True, progress=portion(progress, 0.0, 0.1)) as project:
        return derive_gold(
            project.adjudication,
            open_sites=open_sites,
            single=single,
            seed=seed,
            with_origins=with_origins,
            progress=portion(progress, 0.1, 1.0),
        )
