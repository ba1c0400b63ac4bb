"""`nerdiag demo`."""

from pathlib import Path
from typing import Annotated

import typer

from nerdiag.cli.open import launch


def command(
    screenshot: Annotated[
        Path | None, typer.Option(help="Test the installation: visit every page, save this picture and quit.")
    ] = None,
) -> None:
    """Open the application on a small synthetic corpus."""
    launch(demo=True, screenshot=screenshot)
