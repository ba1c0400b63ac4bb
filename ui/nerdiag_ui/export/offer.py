"""What a page hands to the export dialog."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from nerdiag_ui.worker.client import Job

if TYPE_CHECKING:
    from nerdiag.reports.model import Report


@dataclass(frozen=True)
class Export:
    """What a page offers to save. `build` is a job that gives the report, with its provenance.

    Where the page is filtered, `filter` says how in words, `build` gives what is shown, and
    `build_all` everything.
    """

    name: str
    build: Job["Report"]
    filter: str = ""
    build_all: Job["Report"] | None = None
    _: KW_ONLY
    suffix: str = ""
    """The format to offer first, where it is not the one that was used last."""
    target_flag: str = "-o"
    """The flag by which the report's command takes the file."""
    unticked: Sequence[str] = ()
    """The keys of the sections that are left out at first."""
    with_notes: Job["Report"] | None = None
    """Builds the report with the adjudicator's private notes, where it can hold them."""
