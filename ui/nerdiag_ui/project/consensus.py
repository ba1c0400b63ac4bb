"""The consensus model, which for all but a small corpus lives in a process of its own."""

import pickle
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Lock
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.consensus.suggestions import Suggestions, suggest
from nerdiag.analyses.disagreements.sites import Sites, find_sites
from nerdiag.core.errors import NerdiagError
from nerdiag.core.progress import Progress
from nerdiag.corpus.arrays import Floats
from nerdiag.corpus.span import Spans
from nerdiag_ui.shell import apart
from nerdiag_ui.shell.tasks import holding

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_PARCEL = 200
_STAGE = "Working out suggestions"
_STOPPED = "The consensus model stopped, perhaps for lack of memory. You can decide without its suggestions."


@dataclass(frozen=True)
class Advice:
    """For each site, the suggested spans and the confidence in them."""

    spans: Sequence[Spans]
    confidence: Floats


class Model:
    """`advise` blocks, so call it in a task. If it fails or is cancelled, the next call starts afresh."""

    def __init__(self, sites: Sites) -> None:
        self._sites, self._lock = sites, Lock()
        self._first: Suggestions | None = None
        self._process: apart.Process | None = None

    def advise(self, settled: Mapping[int, Spans], progress: Progress) -> Advice:
        if self._sites.corpus.lengths.sum() <= apart.SMALL_TEXT:
            self._first = self._first or suggest(self._sites, progress=progress)
            latest = self._first.refreshed(settled) if settled else self._first
            return Advice(latest.spans, latest.confidence)
        with holding(self._lock, progress, _STAGE):
            running, self._process = self._process, None
            process = running or apart.Process(_serve)
            corpus = None if running else replace(self._sites.corpus, annotation_meta={})
            try:
                advice: Advice = process.ask((corpus, dict(settled)), _STAGE, progress)
            except BaseException as error:
                process.close()
                if isinstance(error, EOFError | OSError):
                    raise NerdiagError(_STOPPED) from error
                raise
            self._process = process
            return advice


def _serve(pipe: "Connection") -> None:
    with suppress(EOFError, ConnectionError):
        corpus, settled = apart.receive(pipe)
        first = suggest(find_sites(corpus), progress=lambda stage, done: pipe.send((stage, done)))
        while True:
            latest = first.refreshed(settled) if settled else first
            pipe.send(Advice(_Parcels(latest.spans), latest.confidence))
            _, settled = apart.receive(pipe)


class _Parcels(Sequence[Spans]):
    """Unpacked as they are asked for. All at once would stall the window for a second."""

    def __init__(self, spans: Sequence[Spans]) -> None:
        self._count = len(spans)
        self._packed = [
            pickle.dumps(spans[first : first + _PARCEL]) for first in range(0, len(spans), _PARCEL)
        ]
        self._open: dict[int, Sequence[Spans]] = {}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, site: Any) -> Any:
        parcel, place = divmod(site, _PARCEL)
        if parcel not in self._open:
            self._open[parcel] = pickle.loads(self._packed[parcel])
        return self._open[parcel][place]
