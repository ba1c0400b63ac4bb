"""Giving the gold its boxes from a folder that the user names."""

from dataclasses import replace
from pathlib import Path, PurePath

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Document
from nerdiag.corpus.edits import rebuild
from nerdiag.formats.common.contract import Reading
from nerdiag.formats.common.source import Source
from nerdiag.formats.gmner.folders import box_files, post_id
from nerdiag.formats.gmner.voc import ImageRegions, read_picture, with_regions
from nerdiag.formats.options import ReadOptions


def post_of(document: Document) -> str:
    """The name of a document's image without its suffix, or else its id."""
    image = document.meta.get("image")
    return post_id(PurePath(image).name if isinstance(image, str) and image else document.id)


def with_gold_boxes(corpus: Corpus, folder: Path, options: ReadOptions) -> Corpus:
    """The corpus with gold's regions replaced by those of the Pascal VOC files in `folder`."""
    files = box_files(folder).files
    posts = [post_of(document) for document in corpus.documents]
    found = sum(post in files for post in posts)
    if not found:
        cause = "No .xml file in it is named after a post" if folder.is_dir() else "There is no such folder"
        raise InputError(f"{cause}. Check --boxes.", file=str(folder), code="no-boxes")
    stale = ("boxes-found", "box-without-entity")
    notices = [notice for notice in corpus.notices if notice.code not in stale]
    message = f"Boxes for {found:,} of {count(len(posts), 'post')} were read from {folder}."
    notices.append(Notice("info", "boxes-found", message))
    documents, annotations = list(corpus.documents), []
    for doc, layer, annotation in corpus.annotations():
        if corpus.layers[layer].role == "gold":
            document = documents[doc]
            reading = Reading(
                Source(files.get(posts[doc], folder), options.encoding), options, notices=notices
            )
            picture = read_picture(reading) if posts[doc] in files else ImageRegions()
            if picture.size:
                documents[doc] = replace(document, meta={**document.meta, "image_size": picture.size})
            earlier = annotation.meta or {}
            meta = {**earlier, "boxes": str(folder.resolve()), "boxes_replaced": earlier.get("boxes")}
            spans = with_regions(reading, picture, annotation.spans, document.text)
            annotation = replace(annotation, spans=spans, meta=meta)
        annotations.append((doc, layer, annotation))
    changed = replace(corpus, documents=tuple(documents), notices=tuple(dict.fromkeys(notices)))
    return rebuild(changed, corpus.layers, annotations)
