"""The audit: statistics for each layer or split, and every check."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from nerdiag.analyses.audit.check import Check
from nerdiag.analyses.audit.dataset import SPLITS, Dataset
from nerdiag.analyses.audit.inputs import combine_splits, main_layer
from nerdiag.analyses.audit.measures.attributes import attribute_distributions
from nerdiag.analyses.audit.measures.metrics import dataset_metrics
from nerdiag.analyses.audit.measures.statistics import describe
from nerdiag.analyses.audit.measures.systems import model_scores
from nerdiag.analyses.audit.registry import CHECKS
from nerdiag.analyses.audit.result import Audit, Finding
from nerdiag.analyses.audit.settings import Settings
from nerdiag.core.errors import InputError
from nerdiag.core.messages import Message, joined, named
from nerdiag.core.notices import LEVELS
from nerdiag.core.progress import Progress, portion, silent, tracked
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.stand_ins import NO_TEXT


def audit(
    corpus: Corpus | None = None,
    *,
    train: Corpus | None = None,
    dev: Corpus | None = None,
    test: Corpus | None = None,
    settings: Settings | None = None,
    system_scores: Sequence[float] | None = None,
    progress: Progress = silent,
) -> Audit:
    """Audit each layer of `corpus`, or the splits given in its place.

    Documents whose `split` metadata is set count as splits too. `system_scores` are F1 values for model
    differentiation, by default those of the corpus's model layers.
    """
    given = corpus is None
    corpus, settings = one_corpus(corpus, train=train, dev=dev, test=test), settings or Settings()
    datasets = datasets_of(corpus, settings)
    main = datasets[main_layer(corpus)]
    parts = (
        {name: (main, docs) for name, docs in main.splits.items()}
        if given
        else {
            name: (data, np.ones(len(data.corpus.documents), dtype=np.bool_))
            for name, data in datasets.items()
        }
    )
    splits = {name: describe(*parts[name]) for name in tracked(parts, portion(progress, 0, 0.25), "Counting")}
    outcomes: dict[Check, Finding | None] = {}
    has_attributes = any(one.is_compared or one.required for one in corpus.attributes)
    for number, check in enumerate(one for one in CHECKS if has_attributes or not one.on_attributes):
        progress(f"Checking: {check.title}", 0.25 + 0.65 * number / len(CHECKS))
        own = read_by(check, corpus, datasets)
        if all(check.can_read(data.corpus) for data in own):
            outcomes[check] = _run(check, own, settings)
        else:
            outcomes[replace(check, needs=NO_TEXT.removeprefix("needs "))] = None
    progress("Measuring the dataset", 0.9)
    findings = [finding for finding in outcomes.values() if finding and finding.count]
    scores = model_scores(corpus, main.name) if system_scores is None else system_scores
    return Audit(
        corpus,
        main,
        splits,
        findings=tuple(sorted(findings, key=lambda finding: -LEVELS.index(finding.check.severity))),
        passed=tuple(check for check, finding in outcomes.items() if finding and not finding.count),
        skipped=tuple(check for check, finding in outcomes.items() if finding is None),
        metrics=dataset_metrics(main, scores),
        attributes=attribute_distributions(main),
    )


def one_corpus(corpus: Corpus | None = None, **splits: Corpus | None) -> Corpus:
    """The corpus, or else its splits in a row."""
    given = {name: split for name in SPLITS if (split := splits.get(name)) is not None}
    if (corpus is None) == (not given):
        raise InputError("Give either the files to audit, or --train with --dev and --test.", code="usage")
    return corpus or combine_splits(given)


def datasets_of(corpus: Corpus, settings: Settings) -> dict[str, Dataset]:
    return {
        layer.name: Dataset.of(corpus, layer.name, settings.thresholds, settings.tokenizer)
        for layer in corpus.layers
        if layer.role != "excluded"
    }


def read_by(check: Check, corpus: Corpus, datasets: Mapping[str, Dataset]) -> list[Dataset]:
    """A model's mistakes are for the evaluation to find, unless models are all there is."""
    if check.on_text:
        return [datasets[main_layer(corpus)]]
    return [data for name, data in datasets.items() if name not in corpus.names("model")] or [
        *datasets.values()
    ]


def _run(check: Check, datasets: Sequence[Dataset], settings: Settings) -> Finding | None:
    results = {data.name: hits for data in datasets if (hits := check.find(data)) is not None}
    if not results:
        return None
    # A fault in a file is reported by every layer, and counts once.
    ranks = zip_longest(*(hits.locations for hits in results.values()))
    locations = tuple(dict.fromkeys(location for rank in ranks for location in rank if location))
    found = {name: hits for name, hits in results.items() if hits.locations}
    layers, where = {location.layer for location in locations}, ""
    if len(datasets) > 1 and layers <= results.keys():
        where = (
            Message(", in {}", named(next(iter(layers))))
            if len(layers) == 1
            else f", in {len(layers)} of {len(datasets)} layers"
        )
    detail = next(iter(found.values())).detail if len(found) == 1 else ""
    claim = Message("{} {}{}.", count(len(locations), check.noun, check.plural), check.claim, where)
    message = joined(" ", filter(None, [claim, detail]))
    if found:
        check = replace(
            check,
            severity=max((hits.severity or check.severity for hits in found.values()), key=LEVELS.index),
        )
    return Finding(check, message, locations, len(locations) <= settings.accepted.get(check.name, 0))
