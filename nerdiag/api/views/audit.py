"""The Audit page."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from nerdiag.analyses.audit.dataset import Location
from nerdiag.analyses.audit.measures.accuracy import Accuracy, review_key, review_sample
from nerdiag.analyses.audit.result import file_and_line, location_table
from nerdiag.api import audit
from nerdiag.api.inputs import Opened
from nerdiag.api.paged_list import PagedList
from nerdiag.api.suspects import SuspectsResult
from nerdiag.core.progress import Progress
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus


@dataclass(frozen=True, eq=False, repr=False)
class AuditView(audit.AuditResult):
    """An audit of what is open or, if `adjudicated`, of its gold so far.

    `tables` lists the locations of each finding. `sample` has the sentences to review, in a random order.
    `sample_key` is a digest of them, under which verdicts can be kept so that the same data resumes.
    """

    adjudicated: bool
    tables: Sequence[pd.DataFrame]
    sample: Sequence[Location]
    sample_key: str

    def accuracy_in_words(self, verdicts: Sequence[bool]) -> str:
        if not (found := Accuracy.of(verdicts)):
            return f"Judge some sentences of {self.analysis.main.name} to estimate its accuracy."
        return (
            f"{found.right} of {count(found.reviewed, 'sentence')} right: accuracy {found.value:.0%}, "
            f"and likely {found.low:.0%} to {found.high:.0%} in the whole dataset."
        )


def view_audit(opened: Opened, adjudicated: bool, progress: Progress) -> AuditView:
    result = audit.run(opened, audit.AuditOptions(adjudicated=adjudicated), progress)
    found, sample = result.analysis, review_sample(result.analysis.main)
    tables = [list_locations(found.corpus, each.locations) for each in found.findings]
    paged = tuple(replace(each, locations=PagedList(each.locations)) for each in found.findings)
    result = replace(result, analysis=replace(found, findings=paged))
    key = review_key(found.main, sample)
    return AuditView(**vars(result), adjudicated=adjudicated, tables=tables, sample=sample, sample_key=key)


def list_locations(corpus: Corpus, locations: Sequence[Location]) -> pd.DataFrame:
    """A row for each, with its layer, document, text, label, note, and its place in the files."""
    table = location_table(corpus, locations)
    # Plain strings, since a message with its values takes ten times as long to unpickle.
    return table.assign(note=table["note"].map(str), place=_from_common_folder(table["place"].tolist()))


def where_in_words(at: Location) -> str:
    """The document, and any file with its line. A path starts from the working folder if it lies in that."""
    place = file_and_line(at).removeprefix(f"{Path.cwd()}{os.sep}") if at.file else ""
    return place and f"{at.document} · " * bool(at.document) + place


def _from_common_folder(places: list[str]) -> list[str]:
    """A narrow column has no room for the folders that all files share."""
    shared = os.path.commonprefix([place for place in places if place]).rfind(os.sep) + 1  # noqa: RUF071
    return [place[shared:] for place in places]


def suspect_locations(result: SuspectsResult) -> list[Location]:
    """Each suspect as a place in the result's corpus, with the tagger's proposal as its fix."""
    layer, places = result.analysis.corpus.layers[0].name, []
    for each in result.items:
        span = (each.remove or each.add)[0]
        at = Location(layer, each.document, span.start, span.end, each.reason, each.remove, each.add)
        places.append(replace(at, file=each.file, line=each.line))
    return places
