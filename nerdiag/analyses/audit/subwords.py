"""What a subword tokenizer does to a dataset's words and labels."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nerdiag.analyses.audit.dataset import Dataset, Location
from nerdiag.core.errors import InputError, import_extra
from nerdiag.core.progress import Progress, silent, tracked
from nerdiag.core.wording import count
from nerdiag.corpus.arrays import group_bounds

IGNORED = "-100"
"""The label that a loss function passes over."""


def load_tokenizer(name: str) -> Any:
    """From a `tokenizer.json`, a folder with one, or else a model's name on the Hugging Face hub."""
    tokenizers = import_extra("tokenizers", extra="tokenizers", purpose="Looking at subwords")
    path = Path(name) / "tokenizer.json" if Path(name).is_dir() else Path(name)
    # What looks like a file is never sent to the hub as a name.
    is_local = path.exists() or path.suffix == ".json" or path.is_absolute() or name.startswith(".")
    try:
        return (
            tokenizers.Tokenizer.from_file(str(path))
            if is_local
            else tokenizers.Tokenizer.from_pretrained(name)
        )
    except Exception as error:  # The library raises nothing more specific.
        cause = str(error).strip().splitlines()[0] if str(error).strip() else type(error).__name__
        raise InputError(
            f"Cannot load the tokenizer ({cause}). Give a tokenizer.json, or a model name such as "
            "bert-base-cased.",
            file=name,
            code="bad-tokenizer",
        ) from error


@dataclass(frozen=True, eq=False)
class Subwords:
    """What a tokenizer does to a dataset.

    `truncated` spans end past `max_length` pieces of their sentence, and `split` ones have an edge inside a
    piece.
    """

    data: Dataset
    tokenizer: Any
    max_length: int
    pieces: int
    truncated_sentences: int
    truncated: tuple[Location, ...]
    split: tuple[Location, ...]

    @property
    def conclusion(self) -> str:
        return (
            f"A word becomes {self.pieces / max(len(self.data.corpus.tokens), 1):.2f} pieces on "
            "average. Cutting at "
            f"{self.max_length} pieces shortens {count(self.truncated_sentences, 'sentence')} and breaks "
            f"{count(len(self.truncated), 'entity', 'entities')}; {len(self.split):,} have an edge "
            "inside a piece."
        )

    def table(self, sentence: int) -> pd.DataFrame:
        """One row for each piece of a sentence, as a token classifier receives it, with one of padding."""
        corpus, (first, stop) = self.data.corpus, self.data.words.sentence_range
        tokens = range(first[sentence], stop[sentence])
        words = [self.data.words.forms[self.data.words.form[token]] for token in tokens]
        self.tokenizer.enable_truncation(self.max_length)
        # A byte-level vocabulary has other pieces for a word after a space, which is how training gives it.
        pre_tokenizer = self.tokenizer.pre_tokenizer
        space = " " * ("ByteLevel" in str(pre_tokenizer and pre_tokenizer.__getstate__()))
        encoding = self.tokenizer.encode([space + word for word in words], is_pretokenized=True)
        self.tokenizer.no_truncation()
        pad = next(
            (name for name in ("[PAD]", "<pad>") if self.tokenizer.token_to_id(name) is not None), "[PAD]"
        )
        encoding.pad(min(len(encoding) + 1, self.max_length), pad_token=pad)
        tags, kept = ["O"] * len(words), ~self.data.structure.lost_when_flat
        for row in np.flatnonzero((self.data.words.span_sentence == sentence) & kept).tolist():
            begin, end = (int(edge[row]) for edge in self.data.words.span_range)
            for token in range(begin, min(end, tokens.stop)):
                tags[token - tokens.start] = (
                    f"{'B' if token == begin else 'I'}-{corpus.labels[corpus.spans.label[row]]}"
                )
        rows, previous = [], None
        pieces = zip(
            encoding.tokens,
            encoding.special_tokens_mask,
            encoding.word_ids,
            encoding.attention_mask,
            strict=True,
        )
        for piece, special, word, attended in pieces:
            tag = IGNORED if word is None else tags[word]
            later = IGNORED, "I" + tag[1:] if tag.startswith("B-") else tag
            rows.append(
                (
                    "" if word is None else words[word],
                    piece,
                    bool(special),
                    word,
                    attended,
                    *(later if word == previous else (tag, tag)),
                )
            )
            previous = word
        columns = ["word", "piece", "special", "word_id", "attention_mask", "first_piece", "all_pieces"]
        return pd.DataFrame(rows, columns=columns).astype({"word_id": "Int64"})


def subwords(
    data: Dataset, tokenizer: Any, *, max_length: int = 512, progress: Progress = silent
) -> Subwords:
    """Encode each sentence's text, special tokens included, and see which entities would not survive."""
    data.corpus.require_text("Cutting into subwords")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    room = max_length - tokenizer.num_special_tokens_to_add(False)
    if room < 1:
        raise InputError(
            f"A length of {max_length} leaves no room beside the special tokens.", code="bad-option"
        )
    corpus, (starts, ends) = data.corpus, data.corpus.span_edges
    bounds = group_bounds(data.words.span_sentence, len(corpus.sentences)).tolist()
    pieces, too_long, truncated, split = 0, 0, [], []
    for sentence in tracked(range(len(corpus.sentences)), progress, "Cutting words into pieces"):
        text, shift = data.sentence_text(sentence), int(corpus.sentences.start[sentence])
        offsets = tokenizer.encode(text, add_special_tokens=False).offsets
        pieces, too_long = pieces + len(offsets), too_long + (len(offsets) > room)
        for row in range(bounds[sentence], bounds[sentence + 1]):
            start, end = int(starts[row]) - shift, int(ends[row]) - shift
            if len(offsets) > room and end > offsets[room][0]:
                truncated.append(data.at_span(row, f"Its sentence has {len(offsets):,} pieces"))
            # Many tokenizers count the space before a word as part of its first piece.
            if any(
                a < edge < b and text[a:edge].strip() and text[edge:b].strip()
                for edge in (start, end)
                for a, b in offsets
            ):
                split.append(data.at_span(row, "An edge lies inside a piece"))
    return Subwords(data, tokenizer, max_length, pieces, too_long, tuple(truncated), tuple(split))
