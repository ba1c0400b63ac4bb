"""`nerdiag demo`."""

from pathlib import Path

import click

from nerdiag.cli.flags import TARGET
from nerdiag.cli.open import launch


@click.command()
@click.option(
    "--screenshot", type=TARGET, help="Test the installation: visit every page, save this picture and quit."
)
def command(screenshot: Path | None) -> None:
    launch(demo=True, screenshot=screenshot)
