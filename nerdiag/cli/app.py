"""The table of commands, and the one place where failures become messages and exit codes."""

import importlib
from typing import Any

import click

from nerdiag import __version__
from nerdiag.api.jobs import JOBS
from nerdiag.cli.output import ARGUMENTS
from nerdiag.core.errors import NerdiagError
from nerdiag.core.garbage import rare_collections

BAD_INPUT = 2
INTERRUPTED = 130
# Fewer than while reading, since a command may be the application, which runs for hours.
_ALLOCATIONS_PER_SWEEP = 200_000

_COMMANDS = ("open", "demo", *JOBS)


class _Commands(click.Group):
    """Each command is the `command` of the module with its name, which is imported on demand."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # A misspelt name loads them all, so that Click can suggest the nearest.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            command = importlib.import_module(f"nerdiag.cli.{name}").command
            command.short_help = command.help
            self.add_command(command, name)
        return super().get_command(ctx, cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ARGUMENTS.set(tuple(args))
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with rare_collections(_ALLOCATIONS_PER_SWEEP):
                return super().invoke(ctx)
        except NerdiagError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)  # Click's own 1 would pass for a failed gate.


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"show_default": True})
@click.version_option(__version__, message="nerdiag %(version)s", help="Print the version and stop.")
@click.pass_context
def app(context: click.Context) -> None:
    """Measure, explain and settle disagreement in NER datasets. With no command, the application opens."""
    if context.invoked_subcommand is None:
        from nerdiag.cli.open import launch

        launch()
