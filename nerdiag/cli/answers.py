"""`nerdiag answers`."""

import click

from nerdiag.cli.flags import project_argument


@click.command()
@project_argument
@click.argument("files", nargs=-1, required=True, metavar="FILE...", help="Saved from the page of `ask`.")
def command(paths: str, files: tuple[str, ...]) -> None:
    from nerdiag.api.project import Project

    with Project.open(paths) as project:
        click.echo("\n".join(project.take_answers(*files)))
