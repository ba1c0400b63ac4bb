"""A linear-chain conditional random field, trained and applied by CRFsuite."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pycrfsuite

from nerdiag.analyses.tagger.features import Features
from nerdiag.analyses.tagger.text import Text
from nerdiag.core.file_systems import for_c_library
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.arrays import Floats, Ints

STAGE = "Learning from the text"
# Sentences are read again in each fold, so their features are kept, up to this many tokens.
_CACHED_TOKENS = 150_000


class Tagger:
    """A CRF that trains on some sentences of a text and predicts others. `tags.py` numbers the tags.

    `penalty` is the L2 weight: raise it for noisy labels.
    """

    def __init__(self, text: Text, tag_count: int, *, iterations: int = 50, penalty: float = 0.1) -> None:
        self.text = text
        self.tag_count = tag_count
        self._features = Features(text)
        self._iterations, self._penalty = iterations, penalty
        self._cache: dict[int, pycrfsuite.ItemSequence] = {}
        self._cached_tokens = 0
        self._crf = pycrfsuite.Tagger()
        self._model = b""

    def train(self, sentences: Ints, tags: Ints, progress: Progress = silent) -> None:
        """Train a new model on `sentences`, which must not be empty. `tags` covers the whole text."""
        trainer = _Trainer(lambda iteration: progress(STAGE, 0.2 + 0.8 * iteration / self._iterations))
        bounds = self.text.bounds
        for sentence in tracked(
            np.sort(sentences).tolist(), lambda stage, done: progress(stage, 0.2 * done), STAGE
        ):
            wanted = tags[bounds[sentence] : bounds[sentence + 1]].tolist()
            trainer.append(self._items(sentence), list(map(str, wanted)))
        trainer.set_params(
            {"c2": self._penalty, "max_iterations": self._iterations, "feature.possible_transitions": True}
        )
        with TemporaryDirectory(prefix="nerdiag-") as folder:
            path = Path(folder, "model")
            trainer.train(for_c_library(path))
            self._crf.close()
            # CRFsuite reads from this buffer for as long as the model is open.
            self._model = path.read_bytes()
        self._crf.open_inmemory(self._model)

    def marginals(self, sentences: Ints, progress: Progress = silent) -> Floats:
        """The probability of each tag, as the sentences' tokens × tags."""
        names, marginal = self._crf.labels(), self._crf.marginal
        table = np.zeros((int(self.text.sizes[sentences].sum()), self.tag_count))
        columns, row = list(map(int, names)), 0
        for sentence in tracked(sentences.tolist(), progress, STAGE):
            features = self._items(sentence)
            self._crf.set(features)
            table[row : row + len(features), columns] = [
                [marginal(name, place) for name in names] for place in range(len(features))
            ]
            row += len(features)
        return table

    def tags(self, sentences: Ints, progress: Progress = silent) -> Ints:
        """The most likely tag sequence, one tag for each token of the sentences."""
        found = (self._crf.tag(self._items(s)) for s in tracked(sentences.tolist(), progress, STAGE))
        return np.array([int(tag) for tags in found for tag in tags], dtype=np.int64)

    def _items(self, sentence: int) -> pycrfsuite.ItemSequence:
        if sentence in self._cache:
            return self._cache[sentence]
        items = pycrfsuite.ItemSequence(self._features.of(sentence))
        if self._cached_tokens < _CACHED_TOKENS:
            self._cache[sentence] = items
            self._cached_tokens += len(items)
        return items


class _Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
    """CRFsuite's trainer, reporting each iteration so that training shows progress and can be cancelled."""

    def __init__(self, report: Callable[[int], None]) -> None:
        super().__init__(verbose=False)
        self._report = report
        self._iteration = 0

    def message(self, message: str) -> None:
        """CRFsuite calls this with each line of its log. An exception raised here stops the training."""
        if message.startswith("***** Iteration"):
            self._iteration += 1
            self._report(self._iteration)
