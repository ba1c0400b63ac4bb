"""The table of commands, and the one place where failures become messages and exit codes."""

import importlib
from typing import Any

import click

from nerdiag import __version__
from nerdiag.core.errors import InputError, NerdiagError

INTERRUPTED = 130

_COMMANDS = {
    "open": "Open files or a project in the application.",
    "demo": "Open the application on a small synthetic corpus.",
    "pull": "Fetch a project from a running Label Studio or doccano, or fetch it again.",
    "inspect": "Show what would be read, as whose work, and what is in doubt.",
    "agree": "Measure how well annotators agree.",
    "disagreements": "List and classify disagreements, and find the guideline's gaps.",
    "compare": "Test whether agreement changed from round to round.",
    "merge": "Merge annotators into one gold layer, or export a project's gold.",
    "push": "Put a project's gold and rework onto its tasks in Label Studio. It asks first.",
    "ask": "Write a project's flagged sites as one web page, for a colleague's second opinion.",
    "answers": "Take the answers from such a page into the project.",
    "agenda": "A project's agenda for a guideline meeting, as one page that names no annotator.",
    "feedback": "Write a sheet for each annotator: scores against gold, and their most costly habits.",
    "guideline": "An addendum to the guideline: a project's rules with examples, and the open questions.",
    "log": "A project's decision log: every step, and the decisions in force.",
    "rework": "Write for each annotator the documents that a rule or flag touches, "
    "with the settled spans in.",
    "audit": "Statistics of a dataset, and what would hurt a model or inflate its score.",
    "fix": "Write a copy of the files with the audit's fixes made, and leaks or duplicates dropped.",
    "diff": "Show what changed between two versions of a dataset, and what that does to models' scores.",
    "suspects": "Rank likely label errors, each with a fix and a reason.",
    "split": "Divide a dataset into train, dev and test, without leaks and with the labels spread evenly.",
    "subwords": "Show the pieces and labels that a transformer gets, and count the entities that break.",
    "convert": "Convert annotations to another format, or to a project.",
    "evaluate": "Score models against gold, and show where they fail.",
    "forecast": "Predict the rows whose target is empty, with intervals whose coverage is measured.",
    "curve": "Is more annotation worth it? The CPU tagger's learning curve, by label.",
}
"""Each command's summary. It stands here so that `--help` need not import every command."""


class _Commands(click.Group):
    """Each command is the `command` of the module with its name, which is imported on demand."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # A misspelt name loads them all, so that Click can suggest the nearest.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            command = importlib.import_module(f"nerdiag.cli.{name}").command
            command.help = _COMMANDS[name]
            self.add_command(command, name)
        return super().get_command(ctx, cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = tuple(args)  # For reports to cite.
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NerdiagError as error:
            from nerdiag.cli.console import BAD_INPUT, ask

            if isinstance(error, InputError) and error.questions:
                ask(error, ctx.meta["arguments"])
            else:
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
    elif context.invoked_subcommand not in ("open", "demo"):
        from nerdiag.cli.tuning import keep_freed_memory, let_idle_threads_sleep

        keep_freed_memory()
        let_idle_threads_sleep()
