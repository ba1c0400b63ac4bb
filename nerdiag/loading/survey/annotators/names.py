"""Whose work each file is: by the name given, the name inside it, or the part of its path that differs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.loading.files import ReadFile
from nerdiag.loading.paths import Input
from nerdiag.loading.splits import SPLITS, stem_of
from nerdiag.loading.survey.annotators import path_parts
from nerdiag.loading.survey.annotators.name_words import are_collections
from nerdiag.loading.survey.annotators.numbered_users import user_names
from nerdiag.loading.survey.annotators.overlap import FileContent, Pair, differing_work, overlapping
from nerdiag.loading.survey.annotators.path_parts import Parts, PathDivision

# One person's folder may hold a document twice. It takes more than that to suggest several people.
_STRAY_DUPLICATES = 0.1
# Among this many files with a name each, it is enough that most share their text with no other.
_MANY_FILES = 20
# Where the paths name the documents, more may repeat a text. Two people in each folder would make it half.
_REPEATED_TEXTS = 0.4
# Different documents may share this many sentences, such as headers and sign-offs.
_BOILERPLATE_SENTENCES = 5


@dataclass(eq=False)
class _File:
    """`path` has no splits. `group` and `member` name the input and the annotator within it, by path."""

    read: ReadFile
    content: FileContent
    path: Parts
    group: str = ""
    member: str = ""
    rest: str = ""
    has_twin: bool = False
    has_copy: bool = False


def name_layers(files: Sequence[ReadFile], notices: list[Notice], paths: list[Parts] | None = None) -> None:
    """Set each file's layers, split and document id. `paths` are `without_splits`, if that has been done."""
    described = _described(files, paths)
    _mark_twins(described)
    groups = _groups(described)
    clashes = _name_clashes(described)
    for group, label in zip(groups, _group_names(groups), strict=True):
        _divide(group, clashes, notices)
        for file in group:
            file.group = label
    _assign(described, groups, clashes, notices)
    for file in described:
        file.read.document_id = file.rest.strip("/")


def without_splits(files: Sequence[ReadFile]) -> list[Parts]:
    """Set each file's split, and give its path without that, and without INCEpTION's random digits."""
    stems = user_names([(file.found.path[:-1], stem_of(file.found.path[-1])) for file in files])
    titled = {
        file.found.input
        for file, stem in zip(files, stems, strict=True)
        if file.is_one_document and not _names_a_split(stem)
    }
    paths = []
    for file, stem in zip(files, stems, strict=True):
        found = file.found
        top = found.input.parts
        below = (*found.parts[:-1], stem) if found.parts else ()
        # A folder named `test` far above the input says nothing about it, nor does a word in a title.
        is_title = file.is_named_for_its_document or (found.parts and file.is_one_document)
        in_name = not (found.input in titled and is_title)
        near = (*top[-1 if below else -2 :], *below)
        file.split = path_parts.split_of(near, in_name=in_name)
        paths.append((*top[: -1 if below else -2], *path_parts.without_splits(near, in_name=in_name)))
    return paths


def input_names(files: Sequence[ReadFile]) -> dict[Input, str]:
    """What each argument is called as a layer."""
    groups = _arguments(_described(files))
    names = zip(groups, _group_names(groups), strict=True)
    return {file.read.found.input: name for group, name in names for file in group}


def _described(files: Sequence[ReadFile], paths: list[Parts] | None = None) -> list[_File]:
    paths = paths or without_splits(files)
    return [_File(f, FileContent(f), path) for f, path in zip(files, paths, strict=True)]


def _names_a_split(stem: str) -> bool:
    words = path_parts.words(stem.lower())
    return words[0] in SPLITS or words[-1] in SPLITS


def _mark_twins(files: Sequence[_File]) -> None:
    """A document file whose name and text recur in another folder is named for its document."""
    namesakes: dict[tuple[str, str], list[_File]] = defaultdict(list)
    for file in files:
        if file.read.is_named_for_its_document:
            namesakes[file.read.found.source.stem, file.read.records[0].document.text].append(file)
    # A name with more texts than there are names is a person's, as in `d1/kim.tsv` and `d2/kim.tsv`.
    texts = Counter(stem for stem, _ in namesakes)
    for (stem, _), copies in namesakes.items():
        for file in copies:
            file.has_twin = len(copies) > 1 and texts[stem] <= len(texts)
    if len(files) >= 4:
        _mark_copies(files)
    # Where folders have most of their texts several times, they hold a team, and the twins are other rounds.
    held = Counter((file.path[:-1], file.content.whole) for file in files if file.has_twin)
    repeated = Counter({place: copies for place, copies in held.items() if copies > 1})
    if len({text for _, text in repeated}) > 1 and repeated.total() > held.total() / 2:
        for file in files:
            file.has_twin = False


def _mark_copies(files: Sequence[_File]) -> None:
    """A column file is named for its document too, if most files of its folder hold different texts."""
    wholes = Counter(file.content.whole for file in files)
    named = Counter((file.path[-1], file.content.whole) for file in files)
    folders: dict[Parts, list[_File]] = defaultdict(list)
    for file in files:
        file.has_copy = wholes[file.content.whole] > 1
        if file.read.lacks_document_markers and named[file.path[-1], file.content.whole] > 1:
            folders[file.path[:-1]].append(file)
    for own in folders.values():
        if len(own) > len({file.content.whole for file in own}) > len(own) / 2:
            for file in own:
                file.has_twin = True


def _are_two_documents(a: _File, b: _File) -> bool:
    """Whether two files that overlap are different documents, each of which a colleague has in full."""
    if a.has_twin and b.has_twin and a.path[:-1] == b.path[:-1]:
        return True
    return (
        a.has_copy
        and b.has_copy
        and a.path[-1] != b.path[-1]
        and a.content.whole != b.content.whole
        and len(a.content.documents & b.content.documents) <= _BOILERPLATE_SENTENCES
        and all(file.read.is_one_document or file.read.lacks_document_markers for file in (a, b))
    )


def _arguments(files: Sequence[_File]) -> list[list[_File]]:
    """Each argument is a group, but those with one name, or that differ only by split, are one."""
    by_input: dict[Input, list[_File]] = defaultdict(list)
    for file in files:
        by_input[file.read.found.input].append(file)
    groups: dict[object, list[_File]] = defaultdict(list)
    seen: Counter[Parts] = Counter()
    for given, members in by_input.items():
        parts = given.parts
        seen[parts] += 1
        general = (*parts[:-2], *path_parts.without_splits(parts[-2:], in_name=True))
        groups[given.name or (general, seen[parts])] += members
    return list(groups.values())


def _groups(files: Sequence[_File]) -> list[list[_File]]:
    """The arguments, with the files that a shell listed as one group."""
    groups = _arguments(files)
    loose = [group for group in groups if all(_is_loose(file) for file in group)]
    pooled = [file for group in loose for file in group]
    if len(loose) > 1 and _listed_one_by_one(pooled):
        return [pooled if group is loose[0] else group for group in groups if group not in loose[1:]]
    return groups


def _is_loose(file: _File) -> bool:
    found = file.read.found
    return not found.parts and found.input.name is None and file.read.annotators == [None]


def _listed_one_by_one(files: Sequence[_File]) -> bool:
    """Whether these are a folder's files, as a shell's `*` gives them, and not one for each person."""
    named_by_file = all(file.read.is_named_for_its_document for file in files)
    if len(files) < 3:
        return False
    pairs = overlapping([file.content for file in files])
    if not pairs:
        return named_by_file and len({file.path[:-1] for file in files}) == 1
    division = _best_division(files, pairs)
    is_grid = all(division.rests[a] == division.rests[b] != "" for a, b in pairs)
    return is_grid and len(set(division.names)) < len(files)


def _name_clashes(files: Sequence[_File]) -> dict[str, list[tuple[_File, _File]]]:
    """For each name inside the files, the pairs of files in which it stands for different work."""
    uses = Counter(name for file in files for name in file.read.annotators if name is not None)
    named = [
        file for file in files if any(name is not None and uses[name] > 1 for name in file.read.annotators)
    ]
    clashes = defaultdict(list)
    for a, b in overlapping([file.content for file in named]):
        first, second = named[a], named[b]
        for name in first.read.annotators:
            is_shared = name in second.read.annotators
            if name is not None and is_shared and differing_work(first.content, second.content, name):
                clashes[name].append((first, second))
    return clashes


def _divide(group: list[_File], clashes: dict[str, list[tuple[_File, _File]]], notices: list[Notice]) -> None:
    """Find the annotators within a group, if its files overlap."""
    members = set(group)
    clashing = [pair for pairs in clashes.values() for pair in pairs if members.issuperset(pair)]
    involved = {file for pair in clashing for file in pair}
    names = {name for name, pairs in clashes.items() if any(members.issuperset(pair) for pair in pairs)}
    files = [f for f in group if f in involved or None in f.read.annotators or names & set(f.read.annotators)]
    position = {file: index for index, file in enumerate(files)}
    nameless = [file for file in files if None in file.read.annotators]
    found = [(nameless[a], nameless[b]) for a, b in overlapping([file.content for file in nameless])]
    found = [(a, b) for a, b in found if not _are_two_documents(a, b)]
    pairs = [(position[a], position[b]) for a, b in (*found, *clashing)]
    for file, path in zip(
        group, path_parts.without_shared_folders([file.path for file in group]), strict=True
    ):
        file.rest = "/".join(path)
    if not pairs:
        if len(nameless) < len(group):
            _name_by_own_path(nameless, group)
        elif _might_be_several(group):
            _note_one_layer(group, notices)
        return
    division = _best_division(files, pairs)
    overlapping_files = {index for pair in pairs for index in pair}
    is_grid = all(division.rests[a] == division.rests[b] != "" for a, b in pairs)
    is_grid = is_grid and len(set(division.names)) < len(files)
    one_each = len(set(division.names)) > len(files) / 2 and all(file.read.is_one_document for file in files)
    strays = (len(files) - 1) // 2 if len(files) >= _MANY_FILES else 2 * (len(files) > 4)
    if not is_grid and one_each and len(overlapping_files) <= strays:
        _note_one_layer(group, notices)
        return
    for file, name, rest in zip(files, division.names, division.rests, strict=True):
        file.member, file.rest = name, rest


def _might_be_several(group: list[_File]) -> bool:
    if all(file.read.is_named_for_its_document or file.read.lacks_document_markers for file in group):
        return len({file.path[:-1] for file in group}) > 1
    return len({file.read.split for file in group}) < len(group)


def _name_by_own_path(nameless: list[_File], group: list[_File]) -> None:
    """Beside files that name their annotators, a nameless one is called after its own file or folder."""
    paths = dict(zip(group, path_parts.without_shared_folders([file.path for file in group]), strict=True))
    for file in nameless:
        if len(paths[file]) > 1 or not file.read.is_one_document or len(nameless) == 1:
            file.member = paths[file][0]


def _note_one_layer(group: list[_File], notices: list[Notice]) -> None:
    message = (
        f"Its {count(len(group), 'file')} have few or no documents in common, so they were read as one "
        "annotator's work. If they are by several, give each as NAME=PATH."
    )
    notices.append(Notice("info", "one-layer", message, str(group[0].read.found.input.path)))


def _best_division(files: Sequence[_File], pairs: Sequence[Pair]) -> PathDivision:
    """The fewest names that keep overlapping files apart, but for texts that the corpus itself has twice."""
    paths = path_parts.without_shared_folders([file.path for file in files])
    if any(paths[a] == paths[b] for a, b in pairs):
        paths = [
            (*path[:-1], path[-1] + f.read.found.source.suffix) for path, f in zip(paths, files, strict=True)
        ]
    documents = all(file.read.is_one_document for file in files)

    divisions = path_parts.divisions(paths, pairs)
    grids = [one for one in divisions if documents and one.names_documents(pairs)]

    @cache
    def is_collection(name: str) -> bool:
        return are_collections([name])

    def cost(division: PathDivision) -> tuple[int, ...]:
        names, rests = division.names, division.rests
        together = [(a, b) for a, b in pairs if names[a] == names[b]]
        twice = len({b for _, b in together})
        # Files of one name in two folders are no stray duplicates: the folders are people or stages.
        are_strays = documents and all(paths[a][-1] != paths[b][-1] for a, b in together)
        tolerated = (
            are_strays and len(together) < len(pairs) / 2 and twice <= 2 * _STRAY_DUPLICATES * len(files)
        )
        if division in grids and twice <= _REPEATED_TEXTS * len(files):
            # Unless another part of the paths tells these apart as regularly, and so may be people too.
            tolerated = tolerated or all(2 * other.matched(together) < len(together) for other in grids)
        distinct = set(names)
        # As in `kim/batch1` and `lee/batch2`, where either part keeps the files apart.
        are_batches = 2 * sum(map(is_collection, distinct)) > len(distinct)
        is_last_resort = are_batches or not any(rests)
        are_paths = any("/" in name for name in distinct)
        unmatched = sum(rests[a] != rests[b] for a, b in pairs)
        return 0 if tolerated else len(together), is_last_resort, len(distinct), are_paths, unmatched

    different = (one for at, one in enumerate(divisions) if one not in divisions[:at])
    best = min(different, key=cost, default=None)
    if best is None or len(set(best.names)) == 1:
        return PathDivision([file.read.found.source.stem for file in files], [""] * len(files))
    return best


def _group_names(groups: Sequence[list[_File]]) -> list[str]:
    firsts = [group[0].read.found for group in groups]
    unnamed = [index for index, found in enumerate(firsts) if found.input.name is None]
    paths = [_group_path(groups[index], alone=len(unnamed) == 1) for index in unnamed]
    # Beside `pred.conll`, `test.conll` has nothing but its split to be called by.
    for place, (index, path) in enumerate(zip(unnamed, list(paths), strict=True)):
        if any(other[:-1] == path for other in paths) and firsts[index].input.path.is_file():
            paths[place] = (*path, firsts[index].source.stem)
    names = [found.input.name or "" for found in firsts]
    stems = list(paths)
    for place, index in enumerate(unnamed):
        twins = [firsts[other] for other, path in zip(unnamed, stems, strict=True) if path == stems[place]]
        if len({found.input.path.suffix for found in twins}) > 1:
            paths[place] = (*paths[place][:-1], paths[place][-1] + firsts[index].input.path.suffix)
    are_files = all(firsts[index].input.path.is_file() for index in unnamed)
    for index, name in zip(
        unnamed, path_parts.differing_parts(paths, files=are_files) if paths else (), strict=True
    ):
        name = name or firsts[index].source.stem
        copies = (name if copy == 1 else f"{name} ({copy})" for copy in range(1, len(names) + 2))
        names[index] = next(copy for copy in copies if copy not in names)
    return names


def _group_path(group: list[_File], *, alone: bool) -> Parts:
    given = list({file.read.found.input.parts: None for file in group})
    if alone and len(given) == 1:
        return given[0][-1:]
    general = {(*parts[:-2], *path_parts.without_splits(parts[-2:], in_name=True)) for parts in given}
    path = min(general) if len(general) == 1 else path_parts.without_splits(given[0], in_name=True)[:-1]
    return tuple(filter(None, path)) or given[0]


def _assign(
    files: Sequence[_File],
    groups: Sequence[list[_File]],
    clashes: dict[str, list[tuple[_File, _File]]],
    notices: list[Notice],
) -> None:
    ambiguous = _members_in_several_groups(files)
    for group in groups:
        given = group[0].read.found.input.name
        inner = {
            (file.member if name is None or name in clashes else "", name)
            for file in group
            for name in file.read.annotators
        }
        names_of = defaultdict(set)
        for file in group:
            names_of[file.member].update(file.read.annotators)
        golds = {name for file in group for name, role in file.read.authors if role == "gold"}
        for file in group:
            own_names = names_of[file.member]
            for name in file.read.annotators:
                if given:
                    own = [file.member if name is None or name in clashes else "", name or ""]
                    parts = [given, *(own if len(inner) > 1 else ())]
                elif name is not None and name not in clashes:
                    parts = [name]
                else:
                    across = name is not None and any(a.group != b.group for a, b in clashes[name])
                    qualified = not file.member or across or file.member in ambiguous
                    parts = [file.group if qualified else "", file.member]
                    # Gold beside someone's work leaves their name as it is.
                    is_alone = len(own_names) < 2 or own_names - golds == {name}
                    parts += [] if name is None or is_alone else [name]
                file.read.layers[name] = "/".join(filter(None, parts))
    _keep_apart_from_inner_names(files)
    for name, pairs in clashes.items():
        layers = list({file.read.layers[name]: None for pair in pairs for file in pair})
        if len(layers) > 1 and not all(file.read.found.input.name for pair in pairs for file in pair):
            message = (
                f"Several files give the name '{name}' to different work on the same documents, so their "
                f"paths name the layers: {listing(layers)}."
            )
            notices.append(Notice("info", "named-by-path", message))


def _members_in_several_groups(files: Sequence[_File]) -> set[str]:
    """`round1/ann` and `round2/ann` are one layer if they hold different documents, and two if not."""
    by_member: dict[str, list[_File]] = defaultdict(list)
    for file in files:
        if file.member and None in file.read.annotators:
            by_member[file.member].append(file)
    return {
        member
        for member, own in by_member.items()
        if len({file.group for file in own}) > 1
        and any(own[a].group != own[b].group for a, b in overlapping([file.content for file in own]))
    }


def _keep_apart_from_inner_names(files: Sequence[_File]) -> None:
    """`a.conll` beside a file that names an annotator `a` on the same documents is another layer."""
    inner: dict[str, list[_File]] = defaultdict(list)
    for file in files:
        for name, layer in file.read.layers.items():
            if name == layer:
                inner[layer].append(file)
    by_path: dict[str, list[_File]] = defaultdict(list)
    for file in files:
        if file.read.layers.get(None) in inner:
            by_path[file.read.layers[None]].append(file)
    for layer, own in by_path.items():
        others = [file for file in inner[layer] if file not in own]
        if any(a < len(own) <= b for a, b in overlapping([file.content for file in (*own, *others)])):
            for file in own:
                file.read.layers[None] = f"{layer} (2)"
