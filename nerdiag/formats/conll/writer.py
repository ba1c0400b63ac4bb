"""Write one layer as a token and its tags on each line."""

from collections.abc import Iterator
from itertools import pairwise

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.span import Annotation
from nerdiag.corpus.tag_rows import encode
from nerdiag.corpus.token_layout import TokenLayout, lay_out
from nerdiag.formats.common.contract import Output
from nerdiag.formats.common.losses import change_losses, list_losses, loss, without_fragments
from nerdiag.formats.common.tag_spelling import UNTYPED, parse_tag
from nerdiag.formats.conll.layout import MARKER
from nerdiag.formats.options import WriteOptions

# The only spelling that spaCy's converter knows.
_MARKER_LINE = f"{MARKER} -X- O O"


def write(corpus: Corpus, options: WriteOptions) -> Output:
    """Nested spans go in further columns, and a token that the layer never saw has the tag `?`."""
    works = [(corpus.documents[doc], without_fragments(work)) for doc, _, work in corpus.annotations()]
    layouts = [lay_out(document, work.spans, options) for document, work in works]
    depth = max(options.tag_columns, max((len(layout.levels) for layout in layouts), default=1))
    labels = {label: _writable(label) for label in corpus.labels}
    # Without markers each sentence reads back as a document, which is then right.
    marked = any(len(layout.tokens.sentences) > 2 for layout in layouts)
    blocks = []
    respaced = blank = 0
    for (document, work), layout in zip(works, layouts, strict=True):
        words = [word.replace(MARKER, MARKER.lower()) for word in layout.tokens.words(document.text)]
        sentences = list(pairwise(layout.tokens.sentences))
        respaced += bool(words) and "\n".join(" ".join(words[a:b]) for a, b in sentences) != document.text
        blank += not words
        rows = list(map("\t".join, zip(words, *_columns(work, layout, depth, labels, options), strict=True)))
        lines = _opening(document, options, marked) if words else []
        for first, stop in sentences:
            if options.comments:
                text = document.text[layout.tokens.starts[first] : layout.tokens.ends[stop - 1]]
                lines.append(f"# text = {' '.join(text.split())}")
            lines += [*rows[first:stop], ""]
        blocks.append("".join(f"{line}\n" for line in lines))
    losses = list_losses(corpus, "CoNLL", holds=("coverage",))
    losses += change_losses([change for layout in layouts for change in layout.changes])
    losses += _other_losses(options, labels, depth, respaced, blank)
    return Output({"": "".join(blocks).encode(errors="replace")}, losses, depth)


def _writable(label: str) -> str:
    """The label as it will read back."""
    tag = parse_tag(f"B-{' '.join(label.split())}")
    return tag.label if tag and tag.label else UNTYPED


def _opening(document: Document, options: WriteOptions, marked: bool) -> list[str]:
    if options.comments:
        return [f"# newdoc id = {' '.join(document.id.split())}"]
    return [_MARKER_LINE, ""] if marked else []


def _columns(
    work: Annotation, layout: TokenLayout, depth: int, labels: dict[str, str], options: WriteOptions
) -> Iterator[list[str]]:
    size = len(layout.tokens.starts)
    unseen = set() if work.covered is None else set(range(size))
    for edges in work.covered or ():
        unseen.difference_update(range(*layout.tokens.touched(*edges)))
    for first, stop, _ in (span for level in layout.levels for span in level) if unseen else ():
        unseen.difference_update(range(first, stop))
    for level in [*layout.levels, *[[]] * (depth - len(layout.levels))]:
        tags = encode([(first, stop, labels[label]) for first, stop, label in level], size, options.scheme)
        for first in layout.tokens.sentences[:-1] if options.scheme == "iob1" else ():
            tags[first] = "I" + tags[first][1:] if tags[first] != "O" else "O"
        for token in unseen:
            tags[token] = "?"
        yield tags


def _other_losses(
    options: WriteOptions, labels: dict[str, str], depth: int, respaced: int, blank: int
) -> Iterator[Notice]:
    if changed := [f"{old!r} to {new!r}" for old, new in labels.items() if old != new]:
        yield loss("labels", f"To fit in a tag, labels will change: {listing(changed)}.")
    if blank:
        yield loss("documents", f"{count(blank, 'document')} without a word will be left out.")
    if respaced:
        message = (
            f"CoNLL holds tokens only, so {count(respaced, 'document')} will read back with other spacing."
        )
        yield Notice("info", "lost-whitespace", message)
    if not options.comments:
        notice = Notice("info", "lost-ids", "Document ids will be left out.")
        yield notice.with_remedy("--comments keeps them.", comments=True)
    if depth > 1:
        notice = Notice("info", "tag-levels", f"Spans overlap, so there will be {depth} tag columns.")
        yield notice.with_remedy("--flat writes only the outermost.", flat=True)
