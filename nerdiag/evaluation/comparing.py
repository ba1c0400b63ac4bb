"""What every task settles alike: which layers are scored, what is resampled, and what no score counts."""

from collections.abc import Sequence

from nerdiag.base.errors import InputError
from nerdiag.base.notices import Notice
from nerdiag.base.wording import count
from nerdiag.corpus.corpus import Corpus

DOCUMENTS_TO_RESAMPLE = 20
"""With fewer, the bootstrap draws sentences."""


def system_names(corpus: Corpus, gold: str, chosen: Sequence[str] | None) -> list[str]:
    """The chosen layers, or else the models."""
    names = [n for n in dict.fromkeys(corpus.names("model") if chosen is None else chosen) if n != gold]
    if not names:
        raise InputError(
            "There is no system to score. Give a file of predictions, or name a layer with --model NAME.",
            code="no-systems",
        )
    return names


def outside_gold(system: str, number: int, noun: str) -> Notice:
    message = f"{system} has {count(number, noun)} in text that gold does not cover. These were not scored."
    return Notice("info", "outside-gold", message)


def unread(corpus: Corpus) -> list[Notice]:
    """A reader tells only that it left something out, not whose it was or with which label."""
    if all(notice.level != "error" for notice in corpus.notices):
        return []
    message = (
        "What could not be read is in no score. A prediction that was left out is not a false positive, so "
        "precision and F1 may be too high. Correct the file; --strict refuses it until then."
    )
    return [Notice("warning", "unread-not-scored", message)]
