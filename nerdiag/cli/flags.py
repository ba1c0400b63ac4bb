"""Flags that several commands take, and the means to declare and read them."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any

import typer

Command = Callable[..., None]

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, typer.Option("--seed", min=0, help="Seed for resampling.")]
Bootstrap = Annotated[
    int, typer.Option("--bootstrap", min=0, help="Replicates behind each interval; 0 for none.")
]
Width = Annotated[
    float, typer.Option("--width", help="Say how many more documents an F1 interval this wide needs.")
]


def option(flag: str, metavar: str, description: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=description)


def comma_separated(entries: Iterable[str] | None) -> list[str]:
    return [name.strip() for entry in entries or () for name in entry.split(",") if name.strip()]


def with_flags(
    command: Command, parameter: str, flags: Mapping[str, tuple[Any, Any]], build: Callable[..., object]
) -> Command:
    """Show Typer these flags, as (annotation, default), in place of the parameter that `build` makes."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        value = build(**{name: arguments.pop(name) for name in flags})
        command(**arguments, **{parameter: value})

    keyword = inspect.Parameter.KEYWORD_ONLY
    own = inspect.signature(command, eval_str=True).parameters
    parameters = [
        *(given.replace(kind=keyword) for name, given in own.items() if name != parameter),
        *(
            inspect.Parameter(name, keyword, default=default, annotation=kind)
            for name, (kind, default) in flags.items()
        ),
    ]
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {given.name: given.annotation for given in parameters}
    return run
