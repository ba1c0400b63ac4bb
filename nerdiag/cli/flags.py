"""A command's flags, made from its job's options record, and the arguments that several commands take."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nerdiag.api.options import InputOptions, Options
from nerdiag.core.flags import OptionFlag
from nerdiag.core.shell import expanded

Command = Callable[..., None]
Decorator = Callable[[Command], Command]
_PREFIX = "option_"


class _WholeNumber(click.IntRange):
    """Also `3.0`, as a script may write it."""

    name = "whole number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        value = re.sub(r"\.0+$", "", str(value))
        return super().convert(value, param, ctx)


class _Target(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "-":
            self.fail("nerdiag cannot write this to standard output. Name a file or folder.", param, ctx)
        return super().convert(value, param, ctx)


TARGET = _Target(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")
project_argument = click.argument("paths", metavar="PROJECT", help="A .nerdiag file.")


def paths_argument(
    help: str = "Files, folders, zips or one project. NAME=PATH names the annotator.",
    metavar: str = "PATH...",
) -> Decorator:
    """Any number of paths. They are optional if `metavar` is in brackets, or if a plan names them."""

    def required(context: click.Context, argument: click.Parameter, paths: tuple[str, ...]) -> Any:
        if not (paths or metavar[0] == "[" or isinstance(context.params.get(_PREFIX + "plan"), str)):
            raise click.MissingParameter(ctx=context, param=argument)
        return expanded(paths)

    return click.argument("paths", nargs=-1, callback=required, metavar=metavar, help=help)


def with_options(record: type[Options]) -> Decorator:
    """Add a flag for each of the record's fields to a command, which gets them as one `options`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            source, given = click.get_current_context().get_parameter_source, {}
            for name, flag in record.flags().items():
                value = arguments.pop(_PREFIX + name)
                if source(_PREFIX + name) is click.ParameterSource.COMMANDLINE:
                    given[name] = flag.read(value)
            command(options=record(**given), **arguments)

        decorated: Command = run
        for name, flag in reversed(record.flags().items()):
            spelling = [f"{flag.name}/--no-{flag.name[2:]}" if flag.declared == bool | None else flag.name]
            option = click.option(
                *["-o"] * (name == "output"), *spelling, _PREFIX + name, **_settings(name, flag)
            )
            decorated = option(decorated)
        return decorated

    return decorate


def _settings(name: str, flag: OptionFlag) -> dict[str, Any]:
    """The keywords of `click.option`. A default is only there for `--help` to show."""
    if flag.holds(bool):
        return {"help": flag.help, "is_flag": True, "default": None}
    settings: dict[str, Any] = {"help": flag.help, "multiple": flag.is_repeated, "required": flag.required}
    settings["metavar"] = f"[{'|'.join(flag.choices)}]" if flag.choices else flag.metavar or None
    if flag.default not in (None, "", (), {}) and name not in InputOptions.flags():
        settings["default"] = flag.write(flag.default)[1:] if flag.is_repeated else flag.default
    if flag.limits:
        settings |= {"type": _WholeNumber(*flag.limits), "metavar": "N"}
    elif name in ("output", "trace"):
        # As typed, since a closing slash asks for a folder.
        settings["type"] = _Target()
    elif " " in flag.metavar:
        settings["nargs"] = 2
    return settings
