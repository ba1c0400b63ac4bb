"""More layers on the documents of a corpus that is already open. Only stand-ins change: they grow."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.progress import Progress, portion
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer, Role
from nerdiag.corpus.edits import with_texts
from nerdiag.corpus.joining import free_name, same_documents
from nerdiag.corpus.span import Annotation
from nerdiag.corpus.stand_ins import is_stand_in
from nerdiag.formats.common.role_orders import RoleOrders
from nerdiag.loading.added.names import path_names
from nerdiag.loading.added.tag_files import on_same_tokens, predicted_columns
from nerdiag.loading.documents.pool import IncomingRecord
from nerdiag.loading.documents.textless import share_with
from nerdiag.loading.files import ReadFile, origins, read_files
from nerdiag.loading.layers import sources_of
from nerdiag.loading.load import load_with, refuse_questions
from nerdiag.loading.memory.inputs import names_layers
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.paths import FoundFile, Input, Walker
from nerdiag.loading.span_layers import layered_labels, named_as_in
from nerdiag.loading.survey.annotators.attribution import attribute
from nerdiag.loading.survey.annotators.names import name_layers
from nerdiag.loading.survey.document_unit import settle_document_unit
from nerdiag.loading.survey.findings import open_questions

if TYPE_CHECKING:
    from nerdiag.loading.documents.matcher import DocumentMatcher


def named_data(sources: Sequence[Any], unnamed: str, taken: Collection[str]) -> dict[str, Any]:
    """Data in memory by layer name: its own or its key in a mapping, or else `unnamed`; numbered if taken."""
    named: dict[str, Any] = {}
    for source in sources:
        if isinstance(source, Corpus):
            source = {name: source.select(layers=[name]) for name in source.names()}
        for name, data in (source if names_layers(source) else {unnamed: source}).items():
            named[free_name([str(name).strip()], [*taken, *named])] = data
    return named


@dataclass
class LayerAdder:
    """Reads inputs one by one into `parts`, each a corpus of new layers on the documents of `corpus`."""

    corpus: Corpus
    role: Role
    options: LoadOptions
    taken: set[str]
    parts: list[Corpus] = field(default_factory=list)
    _matcher: "DocumentMatcher | None" = None

    def add(self, given: Input, path_name: str, progress: Progress) -> None:
        """Spans move to the corpus's documents, however the files cut or space the text."""
        notices: list[Notice] = []

        def settle(file: FoundFile) -> Mapping[str, Any]:
            is_tagged = self.role == "model" and file.format and file.format.name == "conll"
            return predicted_columns(file.source, self.corpus, self.options, notices) if is_tagged else {}

        walker = Walker(self.options, notices, settle=settle)
        files = read_files([given], walker, portion(progress, 0, 0.6), RoleOrders.of(self.corpus))
        first, made = len(self.parts), layered_labels(files)
        if not self._add_by_position(files, given, path_name, notices):
            self._add_by_aligning(files, given, path_name, notices, progress)
        self.parts[first:] = [named_as_in(self.corpus, part, made) for part in self.parts[first:]]

    def add_data(self, source: Any, progress: Progress) -> None:
        """Data in memory is loaded together with the corpus, whose tokens it may need."""
        self.corpus.require_text("Adding data from memory to an open corpus")
        named = named_data([source], "predicted" if self.role == "model" else "annotator", self.taken)
        first = self.corpus.select(layers=self.corpus.names()[:1])
        lead = replace(first, layers=(replace(first.layers[0], role="gold"),), notices=())
        both = load_with([{first.layers[0].name: lead, **named}], self.options, progress)
        added = both.select(layers=[name for name in both.names() if name != first.layers[0].name])
        same, notices = (
            same_documents(added, self.corpus),
            [n for n in both.notices if n.code != "layer-role"],
        )
        beyond, names = len(self.corpus.documents), added.names()
        work = {(same.get(doc, beyond + doc), names[layer]): one for doc, layer, one in added.annotations()}
        kept = self._on_known_documents(work, Input(Path(f"<{', '.join(named)}>")), notices)
        annotations = ((doc, names.index(name), one) for (doc, name), one in kept.items())
        layers = list(map(self.layer, names))
        self.parts.append(
            Corpus.build(self.corpus.documents, layers, annotations, notices=notices, origins=both.origins)
        )

    def layer(self, *wishes: str) -> Layer:
        name = free_name(wishes, self.taken)
        self.taken.add(name)
        return Layer(name, self.role)

    def _add_by_position(
        self, files: Sequence[ReadFile], given: Input, path_name: str, notices: list[Notice]
    ) -> bool:
        """Each file is a layer, if each has the whole text."""
        parts = list(takewhile(bool, (on_same_tokens(file, self.corpus) for file in files)))
        if len(parts) < len(files):
            return False
        self._ask(files, notices)
        names = [given.name or path_name]
        if len(files) > 1:
            inner = path_names([Path(file.found.source.name) for file in files])
            names = [f"{given.name}/{name}" if given.name else name for name in inner]
        for name, part in zip(names, filter(None, parts), strict=True):
            self.parts.append(replace(part, layers=(self.layer(name),), notices=(*notices, *part.notices)))
            notices = []
        return True

    def _ask(self, files: Sequence[ReadFile], notices: list[Notice]) -> None:
        asked = [question for file in files for question in file.reading.questions]
        refuse_questions(open_questions(asked, self.options), notices)

    def _add_by_aligning(
        self,
        files: Sequence[ReadFile],
        given: Input,
        path_name: str,
        notices: list[Notice],
        progress: Progress,
    ) -> None:
        from nerdiag.loading.added.sentence_order import place_sentences
        from nerdiag.loading.documents.placement import Placement

        options = self.options
        if self.role == "model":
            # Systems may well give the same output, so none is taken for a second copy.
            name_layers(files, notices)
        else:
            found = attribute(files, options, notices)
            files, notices = found.files, notices + found.left_out
        self._ask(files, notices)
        if options.document_unit is None:
            settle_document_unit(files, notices)
        notices += dict.fromkeys(notice for file in files for notice in file.notices)
        layers = self._name(files, given, path_name, notices)
        sources = sources_of(files, options, notices, several=False)
        if texts := share_with(self.corpus, [item for items in sources for item in items], notices):
            self.corpus, *self.parts = (with_texts(one, texts) for one in (self.corpus, *self.parts))
            self._matcher = None
        matcher = self._matching()
        for items in sources:
            if not self.corpus.lacks_text and not any(is_stand_in(item.document.text) for item in items):
                place_sentences(items, self.corpus, matcher.pool)
            if rest := [item for item in items if not item.is_placed]:
                matcher.add(rest)
        items = [item for items in sources for item in items]
        models = {name for item in items for name in item.work} if self.role == "model" else ()
        work = Placement(matcher.pool, notices, options.strict, models).run(items, portion(progress, 0.7, 1))
        position = {layer.name: index for index, layer in enumerate(layers)}
        kept = self._on_known_documents({k: v for k, v in work.items() if k[1] in position}, given, notices)
        annotations = ((doc, position[name], annotation) for (doc, name), annotation in kept.items())
        documents = self.corpus.documents
        self.parts.append(
            Corpus.build(documents, layers, annotations, notices=notices, origins=origins(files))
        )

    def _name(
        self, files: Sequence[ReadFile], given: Input, path_name: str, notices: list[Notice]
    ) -> list[Layer]:
        """Give the files' layers their final names. Gold that comes beside predictions is not a system."""
        inner = {name for file in files for name in file.annotators}
        roles = {file.layers[name]: role for file in files for name, role in file.authors}
        layers, names = [], {}
        for name, role in roles.items():
            if self.role == "model" and len(roles) > 1 and (role == "gold" or name == "gold"):
                message = f"Its layer {name} is gold, and was not scored as a system."
                notices.append(Notice("info", "gold-among-predictions", message, str(given.path)))
                names[name] = free_name([name], self.taken | set(roles))
                continue
            wishes = [name] if given.name or name in inner or len(roles) > 1 else []
            if not given.name and (not wishes or name in self.taken):
                wishes.append(path_name if len(roles) == 1 else f"{path_name}/{name}")
            layers.append(self.layer(*wishes))
            names[name] = layers[-1].name
        for file in files:
            file.layers = {inside: names[name] for inside, name in file.layers.items()}
        return layers

    def _matching(self) -> "DocumentMatcher":
        from nerdiag.loading.documents.matcher import DocumentMatcher

        if self._matcher is None:
            self._matcher = DocumentMatcher()
            # These documents never move, so nothing asks which file they came from.
            no_file = cast("ReadFile", None)
            self._matcher.add(
                [
                    IncomingRecord(
                        no_file, document, None, position, document.id, document.meta.get("split"), {}
                    )
                    for position, document in enumerate(self.corpus.documents)
                ]
            )
        return self._matcher

    def _on_known_documents(
        self, work: Mapping[tuple[int, str], Annotation], given: Input, notices: list[Notice]
    ) -> dict[tuple[int, str], Annotation]:
        known = {key: value for key, value in work.items() if key[0] < len(self.corpus.documents)}
        if not known:
            what = "id" if self.corpus.lacks_text else "text"
            message = f"None of its documents has the {what} of one that is already open. Check the path."
            raise InputError(message, file=str(given.path), code="no-shared-documents")
        for name, documents in Counter(name for _, name in work.keys() - known.keys()).most_common():
            spans = sum(len(work[key].spans) for key in work if key[1] == name and key not in known)
            message = (
                f"{name} has {count(documents, 'document')} with {count(spans, 'span')} whose text is "
                "not in the dataset. These were left out."
            )
            notices.append(Notice("warning", "documents-not-in-gold", message, str(given.path)))
        return known
