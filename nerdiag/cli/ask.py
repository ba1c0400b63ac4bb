"""`nerdiag ask`."""

from pathlib import Path

import click

from nerdiag.cli.flags import TARGET, project_argument


@click.command()
@project_argument
@click.option("-o", "--output", type=TARGET, required=True, help="The .html file to write.")
@click.option("--notes", is_flag=True, help="Show your note on each flagged place.")
@click.option("--message", default="", help="A few words for the top of the page.")
def command(paths: str, output: Path, notes: bool, message: str) -> None:
    from nerdiag.api.project import Project

    with Project.open(paths) as project:
        click.echo("\n".join(project.ask(output, notes=notes, message=message)))
