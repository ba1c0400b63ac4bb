"""What the result of every job offers."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerdiag.api.jobs import Citation
from nerdiag.core.atomic import refuse_inputs
from nerdiag.core.notices import Notice
from nerdiag.core.plain import plain
from nerdiag.core.wording import count
from nerdiag.reports.provenance import Provenance

if TYPE_CHECKING:
    from nerdiag.reports.model import Report


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A job's whole result. The attributes of `analysis` can be read on the result itself.

    Each subclass declares the documented ones as `ClassVar`, which gives editors their types.
    """

    analysis: Any
    citation: Citation

    def __getattr__(self, name: str) -> Any:
        # Unpickling asks for private names before there is an analysis.
        if name.startswith("_") or not hasattr(vars(self).get("analysis"), name):
            return object.__getattribute__(self, name)
        return getattr(self.analysis, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(name for name in dir(self.analysis) if name[0] != "_")})

    def __repr__(self) -> str:
        return repr(self.analysis)

    def _repr_html_(self) -> str:
        from nerdiag.api.notebook import notebook_html

        return notebook_html(self.summary_report())

    @property
    def provenance(self) -> Provenance:
        """The inputs with their hashes, the settings, and the command that gives this result again."""
        return self.citation.provenance

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Every repair, assumption and skip, from loading on."""
        return tuple(getattr(self.analysis, "notices", ()))

    def to_json(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        data: dict[str, Any] = self.analysis.to_json()
        return data

    def report(self) -> "Report":
        """The full report, which cites the inputs and the command that makes it again."""
        return self._cited(self._report())

    def write(
        self,
        path: str | os.PathLike[str],
        *,
        sections: Collection[str] | None = None,
        anonymise: bool = False,
        no_text: bool = False,
    ) -> list[Notice]:
        """Write the report, as `-o` does, and return what had to be changed or left out.

        Args:
            path: Its extension is the format: .html, .xlsx, .csv, .json, .md, .tex, .svg or .png.
            sections: The keys of the sections to keep.
            anonymise, no_text: Replace names and hide paths; leave out the documents' words.
        """
        from nerdiag.reports.output import ExportOptions, write_report
        from nerdiag.reports.privacy import Privacy

        refuse_inputs(Path(path), (origin.path for origin in self.citation.origins))
        options = ExportOptions(sections=sections, privacy=Privacy(anonymise, no_text))
        return write_report(self.report(), Path(path), options)

    def lazy_json(self) -> dict[str, Any]:
        """`to_json` for printing, in which a long list may be an iterator."""
        return self.to_json()

    def summary_report(self) -> "Report":
        """The report without its long lists, and perhaps its `data`, where that is quicker to make."""
        return self.report()

    def _report(self) -> "Report":
        raise NotImplementedError

    def _cited(self, report: "Report") -> "Report":
        settings = {**report.provenance.settings, **self.provenance.settings}
        subjects = self.citation.subjects + report.subjects
        return replace(report, provenance=replace(self.provenance, settings=settings), subjects=subjects)


@dataclass(frozen=True, eq=False, repr=False)
class Written(Result):
    """The result of a job that writes `files`. `conclusion` says what it did; `counts` go in the JSON."""

    files: tuple[Path, ...]
    conclusion: str
    counts: Mapping[str, Any]
    notes: tuple[Notice, ...]

    @classmethod
    def listing(cls, citation: Citation, files: Sequence[Path], notices: Sequence[Notice]) -> "Written":
        return cls(
            None, citation, tuple(files), "\n".join(f"Wrote {path}" for path in files), {}, tuple(notices)
        )

    def __repr__(self) -> str:
        return f"<Written: {count(len(self.files), 'file')}>"

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.notes

    def to_json(self) -> dict[str, Any]:
        return {**self.counts, "files": list(map(str, self.files)), "notices": plain(self.notices)}

    def _report(self) -> "Report":
        from nerdiag.reports.model import Paragraph, Report, Section

        summary = Section("summary", "Summary", [Paragraph(self.conclusion)])
        return Report("Files written", [summary], data=self.to_json(), notices=self.notices)


@dataclass(frozen=True, eq=False, repr=False)
class Reported(Result):
    """The result of a job whose analysis is a report."""

    analysis: "Report"

    def __repr__(self) -> str:
        return f"<{': '.join(filter(None, (self.analysis.title, self.analysis.subtitle)))}>"

    def to_json(self) -> dict[str, Any]:
        return dict(self.analysis.data)

    def _report(self) -> "Report":
        return self.analysis
