"""What a document is, in files that do not mark them."""

from collections import Counter
from collections.abc import Sequence

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.formats.common.batch import Batch
from nerdiag.loading.files import ReadFile


def settle_document_unit(files: Sequence[ReadFile], notices: list[Notice]) -> None:
    """A file without document markers is one document where an annotator has several such files."""
    concerned = [file for file in files if file.lacks_document_markers]
    held = Counter((layer, file.split) for file in concerned for layer in file.layers.values())
    plenty = [
        file for file in concerned if any(held[layer, file.split] > 1 for layer in file.layers.values())
    ]
    inputs, names = {file.found.input for file in plenty}, {file.document_id for file in plenty} - {""}
    for file in concerned:
        beside = file.found.input in inputs and bool(file.document_id)
        whole = beside or file.document_id in names
        if whole != file.reading.whole_file and not file.found.planned:
            file.read_again(whole_file=whole)
    if whole_files := sum(file.reading.whole_file and file.is_one_document for file in concerned):
        message = f"{count(whole_files, 'file')} without document markers became one document each."
        advice = "--document-unit sentence makes each sentence one."
        notices.append(Notice("info", "document-unit", message).with_remedy(advice, document_unit="sentence"))


def unit_not_followed(files: Sequence[ReadFile], unit: str) -> list[Notice]:
    """A file's own documents go before the unit that the user chose."""
    kept = [one for one in files if (len(one.records) > 1 if unit == "file" else _has_longer_documents(one))]
    if not kept:
        return []
    more = (
        f", as do {count(len(kept) - 1, 'more file')}"
        if len(kept) > 2
        else ", as does another" * (len(kept) - 1)
    )
    message = f"--document-unit {unit} does not apply here: this file marks its own documents{more}."
    return [Notice("warning", "document-unit-unused", message, kept[0].found.source.name)]


def _has_longer_documents(file: ReadFile) -> bool:
    """Whether any is more than a sentence, by the file's own sentences or else by its lines."""
    if isinstance(records := file.records, Batch):
        return len(records.documents.sentences.offsets) > len(records)
    return any(
        "\n" in one.text.strip() if one.sentences is None else len(one.sentences) > 1
        for one in (record.document for record in records)
    )
