"""Everything that explains an agreement figure, in one result."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nerdiag.analyses.agreement.diagnosis.coverage_grid import CoverageGrid, coverage_grid
from nerdiag.analyses.agreement.diagnosis.findings import AgreementFinding, find_findings
from nerdiag.analyses.agreement.diagnosis.label_families import LabelFamilies, label_families
from nerdiag.analyses.agreement.diagnosis.methods import methods_paragraph
from nerdiag.analyses.agreement.diagnosis.precision import DEFAULT_WIDTH, Precision, documents_needed
from nerdiag.analyses.agreement.diagnosis.profiles import Profiles, annotator_profiles
from nerdiag.analyses.agreement.result import Agreement
from nerdiag.core.plain import plain
from nerdiag.core.progress import Progress, silent

if TYPE_CHECKING:
    from nerdiag.analyses.disagreements.analysis import Disagreements


@dataclass(frozen=True, eq=False, repr=False)
class Overview:
    """An agreement analysis with its findings, annotator profiles, label families and coverage."""

    agreement: Agreement
    findings: tuple[AgreementFinding, ...]
    profiles: Profiles
    families: LabelFamilies
    coverage: CoverageGrid
    precision: Precision
    methods: str

    def to_json(self) -> dict[str, Any]:
        """The agreement's keys, and the explanations beside them."""
        return {
            **self.agreement.to_json(),
            "findings": plain(self.findings),
            **self.profiles.to_json(),
            "label_graph": self.families.to_json(),
            "coverage": self.coverage.to_json(),
            "precision": self.precision.to_json(),
            "methods": self.methods,
        }


def overview(
    agreement: Agreement,
    disputes: "Disagreements | None" = None,
    *,
    width: float = DEFAULT_WIDTH,
    progress: Progress = silent,
) -> Overview:
    """Explain an agreement analysis.

    With `disputes` of the same corpus, the findings include the top question for the guideline. `width` is
    the interval width for which to estimate the documents needed.
    """
    precision = documents_needed(agreement, width)
    progress("Profiling annotators", 0)
    profiles = annotator_profiles(agreement)
    progress("Finding confused labels", 0.6)
    families, coverage = label_families(agreement), coverage_grid(agreement)
    findings = find_findings(agreement, disputes, profiles, families, coverage)
    return Overview(
        agreement, findings, profiles, families, coverage, precision, methods_paragraph(agreement)
    )
