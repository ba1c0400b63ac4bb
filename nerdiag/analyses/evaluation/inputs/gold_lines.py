"""Where in gold's files each error lies."""

from contextlib import suppress
from typing import TYPE_CHECKING

from nerdiag.analyses.evaluation.spans.outcomes import NO_ROW
from nerdiag.analyses.evaluation.spans.result import Evaluation
from nerdiag.analyses.evaluation.spans.scope import GOLD
from nerdiag.core.errors import InputError
from nerdiag.corpus.span import Span
from nerdiag.loading.load import load_with
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.writeback.source_map import SourceMap

if TYPE_CHECKING:
    import pandas as pd


def errors_with_lines(result: Evaluation, gold: str, options: LoadOptions) -> "pd.DataFrame":
    """Gold is read again, so that scoring need not keep its lines. A document that is gone gets none."""
    import pandas as pd

    with SourceMap.of_loading() as lines, suppress(InputError):
        load_with([gold], options, borrowed=True)
    corpus, errors = result.corpus, result.errors
    places = [
        lines.place(
            corpus.documents[doc],
            corpus.layers[GOLD],
            Span.at(start, end, "") if row == NO_ROW else corpus.spans.span(row),
        )
        or (None, None)
        for doc, start, end, row in errors[["doc", "start", "end", "gold_row"]].to_numpy().tolist()
    ]
    return errors.assign(
        file=[file for file, _ in places], line=pd.array([line for _, line in places], dtype="Int64")
    )
