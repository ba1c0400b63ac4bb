"""What a format provides, and what passes between it and the loader."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Level, Notice
from nerdiag.core.questions import Choice, Question
from nerdiag.corpus.attributes import Attribute
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document, Role
from nerdiag.corpus.schema import Schema, prefixed
from nerdiag.corpus.span import Annotation, Link, Rejected, Span
from nerdiag.formats.common.edits import FileEdit, Patch
from nerdiag.formats.common.role_orders import RoleOrders
from nerdiag.formats.common.source import Source
from nerdiag.formats.options import ReadOptions, WriteOptions

if TYPE_CHECKING:
    from nerdiag.formats.common.offsets.units import OffsetConvention

GOLD_NAMES = frozenset({"gold", "final", "ground_truth", "curation"})
"""A layer with one of these names is gold, unless its file or the user says otherwise."""

ID_FIELD = "nerdiag_id"
"""Where a written document keeps its id, in a tool that gives it another on import."""

REWORK_FIELD = "nerdiag_rework"
"""Where a document of a rework package says whose it is, since a tool credits an import to its importer."""

GOLD_FIELD = "nerdiag_gold"
"""Where a written document has the fingerprint of its gold, in a tool that has no place for gold."""

NOT_ON_TEXT = "not-on-text"
"""The code of a reader's error for work on something else, such as images. In a folder it is no loss."""

LABEL_TABLE = "label-table"
"""The format of a table of texts and their labels. Beside files with spans, it is nobody's work."""

Status = Literal["done", "unknown", "draft", "skipped"]
"""`unknown` is an empty document in a format that cannot tell "nothing found" from "not done"."""

_NOTHING_FOUND = Annotation()


# Not frozen, which would make a million of them three times as slow to build.
@dataclass(slots=True, unsafe_hash=True)
class RawSpan:
    """A span whose fragments are still the file's own numbers, with its quote and its line."""

    span: Span
    quote: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class RawRelation:
    """A relation between two spans of an `Entry`, which `head` and `tail` name by their `keys`."""

    label: str
    head: Hashable
    tail: Hashable
    attributes: Mapping[str, Any] | None = None
    directed: bool = True


@dataclass(frozen=True, slots=True)
class RawLink:
    """A link that spells out its arguments. They are an entry's `raws` from the position `first` on."""

    link: Link
    first: int


@dataclass(slots=True)
class Entry:
    """One person's or system's work on a record. Name and role are None where the file does not say.

    A reader of character offsets starts with `Entry(annotator=...)`, calls `add` for each span, and fills
    `relations`, `meta`, `document_labels` and `rejected`. `records.finish` then makes the `annotation` of
    them, keeping its `covered`. A reader whose spans need no check, such as one of tags, gives the
    `annotation` itself.

    `placed[i]` is what became of `raws[i]`, or None if it was left out. `keys` maps the file's id for a span
    to its position in `raws`, and `anchors` are the positions of spans that are only the ends of links. With
    `covers_spans_only`, the rest of the text counts as unread. `line` is the record's, unless it is given.
    """

    annotation: Annotation = _NOTHING_FOUND
    annotator: str | None = None
    role: Role | None = None
    status: Status = "done"
    _: KW_ONLY
    line: int | None = None
    raws: list[RawSpan] = field(default_factory=list)
    placed: Sequence[Span | None] = ()
    keys: dict[Hashable, int] = field(default_factory=dict)
    anchors: frozenset[int] | set[int] = frozenset()
    relations: list[RawRelation | RawLink] = field(default_factory=list)
    meta: dict[str, Any] = field(default_factory=dict)
    document_labels: dict[str, Any] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list)
    covers_spans_only: bool = False
    row_lines: Sequence[tuple[int, int]] = ()
    """Where the text comes from several rows: the offset at which each starts, and its line."""
    columns: dict[str, list[Any]] | None = None
    """In a table, the cells of each extra column in this work's rows. It may prove a document label."""
    columns_on_spans: bool = True
    """False for a record's own fields, which have nothing to do with a span's attributes of the same name."""
    convention: "OffsetConvention | None" = None
    """How its raw spans count, as `records.finish` found."""
    usual_convention: "OffsetConvention | None" = None
    """How they should count, by the format or the user's choice."""
    place: Any = None
    """The reader's note of where this work stands in the file, for the format's `patch`."""
    imported: Literal["untouched", "edited", "unknown"] | None = None
    """On a copy: that this work may have come with the import, and whether it was changed in the tool."""

    def add(self, raw: RawSpan, key: Hashable = None, *, anchor: bool = False) -> None:
        if key is not None:
            self.keys.setdefault(key, len(self.raws))
        if anchor:
            self.anchors = self.anchors or set()
            self.anchors |= {len(self.raws)}
        self.raws.append(raw)

    def add_link(self, link: Link, raws: Iterable[RawSpan]) -> None:
        """Add a link with a raw span for each of its arguments."""
        self.relations.append(RawLink(link, len(self.raws)))
        for raw in raws:
            self.add(raw, anchor=True)

    def raw_of(self, span: Span) -> RawSpan | None:
        """A span of the annotation as the file has it."""
        return next((raw for raw, own in zip(self.raws, self.placed, strict=False) if own == span), None)

    def line_of(self, span: Span) -> int | None:
        """The line on which a span of the annotation stands, or else the one on which this work starts."""
        if rows := [line for start, line in self.row_lines if start <= span.start]:
            return rows[-1]
        raw = self.raw_of(span)
        return raw.line if raw and raw.line else self.line


@dataclass(slots=True)
class Record:
    """A document as one file gives it, with everyone's work on it: the one thing that readers yield.

    The document's id is empty where the file has none. `line` is where the record starts. `positions`
    say where its parts stand, for the format's `patch`: in JSON, its values among the file's.
    """

    document: Document
    entries: list[Entry]
    line: int | None = None
    positions: tuple[Any, ...] = ()
    is_copy: bool = False
    """Set on a document that nerdiag wrote for rework, or that was imported beside its original."""
    tool_id: str = ""
    """The tool's own id for it, which tells apart the copies of one document."""
    gold_checksum: str | None = None
    """On a copy: the fingerprint of the gold that nerdiag wrote into it."""

    def __post_init__(self) -> None:
        for entry in self.entries:
            entry.line = entry.line or self.line


@dataclass
class Reading:
    """One file being read: the user's choices, and whatever the reader reports besides records.

    `peers` are all files of this format under the same input path, for choices that must hold across
    them; `shared` lets their readings keep such a choice. `whole_file` is set where a file without
    document markers is one document. `memo` is common to all inputs: it saves work. So is
    `roles`, so that a relation runs one way in everyone's work.

    A reader that has to guess goes on with the likeliest reading, and calls `settle`. If the evidence leaves
    another reading that gives another result, it also calls `ask`.
    """

    source: Source
    options: ReadOptions = field(default_factory=ReadOptions)
    peers: tuple[Source, ...] = ()
    shared: dict[str, object] = field(default_factory=dict)
    whole_file: bool = False
    memo: dict[object, Any] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    schema: Schema | None = None
    attributes: list[Attribute] = field(default_factory=list)
    """Those that the tool's configuration or the format declares. Others are judged by their values."""
    roles: RoleOrders = field(default_factory=RoleOrders)
    settled: dict[str, Any] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """The columns or fields that hold something and are passed over. An export lists them as lost."""
    has_own_unit: bool = False
    """Whether `options.offsets` is the format's, and not the user's."""
    span_layers: dict[str, tuple[str, str]] = field(default_factory=dict)
    """What `in_span_layer` made, each with the span layer and the label that it was given."""
    setup: Mapping[str, Any] = field(default_factory=dict)
    """How the tool's project is set up, as JSON that the format's writer finds again in the file's origin."""

    def in_span_layer(self, layer: str, label: str) -> str:
        """The label to give a span of a span layer. The loader drops its prefix unless layers share it."""
        made = prefixed(layer, label)
        self.span_layers[made] = layer, label
        return made

    def layered(self, layer: str, label: str) -> str:
        """`in_span_layer`, if the user wants the tool's layers kept apart."""
        return self.in_span_layer(layer, label) if self.options.wants_span_layers else label

    def settle(self, **options: Any) -> None:
        """Put read options into the plan. Given them, the reader must give the same records unguessed."""
        self.settled.update(options)

    def ask(self, code: str, message: str, *choices: Choice) -> None:
        """Raise a question. Of several with one code, the first is shown."""
        self.questions.append(Question(code, message, choices))

    def note(self, level: Level, code: str, message: str, line: int | None = None) -> None:
        """Add a notice about this file."""
        self.notices.append(Notice(level, code, message, self.source.name, line))

    def is_first(self, what: str) -> bool:
        """True once for each `what` among the peers, so that a folder of files does not repeat a notice."""
        first = what not in self.shared
        self.shared[what] = True
        return first

    def counting(self, unit: Literal["codepoints", "utf16", "bytes", "graphemes"]) -> "Reading":
        """This reading with the unit of its offsets fixed, so that none is guessed from word edges."""
        own = self.has_own_unit or self.options.offsets is None
        return replace(self, options=replace(self.options, offsets=unit), has_own_unit=own)

    def error(self, code: str, message: str, line: int | None = None) -> InputError:
        """The exception to raise when the file cannot be read at all."""
        return InputError(message, file=self.source.name, line=line, code=code)

    def skip(self, code: str, message: str, line: int | None = None) -> None:
        """Leave out a bad record or span and say so, or refuse the file if the user asked for that."""
        if self.options.strict:
            raise self.error(code, message, line)
        said = f"{message} It was left out."
        self.notices.append(Notice("error", code, said, self.source.name, line, cause=message))


@dataclass
class Output:
    """The files that a writer made, before anything touches the disk.

    The key "" in `files` is the target itself, and a key that starts with "." is a companion whose suffix
    replaces the target's. Any other key is a path inside the target, which is then a folder. `losses` lists
    what the format cannot hold. A format of tags says how many `tag_columns` it wrote.
    """

    files: Mapping[str, bytes]
    losses: list[Notice] = field(default_factory=list)
    tag_columns: int = 0


@dataclass(frozen=True)
class Format:
    """A file format: how to recognise, read and write it.

    `sniff` rates a file from 0 (not this format) to 1 (certainly). `suffixes[0]` is used for writing.
    `highest_rating` is a quick bound on a slow `sniff`, which is spared a file that another format rates so.

    `write` is given one layer at a time, unless the format holds `many_layers` in one output. It is given
    stand-ins only if it can write `offsets_alone`. Unless it holds `span_layers`, it is given one at a time.

    `patch` changes only what an edit names in a file that was read. It is given new gold only where the file
    `has_room_for_gold` beside its other work. With `has_token_rows`, its entries know the line of every
    token, and `patch` can cut sentences out of a record. With `mends_offsets`, it moves `misplaced` spans.
    With `adds_repeats`, it writes a wanted span without an id even beside an equal one.
    """

    name: str
    title: str
    suffixes: tuple[str, ...]
    sniff: Callable[[Source], float]
    read: Callable[[Reading], Iterable[Record]]
    write: Callable[[Corpus, WriteOptions], Output] | None = None
    many_layers: bool = False
    highest_rating: Callable[[Source], float] = lambda source: 1
    offsets_alone: bool = False
    span_layers: bool = False
    patch: Callable[[FileEdit], Patch] | None = None
    has_room_for_gold: Callable[[Reading, Sequence[Record]], bool] = lambda reading, records: False
    has_token_rows: bool = False
    mends_offsets: bool = False
    adds_repeats: bool = False


def implied_role(name: str) -> Role:
    """The role that a layer reads back with, where its file does not state one."""
    return "gold" if name.lower() in GOLD_NAMES else "annotator"
