"""What the result of every job offers."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain

if TYPE_CHECKING:
    from nerdiag.reports.model import Report
    from nerdiag.reports.provenance import Provenance


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A job's whole result. The attributes of `analysis` can be read on the result itself.

    Each subclass declares the documented ones as `ClassVar`, which gives editors their types.
    """

    analysis: Any
    provenance: "Provenance"

    def __getattr__(self, name: str) -> Any:
        # Unpickling asks for private names before there is an analysis.
        if name.startswith("_") or not hasattr(vars(self).get("analysis"), name):
            return object.__getattribute__(self, name)
        return getattr(self.analysis, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(name for name in dir(self.analysis) if name[0] != "_")})

    def __repr__(self) -> str:
        return repr(self.analysis)

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Every repair, assumption and skip, from loading on."""
        return tuple(getattr(self.analysis, "notices", ()))

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        data: dict[str, Any] = plain(self.analysis)
        return data

    def report(self) -> "Report":
        """The full report, which cites the inputs and the command that makes it again."""
        return self._cited(self._report())

    def summary(self) -> "Report":
        """The report without its long lists, where that is quicker to make."""
        return self.report()

    def _report(self) -> "Report":
        raise NotImplementedError

    def _cited(self, report: "Report") -> "Report":
        settings = {**report.provenance.settings, **self.provenance.settings}
        return replace(report, provenance=replace(self.provenance, settings=settings))
