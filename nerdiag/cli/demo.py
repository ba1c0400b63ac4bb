"""`nerdiag demo`."""

from pathlib import Path

import click

from nerdiag.cli.flags import TARGET
from nerdiag.cli.open import launch
from nerdiag.core.atomic import replace_all
from nerdiag.core.errors import OutputError
from nerdiag_resources import demo_folder


@click.command()
@click.option(
    "--copy", "folder", type=TARGET, metavar="FOLDER", help="Copy the demo's files here, and open no window."
)
@click.option(
    "--screenshot", type=TARGET, help="Test the installation: visit every page, save this picture and quit."
)
def command(folder: Path | None, screenshot: Path | None) -> None:
    if folder:
        _copy_to(folder)
    else:
        launch(demo=True, screenshot=screenshot)


def _copy_to(folder: Path) -> None:
    demo = demo_folder()
    files = {folder / path.relative_to(demo): path.read_bytes() for path in demo.rglob("*") if path.is_file()}
    if taken := [path for path in sorted(files) if path.exists()]:
        raise OutputError(f"{taken[0]} is there already. Name a new folder for the demo's files.")
    replace_all(files)
    click.echo(f"Copied the demo's {len(files)} files to {folder}.")
