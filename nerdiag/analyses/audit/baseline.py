"""A file of the places that a team has accepted, so that a gate fails on new ones only."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nerdiag.analyses.audit.check import Check
from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.analyses.audit.fingerprints import Fingerprint, fingerprints, stand_ins
from nerdiag.analyses.audit.result import Audit, Baselined, Finding
from nerdiag.core.errors import InputError
from nerdiag.core.notices import Level
from nerdiag.corpus.corpus import Corpus

_HEADER = "# nerdiag baseline 1"
_ABOUT = "# One accepted place on each line: check, fingerprint, words. Delete a line to make it count again."
_ENTRY = re.compile(r"([a-z][a-z0-9-]*)\s+([0-9a-f]{12})(?:\s+(.*))?")


@dataclass(frozen=True)
class Baseline:
    """A fault that stands three times has three entries."""

    entries: Sequence[Fingerprint]

    @classmethod
    def of(cls, audit: Audit, findings: Iterable[Finding]) -> "Baseline":
        return cls([one for f in findings for one in fingerprints(audit.corpus, f.check, f.locations)])

    @classmethod
    def read(cls, path: str) -> "Baseline":
        try:
            lines = Path(path).read_text(encoding="utf-8-sig", errors="replace").split("\n")
        except OSError as error:
            message = f"Cannot read it: {error.strerror}. --write-baseline makes a baseline."
            raise InputError(message, file=path, code="unreadable") from error
        if lines[0].strip() != _HEADER:
            message = f"A baseline starts with '{_HEADER}'. --write-baseline makes one."
            raise InputError(message, file=path, line=1, code="bad-baseline")
        entries = []
        for number, line in enumerate(map(str.strip, lines), 1):
            if found := _ENTRY.fullmatch(line):
                entries.append(Fingerprint(found[1], found[2], found[3] or ""))
            elif line and not line.startswith("#"):
                message = (
                    "Expected a check's name and a fingerprint. Delete the line, or write the baseline again."
                )
                raise InputError(message, file=path, line=number, code="bad-baseline")
        return cls(entries)

    def text(self, *, with_words: bool = True) -> str:
        entries = (one if with_words else one._replace(words="") for one in self.entries)
        ordered = sorted(entries, key=lambda one: (one.check, one.words, one.digest))
        return "".join(
            f"{line}\n" for line in (_HEADER, _ABOUT, *("  ".join(one).rstrip() for one in ordered))
        )

    def known(
        self, corpus: Corpus, main: Dataset, check: Check, locations: Sequence[Location]
    ) -> frozenset[int]:
        """The positions of the locations that are accepted. Of too many copies, the last are the new ones."""
        free = Counter(one.digest for one in self.entries if one.check == check.name)

        def take(candidates: Iterable[Fingerprint]) -> bool:
            digest = next((one.digest for one in candidates if free[one.digest]), "")
            free[digest] -= bool(digest)
            return bool(digest)

        if not free:
            return frozenset()
        own = [take([one]) for one in fingerprints(corpus, check, locations)]
        return frozenset(n for n, at in enumerate(locations) if own[n] or take(stand_ins(main, check, at)))

    def applied(self, audit: Audit, severity: Level = "info") -> Audit:
        """With each finding's `known` places. Only those of this `severity` or worse are counted as new."""
        findings = tuple(
            replace(one, known=known, accepted=one.accepted or len(known) == one.count)
            for one in audit.findings
            for known in [self.known(audit.corpus, audit.main, one.check, one.locations)]
        )
        audit, accepted = replace(audit, findings=findings), sum(len(one.known) for one in findings)
        new = sum(len(finding.new) for finding in audit.failing(severity))
        return replace(audit, baseline=Baselined(accepted, new, len(self.entries) - accepted))
