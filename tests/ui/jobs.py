"""Jobs for the tests of the worker, which imports this module."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakSet

from nerdiag.core.atomic import replace_all, replacing

_seen = WeakSet()


@dataclass(eq=False)
class Big:
    visits: list = field(default_factory=list)


def echo(value, progress):
    print("Printed by a library", flush=True)
    return value


def visit(big, progress):
    _seen.add(big)
    big.visits.append(os.getpid())
    return len(big.visits), big


def count_alive(progress):
    return len(_seen)


def change_folder(path, progress):
    os.chdir(path)


def only_layer(corpus, name, progress):
    return corpus.select(layers=[name])


def die_while_replacing(folder, progress):
    """Just as the first new file would be moved into place."""
    move = Path.replace
    Path.replace = lambda source, target: os._exit(1) if target.name == "a" else move(source, target)
    replace_all({folder / name: b"new" for name in "ab"})


def fail(error, progress):
    raise error


def crash(progress):
    os._exit(1)


def report_for_ever(progress):
    while True:
        progress("Reporting", 0.5)
        time.sleep(0.01)


def wait_for(path, progress):
    progress("Waiting", 0.5)
    while not path.exists():
        time.sleep(0.01)
    return os.getpid()


def write_for_ever(path, progress):
    with replacing(path) as scratch:
        scratch.write_text("half")
        progress("Writing", 0.5)
        time.sleep(600)
