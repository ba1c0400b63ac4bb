"""`nerdiag open`, and the one place where the command line imports the application."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from nerdiag.base.errors import NerdiagError
from nerdiag.cli.inputs import with_load_options
from nerdiag.loading.options import LoadOptions


@with_load_options
def command(
    options: LoadOptions,
    paths: Annotated[
        list[str] | None, typer.Argument(help="Files, folders, a zip or a project.", metavar="[PATH]...")
    ] = None,
) -> None:
    """Open files or a project in the application."""
    launch(paths or (), options.to_json())


def open_empty() -> None:
    launch()


def launch(
    paths: Sequence[str] = (),
    choices: Mapping[str, Any] | None = None,
    *,
    demo: bool = False,
    screenshot: Path | None = None,
) -> None:
    if sys.platform == "linux":
        from nerdiag.cli.qt_libraries import check_display

        check_display()
    try:
        from nerdiag_ui.app import run
    except ImportError as error:
        raise NerdiagError(
            f"Qt cannot be loaded: {error}. On Debian or Ubuntu, run: sudo apt install libegl1 libgl1 "
            "libxkbcommon0 libdbus-1-3 libfontconfig1 libglib2.0-0"
        ) from error
    raise typer.Exit(run(paths, choices, demo=demo, screenshot=screenshot))
