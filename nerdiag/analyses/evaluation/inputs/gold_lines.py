"""Where in gold's files each error or suspect lies."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from nerdiag.analyses.evaluation.spans.outcomes import NO_ROW
from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.analyses.evaluation.spans.scope import GOLD
from nerdiag.core.errors import InputError
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Span
from nerdiag.loading.load import load_with
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.writeback.source_map import SourceMap

if TYPE_CHECKING:
    import pandas as pd


def errors_with_lines(result: Evaluation, gold: str, options: LoadOptions) -> "pd.DataFrame":
    places = (
        (doc, Span.at(start, end, "") if row == NO_ROW else result.corpus.spans.span(row))
        for doc, start, end, row in result.errors[["doc", "start", "end", "gold_row"]].to_numpy().tolist()
    )
    return _with_lines(result.errors, places, result.corpus, gold, options)


def suspects_with_lines(result: Evaluation, gold: str, options: LoadOptions) -> "pd.DataFrame":
    index = result.corpus.document_index
    places = (
        (index[one.document], one.remove[0] if one.remove else Span.at(one.add[0].start, one.add[0].end, ""))
        for one in result.proposals()
    )
    return _with_lines(result.suspects, places, result.corpus, gold, options)


def _with_lines(
    table: "pd.DataFrame", places: Iterable[tuple[int, Span]], corpus: Corpus, gold: str, options: LoadOptions
) -> "pd.DataFrame":
    """Gold is read again, so that scoring need not keep its lines. A document that is gone gets none."""
    import pandas as pd

    with SourceMap.of_loading() as lines, suppress(InputError):
        load_with([gold], options, borrowed=True)
    found = [
        lines.place(corpus.documents[doc], corpus.layers[GOLD], span) or (None, None) for doc, span in places
    ]
    return table.assign(
        file=[file for file, _ in found], line=pd.array([line for _, line in found], dtype="Int64")
    )
