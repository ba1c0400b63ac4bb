"""When a gate can give no verdict."""

from collections.abc import Iterable

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.loading.files import left_out, skipped


def require_measured(notices: Iterable[Notice], nothing: str | None = None, *, passed: bool = True) -> None:
    """Raise, for exit status 2, if a file was left out, or if `nothing` says why nothing was measured.

    A record or span that was skipped only keeps a gate from passing: one that has not `passed` still fails.
    """
    notices = list(dict.fromkeys(notices))
    if files := left_out(notices):
        names = listing([str(notice.file) for notice in files])
        cause = f"{count(len(files), 'annotation file')} could not be read: {names}. Mend or remove each."
        raise InputError(f"The gate cannot be checked, because {cause}", code="gate-file-left-out")
    if nothing:
        raise InputError(f"The gate has nothing to measure: {nothing}.", code="gate-nothing-measured")
    if passed and (records := skipped(notices)):
        places = listing([f"{n.file}:{n.line}" if n.line else str(n.file) for n in records])
        cause = f"some annotations could not be read: {places}. Mend or remove each."
        raise InputError(f"The gate cannot pass, because {cause}", code="gate-record-left-out")
