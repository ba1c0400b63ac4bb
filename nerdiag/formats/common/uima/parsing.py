"""From files to layered texts. A large input is parsed ahead, on all cores.

Only this step of reading gains from that: its result takes a twentieth as long to receive as to make. The
records of other formats take half as long. A file whose parsing fails, or needs more than its own bytes, is
left for its turn. So notices and errors are the same, in the same order, with any number of cores.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple, NoReturn

from nerdiag.core.cores import on_all_cores
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import MemorySource, Place, Source
from nerdiag.formats.common.uima.cas import Cas
from nerdiag.formats.common.uima.layers import LayeredText
from nerdiag.formats.options import ReadOptions

Parser = Callable[[Reading], Iterable[Cas]]
Preparer = Callable[[Reading], Parser]
"""Looks up what lies beside a file, and gives a parser that needs only the file itself."""

# Two to five seconds of parsing. Starting the processes takes about one.
_WORTH_PROCESSES = 48 * 1024**2
_BYTES_IN_BATCH = 1024**2
# A tree of elements takes over ten times its file's size.
_BYTES_AT_ONCE = 48 * 1024**2
_AHEAD = "parsed ahead"


class _Task(NamedTuple):
    parse: Parser
    options: ReadOptions
    name: str
    encoding: str | None
    data: bytes


_Parsed = tuple[list[LayeredText], list[Notice]]


class _Alone(MemorySource):
    def companion(self, path: Place) -> NoReturn:
        raise LookupError(path)


def layered(reading: Reading, parse: Parser, prepare: Preparer | None = None) -> list[LayeredText]:
    if not (parsed := reading.memo.get(_AHEAD, {}).pop(reading.source, None)):
        return [LayeredText.of(cas, reading.options.label_field or "") for cas in parse(reading)]
    if prepare:
        prepare(reading)  # The file gets its companions.
    texts: list[LayeredText] = parsed[0]
    reading.notices += parsed[1]
    return texts


def parse_ahead(reading: Reading, files: Sequence[tuple[Source, Parser, Preparer | None]]) -> None:
    """Parse files that `layered` will be asked for, with this reading's options, if they are large enough."""
    sizes = [_size(source) for source, *_ in files]
    if sum(sizes) < _WORTH_PROCESSES:
        return
    tasks: dict[Source, _Task] = {}
    for source, parse, prepare in files:
        companions = len(source.companions)
        with suppress(Exception):
            own = prepare(replace(reading, source=source, notices=[])) if prepare else parse
            tasks[source] = _Task(own, reading.options, source.name, source.encoding, source.data)
        del source.companions[companions:]
    done = on_all_cores(_parse_batch, list(_batches(tasks.values())), most=_BYTES_AT_ONCE // max(sizes))
    reading.memo[_AHEAD] = dict(zip(tasks, chain.from_iterable(done), strict=False))


def _size(source: Source) -> int:
    try:
        return len(source.data)
    except InputError:
        return 0


def _batches(tasks: Iterable[_Task]) -> Iterator[list[_Task]]:
    batch, size = [], 0
    for task in tasks:
        batch.append(task)
        if (size := size + len(task.data)) >= _BYTES_IN_BATCH:
            yield batch
            batch, size = [], 0
    yield from filter(None, [batch])


def _parse_batch(tasks: list[_Task]) -> list[_Parsed | None]:
    return list(map(_parse_alone, tasks))


def _parse_alone(task: _Task) -> _Parsed | None:
    source = _Alone(Path(task.name), task.encoding)
    source.name, source.data = task.name, task.data
    reading = Reading(source, task.options)
    try:
        texts = layered(reading, task.parse)
    except Exception:
        return None
    untouched = Reading(source, task.options, notices=reading.notices)
    return (texts, reading.notices) if reading == untouched and not source.notices else None
