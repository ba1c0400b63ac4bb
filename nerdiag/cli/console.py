"""What a command prints: JSON on stdout, and notices and progress on stderr."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

import click
import ujson

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, silent
from nerdiag.core.questions import Question
from nerdiag.core.shell import shell_line
from nerdiag.core.wording import listing

BAD_INPUT = 2
T = TypeVar("T")
_NOTICES_OF_A_KIND = 3
_ITEMS_AT_ONCE = 500


def print_json(value: Mapping[str, Any]) -> None:
    """As ASCII, which survives any console encoding. `json` takes four times as long over a crowd's pairs."""
    # All is encoded before any is printed, so that a failure leaves no half of an object.
    for piece in list(_json_pieces(value)):
        sys.stdout.write(piece)
    print(flush=True)


def _json_pieces(value: Mapping[str, Any]) -> Iterator[str]:
    """A long list goes in parts, since encoding and printing each take a copy of what they are given."""
    yield "{"
    for number, (key, item) in enumerate(value.items()):
        yield f"{', ' * bool(number)}{_dumps(key)}: "
        if isinstance(item, list | Iterator):
            items, comma = iter(item), ""
            yield "["
            while part := list(islice(items, _ITEMS_AT_ONCE)):
                yield comma + _dumps(part)[1:-1]
                comma = ", "
            yield "]"
        else:
            yield _dumps(item)
    yield "}"


def _dumps(value: Any) -> str:
    return ujson.dumps(
        value, allow_nan=False, default=plain, escape_forward_slashes=False, separators=(", ", ": ")
    )


def warn(notices: Iterable[Notice]) -> None:
    """Print notices on stderr: the first few of each kind, and how many more there are."""
    by_code: dict[str, list[Notice]] = {}
    for notice in notices:
        by_code.setdefault(notice.code, []).append(notice)
    for code, own in by_code.items():
        group = _said_once(own)
        for notice in group[:_NOTICES_OF_A_KIND]:
            click.echo(f"{notice.level}: {notice}", err=True)
        if (more := len(group) - _NOTICES_OF_A_KIND) > 0:
            click.echo(
                f"{group[0].level}: and {more:,} more of this kind ({code}); --json lists them all.", err=True
            )


def _said_once(notices: Sequence[Notice]) -> list[Notice]:
    """The same information about several whole files becomes one notice that lists them."""
    alike: dict[str | int, list[Notice]] = {}
    for number, one in enumerate(notices):
        is_about_file = one.level == "info" and one.file is not None and one.line is None
        alike.setdefault(one.message if is_about_file else number, []).append(one)
    return [
        replace(
            own[0], file=listing(list(dict.fromkeys(str(one.file) for one in own)), _NOTICES_OF_A_KIND + 1)
        )
        if len(own) > 1
        else own[0]
        for own in alike.values()
    ]


def ask(error: InputError, arguments: Sequence[str]) -> None:
    """Print the questions that stopped a command. They name people and files, so private JSON has none."""
    if "--json" in arguments and {"--anonymise", "--no-text"}.isdisjoint(arguments):
        print_json({"notices": plain(error.notices), "questions": plain(error.questions)})
    if error.code != "questions":
        click.echo(f"Error: {error}", err=True)
    print_questions(error.questions)


def print_questions(questions: Sequence[Question]) -> None:
    """On stderr, each with the flags for its answers."""
    for question in questions:
        click.echo(f"\nQuestion: {question.message}", err=True)
        for number, choice in enumerate(question.choices, 1):
            click.echo(f"  {number}. {choice.description}\n     {shell_line(choice.flags)}", err=True)
    click.echo("\nRun the command again with the flags of your answer.", err=True)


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
