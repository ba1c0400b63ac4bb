"""Files that come to a project later with newer work of the people it has, on the documents they have.

A file that was added later is newer, and rework is newer than any original. Where Label Studio dates both
annotations, the later one counts.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from nerdiag.core.errors import InputError
from nerdiag.core.wording import listing
from nerdiag.formats.common.file_names import file_stems
from nerdiag.loading.files import ReadFile
from nerdiag.loading.survey.annotators.name_words import REDONE, words_of
from nerdiag.loading.survey.annotators.overlap import FileContent

Layers = dict[str | None, str]


def newer_files(
    new: Sequence[ReadFile], known: Sequence[ReadFile], rename: Mapping[str, str]
) -> list[ReadFile]:
    """Those of the new files that update known ones, each with its layers and its turn set."""
    content = cache(FileContent)
    by_layer: dict[str, list[ReadFile]] = defaultdict(list)
    for file in known:
        for name in file.annotators:
            by_layer[file.planned_layer(name)].append(file)
    texts = cache(lambda layer: {key for one in by_layer[layer] for key in content(one).documents})
    whole = cache(lambda layer: "".join(content(one).whole for one in by_layer[layer]))
    shown = [rename.get(layer, layer) for layer in by_layer]
    spellings = {
        tuple(words_of(name)): layer
        for layer, *names in zip(by_layer, shown, file_stems(shown)[0], strict=True)
        for name in (layer, *names)
    }
    found = [file for file in new if file.returners and not file.authors]
    for file in (one for one in new if not one.found.input.name and one.annotators):
        teams = (_same_team(content(file), content(one)) for one in known if one.format is file.format)
        layers = next(filter(None, teams), None) if file.annotators != [None] else None
        if not layers and len(file.annotators) == 1 and (layer := _named_in_path(file, spellings)):
            own = content(file).documents
            # A column file may be cut into documents otherwise than it was.
            is_again = not own.isdisjoint(texts(layer)) or max(own, key=len, default="\n") in whole(layer)
            layers = {file.annotators[0]: layer} if is_again else None
        if layers:
            file.layers = layers
            found.append(file)
    turn = max(one.found.planned.newer for one in known if one.found.planned)
    for number, file in enumerate(sorted(found, key=_age), turn + 1):
        file.newer = number
    return found


def _same_team(new: FileContent, old: FileContent) -> Layers | None:
    """Separate projects each have a user 1, so one name in common is not enough."""
    names = set(new.file.annotators) & set(old.file.annotators) - {None}
    if not names or new.documents.isdisjoint(old.documents):
        return None
    people = {name for name, role in new.file.authors if role in (None, "annotator")} & names
    if len(people) < 2 and _stamps(new.file).isdisjoint(_stamps(old.file)):
        return None
    return {name: old.file.planned_layer(name) for name in new.file.annotators}


def _stamps(file: ReadFile) -> set[tuple[str | None, str, str]]:
    """Who submitted which document when, where the tool says so."""
    return {
        (entry.annotator, record.document.id, str(entry.meta["updated_at"]))
        for record in file.records
        for entry in record.entries
        if "updated_at" in entry.meta
    }


def _named_in_path(file: ReadFile, spellings: Mapping[tuple[str, ...], str]) -> str | None:
    """The one layer that its name, a folder or the name inside it spells, as in `kim`, or `kim fixed (2)`."""
    *folders, _ = file.found.parts or ("",)
    parts = [file.found.source.stem, *folders, file.found.input.path.name, *filter(None, file.annotators)]
    named = set()
    for words in map(words_of, parts[:-1] if file.annotators[0] and file.annotators[0].isdigit() else parts):
        bare = [word for word in words if word not in REDONE]
        unnumbered = bare[:-1] if bare != words and bare[-1:] and bare[-1].isdigit() else bare
        named |= {spellings[one] for one in map(tuple, (words, bare, unnumbered)) if one in spellings}
    return named.pop() if len(named) == 1 else None


def _age(file: ReadFile) -> str:
    """Of several that come at once, the one with the latest submission is the newest."""
    return max((time for *_, time in _stamps(file)), default="")


def name_returned(files: Sequence[ReadFile], answer: str | None) -> None:
    """Give a layer to each name that only copies have: the one so named, here or inside another file."""
    named = [(name, file.layers[name]) for file in files for name in file.annotators]
    layers, inner = {layer for _, layer in named}, {name: layer for name, layer in named if name}
    for file in files:
        for name, _ in file.returners:
            own = name or file.found.source.stem
            if own == answer and layers and own not in layers and own not in inner:
                message = f"--rework-of names '{answer}', but the layers are {listing(sorted(layers), 12)}."
                raise InputError(message, code="unknown-layer")
            file.layers.setdefault(name, own if own in layers else inner.get(own, own))
