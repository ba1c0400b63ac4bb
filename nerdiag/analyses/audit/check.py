"""What a check is, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.core.notices import Level
from nerdiag.corpus.corpus import Corpus

Group = Literal["Consistency", "Structure", "Validity", "Splits"]


@dataclass(frozen=True)
class Hits:
    """What a check found in one layer. `detail` adds figures to the finding's sentence.

    The likeliest faults come first. `severity` is set where they are too few for the check's own.
    """

    locations: list[Location]
    detail: str = ""
    severity: Level | None = None


@dataclass(frozen=True, kw_only=True)
class Check:
    """One check of the audit. `find` returns None where the data lacks what the check `needs`.

    The finding reads "`count` `noun`s `claim`". A check `on_text` concerns the texts or their splits more
    than any one layer, and runs on the main layer only. `reads` is how much of the text it must have.
    One `on_attributes` is not even listed for a corpus that has no attributes or document labels.
    """

    name: str
    title: str
    group: Group
    severity: Level
    noun: str
    claim: str
    why: str
    find: Callable[[Dataset], Hits | None]
    plural: str | None = None
    needs: str = ""
    on_text: bool = False
    on_attributes: bool = False
    reads: Literal["offsets", "quotes", "text"] = "text"

    def can_read(self, corpus: Corpus) -> bool:
        return self.reads == "offsets" or (
            corpus.has_all_quotes if self.reads == "quotes" else not corpus.lacks_text
        )
