"""Jobs for the tests of the worker, which imports this module."""

import os
import time
from dataclasses import dataclass, field
from weakref import WeakSet

from nerdiag.core.atomic import replacing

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
