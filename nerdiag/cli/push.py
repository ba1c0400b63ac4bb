"""`nerdiag push`."""

from functools import partial
from typing import Any

import click

from nerdiag.api import push as jobs
from nerdiag.cli import signing_in
from nerdiag.cli.flags import project_argument, with_options
from nerdiag.core.errors import InputError


@click.command()
@project_argument
@click.option("--yes", is_flag=True, help="Push without being asked.")
@click.option("--dry-run", is_flag=True, help="Only show what would be done.")
@with_options(jobs.PushOptions)
def command(paths: str, options: jobs.PushOptions, yes: bool, dry_run: bool) -> None:
    typed: dict[str, Any] = {}
    push = signing_in.signed_in(partial(jobs.plan, paths, options), typed)
    click.echo(push)
    if dry_run or not push.writes:
        return
    if not yes and not signing_in.at_terminal():
        raise InputError("Nothing was pushed. To do the above, run it again with --yes.", code="unconfirmed")
    if yes or signing_in.agrees("Push this?"):
        click.echo(f"\n{signing_in.signed_in(partial(jobs.send, push), typed)}")
    else:
        click.echo("Nothing was pushed.")
