"""The verdict of a gate, such as `--min` or `--fail-on`."""

from collections.abc import Iterable
from dataclasses import dataclass

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing


@dataclass(frozen=True)
class Verdict:
    """`passed` is False too where no verdict can be given, and then `refusal` says why."""

    passed: bool
    refusal: Notice | None = None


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
