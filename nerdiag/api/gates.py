"""The verdict of a gate, such as `--min` or `--fail-on`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing

if TYPE_CHECKING:
    from nerdiag.reports.model import Report


@dataclass(frozen=True)
class Verdict:
    """True if the gates `passed`. Where no verdict can be given it is false, and `refusal` says why."""

    passed: bool
    refusal: Notice | None = None

    def __bool__(self) -> bool:
        return self.passed

    @property
    def title(self) -> str:
        return "Gate not checked" if self.refusal else "Gate passed" if self.passed else "Gate failed"


def gated_repr(plain: str, outcome: Verdict | None) -> str:
    """A result's `<repr>`, with the verdict first."""
    return plain if outcome is None else f"<{outcome.title}. {plain[1:]}"


def gated_report(report: "Report", outcome: Verdict | None, checks: Iterable[tuple[bool, str]]) -> "Report":
    """A result's report, with the verdict first."""
    from nerdiag.reports.content.gates import led_by_gate

    if outcome is None:
        return report
    return led_by_gate(report, outcome.title, outcome.refusal.message if outcome.refusal else None, checks)


def verdict(passed: bool, notices: Iterable[Notice], nothing: str | None = None) -> Verdict:
    """There is none if a file was left out, or if `nothing` says why nothing was measured.

    A record or span that was skipped only keeps a gate from passing: one that has not `passed` still fails.
    """
    from nerdiag.loading.files import left_out, skipped

    notices = list(dict.fromkeys(notices))
    if files := left_out(notices):
        names = listing([str(notice.file) for notice in files])
        cause = f"{count(len(files), 'annotation file')} could not be read: {names}. Mend or remove each."
        return _refused("gate-file-left-out", f"The gate cannot be checked, because {cause}")
    if nothing:
        return _refused("gate-nothing-measured", f"The gate has nothing to measure: {nothing}.")
    if passed and (records := skipped(notices)):
        places = listing([f"{n.file}:{n.line}" if n.line else str(n.file) for n in records])
        cause = f"some annotations could not be read: {places}. Mend or remove each."
        return _refused("gate-record-left-out", f"The gate cannot pass, because {cause}")
    return Verdict(passed)


def _refused(code: str, message: str) -> Verdict:
    return Verdict(False, Notice("error", code, message))
