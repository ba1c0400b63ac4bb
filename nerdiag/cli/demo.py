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
    """Open the application on a small synthetic corpus."""
    launch(demo=True, screenshot=screenshot)
