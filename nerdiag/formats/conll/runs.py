"""Spans as runs of rows, and finding a tag column for each in its sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nerdiag.corpus.span import Span


@dataclass(frozen=True, slots=True)
class Run:
    """The rows `[first, stop)` in one level. A new one is for a wanted `span`, and may succeed an `old`."""

    first: int
    stop: int
    label: str
    level: int = 0
    span: Span | None = field(default=None, compare=False)
    old: "Run | None" = field(default=None, compare=False)


def arranged(
    kept: Sequence[Run], new: Sequence[Run], choices: dict[str, list[int]], *, outermost_first: bool
) -> tuple[list[Run], int]:
    """All runs of a sentence, each in one of the `choices` for its label, and how many new ones found none.

    The `kept` ones move only to make room. Where a new run does not fit, its old one stays if it can.
    """
    runs, left_out = list(kept), 0
    taken = {(run.level, row) for run in runs for row in range(run.first, run.stop)}
    for run in sorted(new, key=_priority):
        placed = _placed(run, [run.level] * bool(run.old) + choices[run.label], choices, taken)
        is_inside_out = outermost_first and placed and not _is_in_place(run) and _holds_outer(placed, runs)
        if (not placed or is_inside_out) and (
            packed := _packed([*runs, run], choices, outermost_first)
            or _packed(_distinct([*runs, run]), choices, outermost_first)
        ):
            runs = packed
            taken = {(one.level, row) for one in runs for row in range(one.first, one.stop)}
        elif placed:
            runs.append(placed)
        else:
            left_out += 1
            if run.old and (old := _placed(run.old, [run.old.level], choices, taken)):
                runs.append(old)
    return runs, left_out


def _distinct(runs: Sequence[Run]) -> list[Run]:
    """A span that two levels repeat needs only one."""
    return list({(run.first, run.stop, run.label): run for run in reversed(runs)}.values())


def _is_in_place(run: Run) -> bool:
    return run.old is not None and (run.old.first, run.old.stop) == (run.first, run.stop)


def _priority(run: Run) -> tuple[bool, bool, int, int, str]:
    return not _is_in_place(run), run.old is None, run.first - run.stop, run.first, run.label


def _holds_outer(run: Run, others: Sequence[Run]) -> bool:
    """Whether it has a shorter span of an outer level inside it."""
    return run.level > 0 and any(
        one.level < run.level and run.first <= one.first and one.stop <= run.stop
        for one in others
        if one.stop - one.first < run.stop - run.first
    )


def _placed(
    run: Run, levels: Sequence[int], choices: dict[str, list[int]], taken: set[tuple[int, int]]
) -> Run | None:
    for level in levels:
        cells = [(level, row) for row in range(run.first, run.stop)]
        if level in choices.get(run.label, levels) and taken.isdisjoint(cells):
            taken.update(cells)
            return replace(run, level=level)
    return None


def _packed(runs: Sequence[Run], choices: dict[str, list[int]], outermost_first: bool) -> list[Run] | None:
    """From left to right, a free level is found for every run unless some row has too many."""
    taken: set[tuple[int, int]] = set()
    packed = []
    for run in sorted(runs, key=lambda run: (run.first, -run.stop, run.level)):
        levels = sorted(choices[run.label]) if outermost_first else [run.level, *choices[run.label]]
        if not (placed := _placed(run, levels, choices, taken)):
            return None
        packed.append(placed if placed == run or run.span else replace(placed, old=run.old or run))
    return packed
