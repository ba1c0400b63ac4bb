"""Crowds with too little text for the tagger to learn from."""

import random

import numpy as np
import pytest

from nerdiag.analyses.consensus.annotator_model import tag_table, token_by_token
from nerdiag.analyses.consensus.site_options import list_options
from nerdiag.analyses.consensus.suggestions import suggest
from nerdiag.analyses.disagreements.sites import find_sites
from tests.benchmarks.consensus import dawid_skene, token_answers
from tests.support import corpus_of


def nonsense(misses, inventions):
    """Texts of six random words, with no sign of which one is the name, and where each name starts."""
    chance = random.Random(0)
    texts = [" ".join("".join(chance.choices("abcdefghij", k=4)) for _ in range(6)) for _ in range(80)]
    names = [5 * chance.randrange(6) for _ in texts]

    def work(name, miss, invent):
        marked = [at for at in range(0, 30, 5) if chance.random() < (1 - miss if at == name else invent)]
        return [(at, at + 4, "X") for at in marked]

    habits = enumerate(zip(misses, inventions, strict=True))
    layers = {f"w{k}": [work(name, *habit) for name in names] for k, habit in habits}
    return find_sites(corpus_of(texts, **layers)), names


@pytest.mark.parametrize(("miss", "invent", "kept"), [(0.65, 0.0, True), (0.1, 0.03, False)])
def test_a_minority_is_believed_as_far_as_the_crowd_overlooks(miss, invent, kept):
    sites, names = nonsense([miss] * 5, [invent] * 5)
    minority = [
        (bool(spans), sites.start[site] == names[sites.doc[site]])
        for site, spans in enumerate(suggest(sites).spans)
        if len(sites.rows_of(site)) == (2 if kept else 1)
    ]
    assert len(minority) > 15
    assert np.mean([marked == is_name == kept for marked, is_name in minority]) > 0.9


def test_token_by_token_agrees_with_a_dawid_skene_written_apart():
    sites, _ = nonsense([0.05, 0.1, 0.5, 0.5, 0.3], [0.01, 0.01, 0.02, 0.15, 0.15])
    options = list_options(sites)
    marked = np.exp(token_by_token(options, tag_table(options)))[
        options.option_bounds[1 : len(sites) + 1] - 1
    ]
    _, tags, answers = token_answers(sites.corpus, begins=True)
    votes = np.zeros((480, len(tags)))
    np.add.at(votes, (answers[:, 0], answers[:, 2]), 1)
    expected = dawid_skene(answers, votes)[6 * sites.doc + sites.start // 5, 1]
    assert np.abs(marked - expected).mean() < 0.02
    assert np.abs(votes[6 * sites.doc + sites.start // 5, 1] / 5 - expected).mean() > 0.1
