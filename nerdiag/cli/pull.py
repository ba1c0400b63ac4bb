"""`nerdiag pull`."""

from functools import partial
from pathlib import Path
from typing import Any, Literal

import click

from nerdiag.api.options import InputOptions
from nerdiag.cli.console import with_progress
from nerdiag.cli.flags import TARGET, with_options
from nerdiag.cli.signing_in import signed_in
from nerdiag.core.project_suffix import is_project


@click.command()
@click.argument(
    "source",
    metavar="ADDRESS",
    help="The project's address in your browser. Or a pulled file to renew, or a .nerdiag project to reload.",
)
@click.option("-o", "--output", type=TARGET, help="The file: .json for Label Studio, .zip for doccano.")
@click.option(
    "--missing",
    type=click.Choice(["keep", "drop"]),
    help="Project: what becomes of work that the server no longer has. By default it is kept.",
)
@with_options(InputOptions)
def command(
    source: str, output: Path | None, missing: Literal["keep", "drop"] | None, options: InputOptions
) -> None:
    from nerdiag.api import pull as jobs

    is_address = "://" in source or not (is_project(source) or Path(source).is_file())
    if is_address:
        jobs.parse_address(source)
    if is_address != bool(output):
        raise click.UsageError(
            "Give the file to write, with -o." if is_address else "-o goes with an address alone."
        )
    # A reload may raise questions, which these answer.
    choices = options.loading.to_json() | ({"missing": missing} if missing else {})
    if choices and (is_address or not is_project(source)):
        flag = "--missing" if missing else InputOptions.flags()[min(choices)].name
        raise click.UsageError(f"{flag} goes with a .nerdiag project alone.")
    if output:
        click.echo(signed_in(partial(jobs.pull, source, output), {}))
    elif is_project(source):
        _reload(source, choices)
    else:
        files = jobs.required_pulled(source, jobs.pulled_among([source]))
        click.echo(signed_in(partial(jobs.pull_again, files), {})[0])


def _reload(path: str, choices: dict[str, Any]) -> None:
    from nerdiag.api import pull as jobs
    from nerdiag.api.project import Project

    with Project.open(path) as project:
        files = jobs.required_pulled(path, project._pulled())
        for fetched in signed_in(partial(jobs.pull_again, files), {}):
            click.echo(fetched)
        said = with_progress(lambda _, __, bar: project.reload(pull=False, progress=bar, **choices), (), ())
        click.echo("\n".join(said))
