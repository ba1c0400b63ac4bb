"""Label choices for the words that a system names but the text does not hold."""

from dataclasses import replace

from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.quoted_entities import unplaced
from nerdiag.loading.options import LoadOptions


def with_strays_relabelled(corpus: Corpus, options: LoadOptions) -> Corpus:
    """Apply `--map` and `--labels` to the entities that have no place in the text."""
    if not options.map and not options.labels:
        return corpus
    metas = dict(corpus.annotation_meta)
    for key, meta in corpus.annotation_meta.items():
        if isinstance(meta.get("unplaced"), list):
            stated = unplaced(Annotation(meta={"unplaced": meta["unplaced"]}))
            mapped = [replace(one, label=options.map.get(one.label, one.label)) for one in stated]
            kept = [one.to_json() for one in mapped if not options.labels or one.label in options.labels]
            metas[key] = {**meta, "unplaced": kept}
    return replace(corpus, annotation_meta=metas)
