"""The table of commands, and the one place where failures become messages and exit codes."""

import functools
import importlib
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from nerdiag import __version__
from nerdiag.base.collecting import rare_collections
from nerdiag.base.errors import NerdiagError
from nerdiag.cli.output import ARGUMENTS

BAD_INPUT = 2
# Fewer than while reading, since a command may be the application, which runs for hours.
_ALLOCATIONS_PER_SWEEP = 200_000

_COMMANDS = (
    *("open", "demo"),
    *("agree", "disagreements", "compare", "merge"),
    *("feedback", "guideline", "log", "rework"),
    *("audit", "suspects", "split", "subwords", "convert"),
    *("evaluate", "forecast", "curve"),
)


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ARGUMENTS.set(tuple(args))
        return super().parse_args(ctx, args)


app = typer.Typer(cls=_Commands, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _with_messages(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            with rare_collections(_ALLOCATIONS_PER_SWEEP):
                command(**arguments)
        except NerdiagError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(BAD_INPUT) from error

    return run


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and stop.")] = False,
) -> None:
    """Measure, explain and settle disagreement in NER datasets. With no command, the application opens."""
    if version:
        typer.echo(f"nerdiag {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from nerdiag.cli.open import open_empty

        _with_messages(open_empty)()


for _name in _COMMANDS:
    _command = importlib.import_module(f"nerdiag.cli.{_name}").command
    app.command(_name, short_help=_command.__doc__.splitlines()[0])(_with_messages(_command))
