"""Tag probabilities from a pretrained Hugging Face encoder. It stays frozen; only a small head learns."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerdiag.analyses.tagger.text import Text
from nerdiag.core.errors import InputError, import_extra
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.corpus.arrays import Floats, Ints

Vectors = NDArray[np.float16]
_HIDDEN, _BATCH, _EPOCHS, _FEWEST_STEPS = 256, 256, 3, 200
_WINDOW = 200
"""Subword pieces read at once: several sentences, so that a headline is read with its story."""


def _library(name: str) -> Any:
    return import_extra(name, extra="transformers", purpose="A Hugging Face encoder")


class Encoder:
    """A frozen Hugging Face model, loaded from a folder or downloaded by name. Its own code never runs."""

    def __init__(self, name: str) -> None:
        transformers = _library("transformers")
        self._torch = _library("torch")
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, trust_remote_code=False
            )
            self._model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False).eval()
        except (OSError, ValueError) as error:
            cause = str(error).strip().split("\n")[0]
            raise InputError(
                f"Cannot load the encoder '{name}': {cause} Give a model's name on the Hugging Face hub, "
                "such as google-bert/bert-base-cased, or the folder that holds one.",
                code="encoder",
            ) from error
        if not self._tokenizer.is_fast or self._model.config.is_encoder_decoder:
            message = f"'{name}' is not an encoder with a fast tokenizer. Choose one like BERT or RoBERTa."
            raise InputError(message, code="encoder")

    def vectors(self, text: Text, sentences: Ints, progress: Progress = silent) -> Vectors:
        """Tokens × hidden size: each token's first subword, averaged over the model's upper layers."""
        table = np.zeros((int(text.sizes[sentences].sum()), self._model.config.hidden_size), dtype=np.float16)
        row = 0
        for words in tracked(list(self._windows(text, sentences)), progress, "Reading with the encoder"):
            pieces = self._tokenizer(
                words, is_split_into_words=True, truncation=True, max_length=2 * _WINDOW, return_tensors="pt"
            )
            with self._torch.inference_mode():
                layers = self._model(**pieces, output_hidden_states=True).hidden_states
                upper = self._torch.cat(layers[len(layers) // 2 :]).mean(0).float().numpy()
            first = {word: piece for piece, word in reversed(list(enumerate(pieces.word_ids())))}
            first.pop(None, None)
            table[row + np.array(list(first), dtype=np.int64)] = upper[list(first.values())]
            row += len(words)
        return table

    def _windows(self, text: Text, sentences: Ints) -> Iterator[list[str]]:
        """Consecutive sentences of one document. A sentence is cut only if it fills a window alone."""
        window: list[str] = []
        filled, document = 0, -1
        for sentence in sentences.tolist():
            words = text.words_of(sentence)
            sizes = list(map(len, self._tokenizer(words, add_special_tokens=False)["input_ids"]))
            if window and (text.document[sentence] != document or filled + sum(sizes) > _WINDOW):
                yield window
                window, filled = [], 0
            document = text.document[sentence]
            for word, size in zip(words, sizes, strict=True):
                if window and filled + size > _WINDOW:
                    yield window
                    window, filled = [], 0
                window.append(word)
                filled += size
        if window:
            yield window

    def train_head(
        self, vectors: Vectors, tags: Ints, tag_count: int, seed: int, progress: Progress = silent
    ) -> Callable[[Vectors], Floats]:
        """Train one hidden layer from vectors to tags. The result gives tag probabilities for others."""
        torch, layers = self._torch, self._torch.nn
        inputs, wanted = torch.from_numpy(vectors).float(), torch.from_numpy(tags)
        centre, spread = inputs.mean(0), inputs.std(0, correction=0) + 1e-3
        steps = max(_FEWEST_STEPS, _EPOCHS * len(tags) // _BATCH)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            head = layers.Sequential(
                layers.Linear(len(centre), _HIDDEN),
                layers.ReLU(),
                layers.Dropout(0.3),
                layers.Linear(_HIDDEN, tag_count),
            )
            optimiser = torch.optim.AdamW(head.parameters(), lr=2e-3, weight_decay=0.05)
            schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, steps)
            for _ in tracked(range(steps), progress, "Learning from the encoder"):
                batch = torch.randint(len(tags), (_BATCH,))
                optimiser.zero_grad()
                layers.functional.cross_entropy(
                    head((inputs[batch] - centre) / spread), wanted[batch]
                ).backward()
                optimiser.step()
                schedule.step()

        def probabilities(others: Vectors) -> Floats:
            with torch.inference_mode():
                scores = head.eval()((torch.from_numpy(others).float() - centre) / spread)
                shares: Floats = scores.double().softmax(1).numpy()
            return shares

        return probabilities
