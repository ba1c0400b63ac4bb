"""What a command prints: JSON on stdout, and notices and progress on stderr."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click
import ujson

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, silent

T = TypeVar("T")
_NOTICES_OF_A_KIND = 3


def print_json(value: Mapping[str, Any]) -> None:
    """As ASCII, which survives any console encoding. `json` takes four times as long over a crowd's pairs."""
    text = ujson.dumps(
        value, allow_nan=False, default=plain, escape_forward_slashes=False, separators=(", ", ": ")
    )
    click.echo(text)


def warn(notices: Iterable[Notice]) -> None:
    """Print notices on stderr: the first few of each kind, and how many more there are."""
    by_code: dict[str, list[Notice]] = {}
    for notice in notices:
        by_code.setdefault(notice.code, []).append(notice)
    for code, group in by_code.items():
        for notice in group[:_NOTICES_OF_A_KIND]:
            click.echo(f"{notice.level}: {notice}", err=True)
        if (more := len(group) - _NOTICES_OF_A_KIND) > 0:
            click.echo(
                f"{group[0].level}: and {more:,} more of this kind ({code}); --json lists them all.", err=True
            )


def with_progress(run: Callable[[Any, Any, Progress], T], inputs: Any, options: Any) -> T:
    """Run a job, with a bar on stderr where that is a terminal."""
    if not sys.stderr.isatty():
        return run(inputs, options, silent)
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=1)
        return run(inputs, options, lambda stage, done: bar.update(task, description=stage, completed=done))
