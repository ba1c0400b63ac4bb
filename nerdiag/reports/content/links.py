"""Agreement and disputes on links and image regions, as sections for the annotators' reports."""

import pandas as pd

from nerdiag.analyses.agreement.links import LINK_MEASURES, LinkAgreement
from nerdiag.analyses.disagreements.links import LinkSite, LinkSites
from nerdiag.core.messages import Message, joined, message_frame
from nerdiag.core.wording import count, name_listing
from nerdiag.corpus.descriptions import describe_link, describe_regions
from nerdiag.reports.model import Column, Figure, Figures, Paragraph, Section, Table

SITE_COLUMNS = (
    Column("kind", "Kind"),
    Column("text", "Text", holds="text"),
    Column("versions", "Versions"),
    Column("document", "Document", holds="document"),
)


def versions_in_words(site: LinkSite, text: str) -> dict[str, list[str]]:
    """Each different version at a site, and who gave it."""
    said = {
        name: joined("; ", (describe_link(link, text) for link in links)) or "no link"
        for name, links in site.links.items()
    }
    said |= {name: describe_regions(spans[0].regions) for name, spans in site.spans.items()}
    return {words: [name for name in said if said[name] == words] for words in dict.fromkeys(said.values())}


def link_site_table(disputes: LinkSites) -> pd.DataFrame:
    """A row for each disputed link or box."""
    rows = []
    for site in disputes.sites:
        document = disputes.corpus.documents[site.doc]
        said = versions_in_words(site, document.text).items()
        versions = joined(" | ", (Message("{}: {}", name_listing(names), words) for words, names in said))
        rows.append(
            (
                site.kind,
                " · ".join(span.text_in(document.text) for span in site.all_spans),
                versions,
                document.id,
            )
        )
    return message_frame(rows, [column.key for column in SITE_COLUMNS], "versions")


def link_conclusion(disputes: LinkSites) -> str:
    """The number of such disputes by kind, in a sentence."""
    kinds = [f"{number:,} {kind}" for kind, number in disputes.counts.items() if number]
    return f"{count(len(disputes.sites), 'dispute')} about links or regions" + (
        f": {', '.join(kinds)}." if kinds else "."
    )


def pair_columns(agreement: LinkAgreement) -> list[Column]:
    """The columns of link agreement by pair."""
    measures = [
        Column(name, LINK_MEASURES[name][0], "score", explanation=LINK_MEASURES[name][1])
        for name in agreement.measures
    ]
    return [Column("a", "Annotator", holds="annotator"), Column("b", "With", holds="annotator"), *measures]


def link_agreement_sections(agreement: LinkAgreement | None) -> list[Section]:
    """The section on link agreement, or none if there are no links or boxes."""
    if agreement is None:
        return []
    figures = []
    for name, found in agreement.measures.items():
        title, meaning = LINK_MEASURES[name]
        figures.append(
            Figure(title, found.value, found.low, found.high, format="score", note=found.reason or meaning)
        )
    pairs = Table("Link agreement by pair", agreement.pairs, pair_columns(agreement))
    return [Section("links", "Links and boxes", [Figures(figures), pairs])]


def link_site_sections(disputes: LinkSites) -> list[Section]:
    """The section on disputed links and boxes, or none if there are none."""
    if not disputes.sites:
        return []
    table = Table("Disputed links and boxes", link_site_table(disputes), SITE_COLUMNS)
    return [Section("link-sites", "Disputed links and boxes", [Paragraph(link_conclusion(disputes)), table])]
