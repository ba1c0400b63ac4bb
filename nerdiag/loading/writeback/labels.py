"""Between the labels that readers give and those of the corpus."""

from collections.abc import Sequence
from pathlib import Path

from nerdiag.corpus.schema import Schema, prefixed
from nerdiag.loading.files import ReadFile
from nerdiag.loading.schema_file import read_schema
from nerdiag.loading.span_layers import layered_labels, shortest_names
from nerdiag.loading.writeback.originals import Originals


class FileLabels:
    """`renamed` has the labels that change, as readers give them before and after."""

    def __init__(self, files: Sequence[ReadFile], originals: Originals) -> None:
        self._options = options = originals.plan.options
        self._made = layered_labels(files)
        self._short = shortest_names(self._made)
        aliases = read_schema(Path(options.schema)).aliases if options.schema else {}
        self._opening, self._later = (options.map, aliases), originals.label_changes
        self._last_kept, self._span_layer = originals.kept_labels, originals.span_layer or options.span_layer
        self._known: dict[str, str | None] = {}
        named = (label for change in (*self._opening, *self._later) for label in change)
        self.renamed = {
            label: new for label in (*self._made, *named) if (new := self._new_name(label)) != label
        }

    def _opened(self, label: str) -> str:
        label = self._short.get(label, label)
        for change in self._opening:
            label = change.get(label, label)
        return label

    def _final(self, label: str) -> str:
        name = self._opened(label)
        for change in self._later:
            if (new := change.get(name, name)) is None:
                break
            name = new
        return name

    def _new_name(self, label: str) -> str:
        name = self._final(label)
        return _in_layer(self._made[label][0], name) if label in self._made else name

    def in_corpus(self, label: str, schema: Schema) -> str | None:
        """What the corpus calls a reader's label, or None if it was left out. `schema` is as imported."""
        if label not in self._known:
            is_read = self._span_layer in (None, schema.span_layer(self._opened(label)))
            self._known[label] = self._kept(label) if is_read else None
        return self._known[label]

    def _kept(self, label: str) -> str | None:
        name: str | None = self._opened(label)
        if self._options.labels and name not in self._options.labels:
            return None
        for change in self._later:
            name = name and change.get(name, name)
        return name if not self._last_kept or name in self._last_kept else None

    @property
    def drops_any(self) -> bool:
        return bool(self._options.labels or self._last_kept) or any(
            None in one.values() for one in self._later
        )

    def is_dropped(self, label: str, schema: Schema) -> bool:
        """Whether the user asked for it to go. Another span layer than the chosen one was only not read."""
        is_read = self._span_layer in (None, schema.span_layer(self._opened(label)))
        return is_read and self._kept(label) is None

    def in_file(self, label: str, file: ReadFile, schema: Schema) -> str:
        """A label of the corpus, as this file's reader should give it. `schema` is the corpus's."""
        for made in (file.reading.span_layers, self._made if file.reading.span_layers else {}):
            if given := next((name for name in made if self._final(name) == label), None):
                return self.renamed.get(given, given)
        layer = schema.span_layer(label)
        return _in_layer(layer, label) if any(own == layer for own, _ in made.values()) else label


def _in_layer(span_layer: str, label: str) -> str:
    return prefixed(span_layer, label.removeprefix(prefixed(span_layer, "")))
