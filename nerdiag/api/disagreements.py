"""The `disagreements` job: every site, classified, and the questions behind them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

from nerdiag.api.inputs import Opened, open_inputs
from nerdiag.api.jobs import cite
from nerdiag.api.options import InputOptions, Source, option, seed_option
from nerdiag.api.result import Result
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion, silent
from nerdiag.core.wording import listing

if TYPE_CHECKING:
    import pandas as pd

    from nerdiag.analyses.consensus.suggestions import Suggestions
    from nerdiag.analyses.disagreements.analysis import Disagreements
    from nerdiag.analyses.disagreements.attributes.disputes import AttributeDisputes
    from nerdiag.corpus.arrays import Ints
    from nerdiag.reports.model import Report

_NO_SPAN = "none"
_FILTERS = (
    "kind",
    "surface",
    "label",
    "label_pair",
    "annotator",
    "pair",
    "pattern",
    "document",
    "text",
    "attribute",
)


@dataclass(frozen=True, kw_only=True)
class DisagreementsOptions(InputOptions):
    kind: str | None = option(None, "Only boundary, type, missing or schema.", "KIND")
    surface: str | None = option(None, "Only sites that differ in this way, schema sites included.", "KIND")
    label: str | None = option(None, "Only sites with this label.", "LABEL")
    label_pair: tuple[str | None, ...] | None = option(
        None, f"Only X against Y; '{_NO_SPAN}' stands for no span.", "X,Y"
    )
    annotator: str | None = option(None, "Only sites where NAME is not with the majority.", "NAME")
    pair: tuple[str, ...] | None = option(None, "Only sites where these annotators differ.", "A,B")
    pattern: str | None = option(None, "Only this pattern's sites.", "ID")
    document: str | None = option(None, "Only sites in this document.", "ID")
    text: str | None = option(None, "Only sites that contain these words.", "WORDS")
    attribute: str | None = option(None, "Only disputes about this attribute or document label.", "NAME")
    suggest: bool = option(False, "Add the consensus model's suggestion for each site.")
    seed: int = seed_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        for flag, names in (("--label-pair", self.label_pair), ("--pair", self.pair)):
            if names is not None and len(names) != 2:
                raise InputError(f"{flag}: Give two names with a comma between them.", code="bad-option")


@dataclass(frozen=True, eq=False, repr=False)
class DisagreementsResult(Result):
    """`selected` has the numbers of the sites that pass the filters, or is None without filters.

    `attributes` has the disputes about attributes and document labels that pass them.
    """

    analysis: "Disagreements"
    selected: "Ints | None"
    suggestions: "Suggestions | None"
    attributes: "AttributeDisputes"

    patterns: ClassVar["pd.DataFrame"]
    counts: ClassVar[dict[str, int]]

    @property
    def sites(self) -> "pd.DataFrame":
        """One row for each site that passes the filters, indexed by its number."""
        return self.analysis.sites if self.selected is None else self.analysis.sites.iloc[self.selected]

    @property
    def attribute_sites(self) -> "pd.DataFrame":
        """One row for each disputed attribute of a span. `values` has each annotator's, as text."""
        return self.attributes.table("span")

    @property
    def link_attribute_sites(self) -> "pd.DataFrame":
        """One row for each disputed attribute of a link."""
        return self.attributes.table("link")

    @property
    def document_sites(self) -> "pd.DataFrame":
        """One row for each disputed document label."""
        return self.attributes.table("document")

    @property
    def attribute_patterns(self) -> "pd.DataFrame":
        """One row for each pattern in those disputes, the one with most sites first."""
        return self.attributes.pattern_table()

    def to_json(self, sites: "Ints | None" = None) -> dict[str, Any]:
        """With `sites`, such as `select` gives, only those spans' sites are listed and counted."""
        from nerdiag.reports.content.disagreements import disagreements_data

        sites = self.selected if sites is None else sites
        return disagreements_data(
            self.analysis, sites, suggestions=self.suggestions, attributes=self.attributes
        )

    def lazy_json(self) -> dict[str, Any]:
        from nerdiag.reports.content.disagreements import disagreements_data

        return disagreements_data(
            self.analysis, self.selected, suggestions=self.suggestions, attributes=self.attributes, lazy=True
        )

    def _report(self) -> "Report":
        from nerdiag.reports.content.disagreements import disagreements_report

        return disagreements_report(
            self.analysis, self.selected, suggestions=self.suggestions, attributes=self.attributes
        )


def run(inputs: Source, options: DisagreementsOptions, progress: Progress = silent) -> DisagreementsResult:
    opened = open_inputs(inputs, options, portion(progress, 0, 0.3))
    found = classified(opened, portion(progress, 0.3, 0.4 if options.suggest else 1))
    filters = {name: value for name, value in options.chosen().items() if name in _FILTERS}
    if options.label_pair and _NO_SPAN not in opened.corpus.labels:
        filters["label_pair"] = tuple(None if name == _NO_SPAN else name for name in options.label_pair)
        options = replace(options, label_pair=tuple(name or _NO_SPAN for name in options.label_pair))
    selected, suggestions = _select(found, filters) if filters else None, None
    attributes = found.attributes.narrowed(**filters) if filters else found.attributes
    settings = opened.options.to_json() | filters
    if options.suggest:
        from nerdiag.analyses.consensus.suggestions import suggest

        suggestions = suggest(found.grouping, seed=options.seed, progress=portion(progress, 0.4, 1))
        settings["seed"] = options.seed
    cited = cite("disagreements", opened, options, [opened], **settings)
    return DisagreementsResult(found, cited, selected, suggestions, attributes)


def _select(found: "Disagreements", filters: dict[str, Any]) -> "Ints":
    """The spans' sites that pass the filters. None does where those ask for an attribute or its pattern."""
    own = dict(filters)
    names = list(dict.fromkeys(one.name for one in found.grouping.corpus.attributes if one.is_compared))
    if (name := own.pop("attribute", None)) not in (None, *names):
        choices = f"Choose from: {listing(names, 12)}." if names else "None was found."
        raise InputError(f"There is no attribute '{name}' to compare. {choices}", code="unknown-attribute")
    if own.get("pattern") in {pattern.id for pattern in found.attributes.patterns}:
        del own["pattern"]
    selected = found.select(**own)
    return selected if own == filters else selected[:0]


def measured(opened: Opened, progress: Progress = silent) -> "Disagreements":
    """The sites and patterns as the analysis finds them, once for each `Opened`."""
    from nerdiag.analyses.disagreements.analysis import disagreements

    return opened.memo("disagreements", lambda: disagreements(opened.compared, progress=progress))


def classified(opened: Opened, progress: Progress = silent) -> "Disagreements":
    """The sites and patterns, with the kinds that a project's adjudicator has set by hand."""
    found, ledger = measured(opened, progress), opened.ledger()
    if not ledger or not (kinds := {place: r.kind for place, r in ledger.remarks.items() if r.kind}):
        return found
    from nerdiag.project.inputs import IndexedInputs

    places = IndexedInputs(opened.compared, found.grouping)
    return found.with_kinds(
        {s: kind for place, kind in kinds.items() if (s := places.site_of(place)) is not None}
    )
