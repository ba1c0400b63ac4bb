"""The file and line of each place that a check found."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nerdiag.analyses.audit.dataset import Location
from nerdiag.analyses.audit.inputs import main_layer
from nerdiag.analyses.audit.result import file_and_line
from nerdiag.core.messages import Message, free_text
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Layer
from nerdiag.corpus.span import Span
from nerdiag.loading.writeback.source_map import SourceMap


class Placer:
    """For an `audited` corpus, which is the one input or else all `parts` in a row, as one layer."""

    def __init__(self, audited: Corpus, parts: Mapping[str, Corpus], maps: Mapping[str, SourceMap]) -> None:
        self._audited, self._parts, self._maps = audited, parts, maps
        self._layers = {name: main_layer(part) for name, part in parts.items() if part is not audited}

    def origin(self, document: str, layer: str) -> tuple[str, Document, Layer]:
        """The part that an audited document and layer come from, and what they are there."""
        doc = self._audited.document_index[document]
        for name, part in self._parts.items():
            if doc < len(part.documents):
                return name, part.documents[doc], part.layers[part.layer_index(self._layers.get(name, layer))]
            doc -= len(part.documents)
        raise KeyError(document)

    def has_token_rows(self, document: str, layer: str) -> bool:
        part, own, _ = self.origin(document, layer)
        return self._maps[part].has_token_rows(own)

    def placed(self, at: Location) -> Location:
        if at.document is None:
            return at
        part, document, layer = self.origin(at.document, at.layer)
        if at.other and (other := file_and_line(self.placed(at.other))):
            at = replace(at, note=Message("{} ({})", at.note, free_text(other)))
        is_span = len(at.spans) == 1 and (at.spans[0].start, at.spans[0].end) == (at.start, at.end)
        place = self._maps[part].place(
            document, layer, at.spans[0] if is_span else Span.at(at.start, at.end, "")
        )
        return replace(at, file=place[0], line=place[1]) if place else at

    def all_placed(self, locations: Sequence[Location]) -> Sequence[Location]:
        return tuple(map(self.placed, locations)) if any(self._maps.values()) else locations
