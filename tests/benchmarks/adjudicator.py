"""How right gold is after a few decisions: python -m tests.benchmarks.adjudicator DATA_FOLDER [NAME...]

An adjudicator who knows the reference answers through `nerdiag.Project`, and reads no preview. The figures
are the share of sites at which `gold(open_sites="consensus")` equals the reference, after 0, 5, 10 and 20% as
many decisions as there are sites.
"""

import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

import nerdiag
from tests.benchmarks.crowds import CROWDS, span_set

SHARES = (0, 0.05, 0.1, 0.2)


def barner(data, part):
    folder = data / "barner/data"
    final = [f"gold={path}" for path in sorted(folder.glob(f"BarNER-final/bar-{part}-*"))]
    corpus = nerdiag.load(*sorted(folder.glob(f"BarNER-double/bar_{part}_*")), *final)
    return corpus.select(documents=np.unique(corpus.with_role("annotator").coverage.doc).tolist())


CORPORA = {
    "barner-wiki": lambda data: barner(data, "wiki"),
    "novels": lambda data: nerdiag.load(data / "novels-doccano/annotation/gs"),
    "barner-tweet": lambda data: barner(data, "tweet"),
    **{name: read for name, read in CROWDS.items() if name not in ("barner-wiki", "novels")},
}


def key(site):
    return site.document, frozenset(span for version in site.spans.values() for span in version)


def named_spans(corpus):
    return {(corpus.documents[doc].id, span) for doc, span in span_set(corpus)}


def by_site(sites, spans, undisputed):
    """Each span that is not undisputed belongs to the site that has the span most like it."""
    disputed, held = defaultdict(list), {site: set() for site in map(key, sites)}
    for site in held:
        disputed[site[0]] += [(given, site) for given in sorted(site[1])]
    for document, span in spans - undisputed:
        fits = [
            ((span.shared_length(given) / max(span.length, given.length), given == span), site)
            for given, site in disputed[document]
            if given.start < span.end and span.start < given.end
        ]
        if fits:
            held[max(fits, key=lambda fit: fit[0])[1]].add(span)
    return held


def first_of_each_dispute(sites):
    seen = set()
    for site in sites:
        versions = frozenset(
            frozenset((span.start - site.start, span.end - site.start, span.label) for span in version)
            for version in site.spans.values()
        )
        is_masked = not any(map(str.isalnum, site.text))
        if (dispute := (site.text[site.start : site.end], versions)) not in seen or is_masked:
            seen.add(dispute)
            yield site


def curves(project, reference):
    sites, undisputed = project.open_sites(), named_spans(project.gold(open_sites="omit"))
    answers = by_site(sites, named_spans(reference), undisputed)

    def share_right():
        gold = by_site(sites, named_spans(project.gold(open_sites="consensus")), undisputed)
        return np.mean([gold[site] == answer for site, answer in answers.items()])

    def curve(next_site, alike):
        decisions = 0
        for share in SHARES:
            while decisions < round(share * len(sites)) and (site := next_site()):
                project.decide(site, answers[key(site)], alike=alike)
                decisions += 1
            yield share_right()
        while project.undo():
            pass

    yield f"{len(sites):,} sites"
    for name, next_site, alike in (
        ("next_site", project.next_site, False),
        ("next_site, alike", project.next_site, True),
        ("document order", partial(next, iter(sites), None), False),
        ("document order, alike", partial(next, first_of_each_dispute(sites), None), True),
    ):
        yield f"    {name:22} " + " ".join(f"{right:6.1%}" for right in curve(next_site, alike))


if __name__ == "__main__":
    for name in sys.argv[2:] or CORPORA:
        corpus = CORPORA[name](Path(sys.argv[1]))
        with (
            tempfile.TemporaryDirectory() as folder,
            nerdiag.Project.create(Path(folder, "work.nerdiag"), corpus.with_role("annotator")) as project,
        ):
            print(name, end=": ")
            for line in curves(project, corpus.with_role("gold")):
                print(line, flush=True)
