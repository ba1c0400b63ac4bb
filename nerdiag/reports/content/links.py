"""Agreement and disputes on links and image regions, as sections for the annotators' reports."""

from dataclasses import replace
from typing import Any

import pandas as pd

from nerdiag.adjudication.linking import describe_link
from nerdiag.agreement.links import LINK_MEASURES, LinkAgreement
from nerdiag.base.wording import count, listing
from nerdiag.corpus.span import Region
from nerdiag.disputes.links import LinkSite, LinkSites
from nerdiag.reports.model import Column, Figure, Figures, Paragraph, Report, Section, Table

SITE_COLUMNS = (
    Column("kind", "Kind"),
    Column("text", "Text", holds="text"),
    Column("versions", "Versions"),
    Column("document", "Document", holds="document"),
)


def describe_regions(regions: tuple[Region, ...]) -> str:
    boxes = (
        f"box {', '.join(f'{edge:g}' for edge in r.box)}" if r.box else f"region {r.id}" for r in regions
    )
    return "; ".join(boxes) or "no region"


def versions_in_words(site: LinkSite, text: str) -> dict[str, list[str]]:
    """Each different version at a site, and who gave it."""
    said = {
        name: "; ".join(describe_link(link, text) for link in links) or "no link"
        for name, links in site.links.items()
    }
    said |= {name: describe_regions(spans[0].regions) for name, spans in site.spans.items()}
    return {words: [name for name in said if said[name] == words] for words in dict.fromkeys(said.values())}


def link_site_table(disputes: LinkSites) -> pd.DataFrame:
    rows = []
    for site in disputes.sites:
        document = disputes.corpus.documents[site.doc]
        versions = " | ".join(
            f"{listing(names)}: {words}" for words, names in versions_in_words(site, document.text).items()
        )
        rows.append(
            (
                site.kind,
                " · ".join(span.text_in(document.text) for span in site.all_spans),
                versions,
                document.id,
            )
        )
    return pd.DataFrame(rows, columns=[column.key for column in SITE_COLUMNS])


def link_conclusion(disputes: LinkSites) -> str:
    kinds = [f"{number:,} {kind}" for kind, number in disputes.counts.items() if number]
    return f"{count(len(disputes.sites), 'dispute')} about links or regions" + (
        f": {', '.join(kinds)}." if kinds else "."
    )


def pair_columns(agreement: LinkAgreement) -> list[Column]:
    measures = [
        Column(name, LINK_MEASURES[name][0], "score", explanation=LINK_MEASURES[name][1])
        for name in agreement.measures
    ]
    return [Column("a", "Annotator", holds="annotator"), Column("b", "With", holds="annotator"), *measures]


def link_data(agreement: LinkAgreement | None, disputes: LinkSites | None) -> dict[str, Any]:
    """The `links` key of a result's JSON, which is absent where nobody gave a link or a region."""
    data = agreement.to_json() if agreement else {}
    if disputes and (disputes.sites or any(disputes.undisputed.values())):
        data |= {
            "counts": disputes.counts,
            "sites": [site.to_json(disputes.corpus) for site in disputes.sites],
        }
    return {"links": data} if data else {}


def with_links(report: Report, agreement: LinkAgreement | None, disputes: LinkSites | None) -> Report:
    sections = list(report.sections)
    if agreement:
        figures = [
            Figure(
                LINK_MEASURES[name][0],
                found.value,
                found.low,
                found.high,
                format="score",
                note=found.reason or LINK_MEASURES[name][1],
            )
            for name, found in agreement.measures.items()
        ]
        pairs = Table("Link agreement by pair", agreement.pairs, pair_columns(agreement))
        sections.append(Section("links", "Links and regions", [Figures(figures), pairs]))
    if disputes and disputes.sites:
        table = Table("Disputed links", link_site_table(disputes), SITE_COLUMNS)
        sections.append(
            Section("link-sites", "Disputed links and regions", [Paragraph(link_conclusion(disputes)), table])
        )
    return replace(report, sections=sections, data={**report.data, **link_data(agreement, disputes)})
