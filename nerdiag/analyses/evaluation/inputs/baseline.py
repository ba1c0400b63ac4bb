"""Which system a gate compares the others with."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.joining import free_name
from nerdiag.loading.added.layers import named_data
from nerdiag.loading.added.names import path_names
from nerdiag.loading.paths import is_path, parse_input


class Baseline(NamedTuple):
    """A system's name. `added` has its `NAME=PATH` or data, if it is not among the predictions."""

    name: str
    added: tuple[Any, ...] = ()

    def layer_in(self, corpus: Corpus) -> str:
        # Of two layers with one name, either may be the one that got a number.
        if self.added and free_name([self.name], [self.name]) in corpus.names():
            message = f"Another layer is named {self.name} too. Name the baseline: --baseline NAME=PATH."
            raise InputError(message, code="same-name")
        if self.name not in corpus.names():
            message = (
                f"The baseline '{self.name}' is neither one system nor the path of one. Choose from: "
                f"{listing(corpus.names('model'), 12)}."
            )
            raise InputError(message, code="unknown-layer")
        return self.name


def baseline_among(given: Any, sources: Sequence[Any]) -> Baseline:
    """`given` is a system's name, one of the `sources` of predictions and answers, another path, or data."""
    if not is_path(given):
        data = named_data([given], "baseline", taken=())
        if len(data) != 1:
            raise InputError(f"The baseline is one system, not {listing(list(data))}.", code="bad-option")
        return Baseline(next(iter(data)), (data,))
    own, inputs = parse_input(given), [parse_input(each) for each in sources if is_path(each)]
    paths = [each.path for each in inputs]
    names = [each.name or name for each, name in zip(inputs, path_names(paths), strict=True)]
    if given in names or not (own.name or os.path.exists(own.path)):  # noqa: PTH110 (never raises)
        return Baseline(given)
    resolved = [path.resolve() for path in paths]
    if own.path.resolve() in resolved:
        return Baseline(names[resolved.index(own.path.resolve())])
    if own.path.resolve().parent in resolved:
        return Baseline(own.path.stem)
    name = own.name or free_name([path_names([*paths, own.path])[-1], "baseline"], names)
    return Baseline(name, (f"{name}={own.path}",))
