"""What the check samples say about gold: a line for each, and a methods paragraph."""

import math
from collections.abc import Sequence

from nerdiag import __version__
from nerdiag.core.wording import count, listing, percent
from nerdiag.project.checks.account import Account
from nerdiag.project.checks.estimate import Estimate, NoEstimate
from nerdiag.project.checks.sample import NOUNS

_SETTLED = {
    "decided": "decided one by one",
    "rule": "settled by a rule, in bulk or with a site that had the same dispute",
    "model": "given the consensus model's suggestion in bulk",
}
_OPEN = {
    "consensus": "filled by a consensus model",
    "vote": "filled by a majority vote",
    "omit": "left unmarked",
    "skip-documents": "left open, and their documents left out",
}


def figure(found: Estimate) -> str:
    """Such as "about 94% right (91 to 96)". The ends are rounded outwards."""
    low, high = math.floor(found.low * 100 + 1e-9), math.ceil(found.high * 100 - 1e-9)
    return (
        f"about {percent(found.value)} right ({low} to {high})"
        if found.value < 1
        else f"at least {low}% right"
    )


def in_words(found: Estimate | NoEstimate) -> str:
    if isinstance(found, NoEstimate):
        return found.reason
    if not found.checked:
        return f"Every {NOUNS[found.of]} was decided one by one."
    if found.of == "unanimous":
        return f"Unanimous spans are {figure(found)}."
    if outlook := found.outlook:
        more = f"{count(outlook[0], 'more decision')} should bring {percent(outlook[1])}."
        return f"Gold is {figure(found)}. {more}"
    return f"Gold is {figure(found)}."


def summary(estimates: Sequence[Estimate | NoEstimate]) -> list[str]:
    """A line for each check that was begun. The figure for sites says what it is a share of."""
    lines = []
    for found in estimates:
        if isinstance(found, Estimate) and found.checked and found.of == "sites":
            lines.append(f"At the {count(found.total, 'disputed site')}, g{in_words(found)[1:]}")
        elif found.checked if isinstance(found, Estimate) else found.code != "no-sample":
            lines.append(in_words(found))
    return lines


def methods(made: Account) -> str:
    """How this gold was made and checked, for a paper. It names no annotator, label or document."""
    sites = sum(made.sites.values())
    fates = {**_SETTLED, "open": _OPEN.get(made.open_sites, "still open")}
    parts = [f"{made.sites[fate]:,} {words}" for fate, words in fates.items() if made.sites.get(fate)]
    work = f"the work of {count(made.annotators, 'annotator')}"
    sentences = [f"Gold was made with nerdiag {__version__} from {work}."]
    if made.annotators > 1:
        counts = f"They agreed on {count(made.unanimous, 'span')} and differed at {count(sites, 'site')}"
        if made.redone:
            counts = (
                f"They agreed on {count(made.unanimous, 'span')} by themselves. Work was redone after "
                "adjudication, possibly from files prefilled with its decisions. After that they also agreed "
                f"on {count(made.adopted, 'adjudicated span')}, and still differed at {count(sites, 'site')}"
            )
        sentences.append(f"{counts}: {listing(parts)}." if parts else f"{counts}.")
    if not made.is_whole:
        sentences.append("These counts are of the whole project, of which this gold holds a part.")
    checked = [found for found in made.estimates if isinstance(found, Estimate) and found.checked]
    sentences += map(_check, checked)
    if all(found.of != "sites" for found in checked) and made.sites.get("decided", 0) < sites:
        sentences.append("Its accuracy at the disputed sites was not estimated.")
    return " ".join(sentences)


def _check(found: Estimate) -> str:
    noun, last = NOUNS[found.of], f"; the last of {found.draws} samples" * (found.draws > 1)
    sample = (
        f"Of the {count(found.pool, noun)} that nobody had decided one by one, {found.checked:,} were drawn "
        f"at random (seed {found.seed}{last}) and adjudicated"
    )
    if found.of == "unanimous":
        return (
            f"{sample}, and {found.wrong:,} had to be changed. An estimated {1 - found.value:.1%} of all "
            "unanimous spans remain wrong (95% Wilson interval for a finite population, "
            f"{1 - found.high:.1%} to {1 - found.low:.1%}). Entities that everyone missed are not counted."
        )
    return (
        f"{sample}; gold would have been wrong at {found.wrong:,} of them, and the model did not learn from "
        f"them. Counting the {found.decided:,} decided one by one as right, gold matches the adjudicator at "
        f"an estimated {found.value:.1%} of all sites (95% score interval for a finite population, assisted "
        f"by the model's confidence, {found.low:.1%} to {found.high:.1%})."
    )
