"""`nerdiag open`, and the one place where the command line imports the application."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from nerdiag.api.options import InputOptions
from nerdiag.cli.flags import paths_argument, with_options
from nerdiag.core.errors import NerdiagError

_ON_LINUX = (
    "On Debian or Ubuntu, run: sudo apt install libegl1 libgl1 libxkbcommon0 libdbus-1-3 libfontconfig1 "
    "libglib2.0-0"
)
_ELSEWHERE = 'If the system is too old for it, run: pip install "pyside6-essentials<6.9"'


@click.command()
@paths_argument("Files, folders, a zip or a project.", "[PATH]...")
@with_options(InputOptions)
def command(paths: Sequence[str], options: InputOptions) -> None:
    launch(paths, options.to_json())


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
        remedy = _ON_LINUX if sys.platform == "linux" else _ELSEWHERE
        raise NerdiagError(f"Qt cannot be loaded: {error}. {remedy}") from error
    sys.exit(run(paths, choices, demo=demo, screenshot=screenshot))
