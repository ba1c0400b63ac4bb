"""What a layout makes of some files, and whether that is a team's work."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from nerdiag.corpus.arrays import connected
from nerdiag.corpus.document import Role
from nerdiag.loading.files import ReadFile
from nerdiag.loading.layers import role_by_name
from nerdiag.loading.layout import Layout
from nerdiag.loading.splits import SPLITS
from nerdiag.loading.survey.annotators.declared import declared_layers
from nerdiag.loading.survey.annotators.name_words import (
    DERIVED,
    are_collections,
    are_variants,
    form_a_grid,
    namesakes,
    stated_role,
    suggested_role,
    words_of,
)
from nerdiag.loading.survey.annotators.numbered_users import user_names
from nerdiag.loading.survey.annotators.overlap import FileContent, overlapping
from nerdiag.loading.survey.annotators.path_parts import PathDivision
from nerdiag.loading.survey.doubts.path_names import STRAYS

# Variants of one work differ by a few sentence breaks.
_MUCH_THE_SAME = 0.95
# These many documents show which labels a variant has.
_SAMPLE = 200
# A name has no more words than `anna_de_vries_2`.
_NAME_WORDS = 4
_NUMBER = re.compile(r"\d+")

Pairs = Sequence[tuple[ReadFile, ReadFile]]


class Evidence:
    """What the files show under any layout. `pairs` hold the same text, and `repeats` the same work."""

    def __init__(self, files: Sequence[ReadFile], spare: Collection[ReadFile]) -> None:
        self.spare, self.contents = spare, {file: FileContent(file) for file in files}
        self.pairs = [(files[a], files[b]) for a, b in overlapping(list(self.contents.values()))]
        self.repeats = {(a, b) for a, b in self.pairs if self.contents[a].repeats(self.contents[b])}


@dataclass(frozen=True)
class LayoutReading:
    """What a layout gives: the files of each layer, and the roles that its names suggest.

    `size` is the length of the people's texts. It `is_flawed` if one of them seems to be no person.
    """

    pattern: str
    layers: Mapping[str, list[ReadFile]]
    people: list[str]
    roles: Mapping[str, Role]
    size: int
    is_flawed: bool

    @property
    def teams(self) -> frozenset[frozenset[ReadFile]]:
        return frozenset(frozenset(self.layers[name]) for name in self.people)

    @cached_property
    def files(self) -> set[ReadFile]:
        return {file for name in self.people for file in self.layers[name]}

    def rank(self, readings: Sequence["LayoutReading"]) -> tuple[int, ...]:
        """Of variants that cover much the same, the one with the fewest labels is the plainest."""
        own, files = {name: self.layers[name] for name in self.people}, self.files
        variants = (r for r in readings if r.people == self.people)
        size = max(r.size for r in variants if _MUCH_THE_SAME * r.size <= self.size)
        sample = islice((record for file in own[self.people[0]] for record in file.records), _SAMPLE)
        labels = {span.label for record in sample for e in record.entries for span in e.annotation.spans}
        is_derived = all(
            DERIVED.intersection(words_of(path)) or stated_role(path, [""]) == "model"
            for path in (file.found.relative for file in files)
        )
        return (
            # Tables of results pass for annotations, but leave their reader in doubt.
            all(file.format.name == "mapped" and file.reading.questions for file in files),
            bool(namesakes(self.people)),
            any(len(words_of(name)) > _NAME_WORDS for name in self.people),
            is_derived,
            self.is_flawed,
            are_scattered(own),
            -size,
            len(own),
            any("/" in name for name in own),
            # A tool's own export goes before what a script made of it.
            any(file.format.name == "mapped" for file in files),
            -sum(self.roles.get(name) != "excluded" for name in self.layers),
            "}{" in self.pattern,
            "{annotator=" in self.pattern,
            len(self.roles),
            self.pattern.replace("**", "*").count("*"),
            len(labels),
            -self.size,
        )


def read_by(pattern: str, files: Sequence[ReadFile], evidence: Evidence) -> LayoutReading | None:
    """None, unless the layout gives several people who have documents in common, and few of them twice."""
    layout, pairs, spare = Layout(pattern), evidence.pairs, evidence.spare
    matched = {file: parts for file in files if (parts := file.found.fit(layout)) is not None}
    persons = user_names([(f.found.path[:-1], parts.get("annotator", "")) for f, parts in matched.items()])
    layers: dict[str, list[ReadFile]] = defaultdict(list)
    stated: dict[str, Role | None] = {}
    for file, person in zip(matched, persons, strict=True):
        own = declared_layers(file, person, "")
        for name, role in file.authors:
            layers[own[name]].append(file)
            stated[own[name]] = role or role_by_name(own[name])
    names = [name for name in layers if stated[name] in (None, "annotator")]
    roles: dict[str, Role] = {}
    paths = [layers[name][0].found.relative for name in names]
    for name in names:
        if all(file in spare for file in layers[name]):
            roles[name] = "excluded"
        elif role := suggested_role(name, names) or _role_by_place(name, layers[name], paths):
            roles[name] = role
    people = [name for name in names if name not in roles]
    by_path = [name for name in people if name not in layers[name][0].annotators]
    if len(people) < 2 or "" in layers or form_a_grid(by_path) or are_variants(by_path):
        return None
    if by_path and are_collections(by_path):
        return None
    owners: dict[ReadFile, list[int]] = defaultdict(list)
    for index, name in enumerate(people):
        for file in layers[name]:
            owners[file].append(index)
    within = [(a, b) for a, b in pairs if a in owners and b in owners and a not in spare and b not in spare]
    named = {file: person for file, person in zip(matched, persons, strict=True) if file in owners}
    same_stem = (
        a for a, b in within if owners[a] == owners[b] and a.found.source.stem == b.found.source.stem
    )
    if any(file.found.source.stem != named[file] for file in same_stem):
        return None
    own_pairs = [(a, b) for a, b in within if set(owners[a]) & set(owners[b])]
    twice = set() if _are_numbered_copies(own_pairs, named, within) else {b for _, b in own_pairs}
    edges = [(owners[a][0], owners[b][0]) for a, b in within]
    edges += [(own[0], other) for own in owners.values() for other in own[1:]]
    a, b = np.array(edges, dtype=np.int64).reshape(-1, 2).T
    circles = len(set(connected(a, b, len(people)).tolist()))
    sizes = [sum(len(file.records) for file in layers[name]) for name in people]
    if len(twice) > STRAYS * len(owners) or circles == len(people) or are_too_many(circles, sizes):
        return None
    across = [(a, b) for a, b in within if owners[a] != owners[b]]
    repeated = [(a, b) for a, b in across if (a, b) in evidence.repeats]
    if repeated and 2 * len(repeated) >= len(across):
        return None
    met = Counter((owners[a][0], owners[b][0]) for a, b in across)
    copied = Counter((owners[a][0], owners[b][0]) for a, b in repeated)
    loners = len(people) - len({one for edge in edges if edge[0] != edge[1] for one in edge})
    has_copy = any(2 * times > met[two] for two, times in copied.items())
    is_flawed = bool(loners) or has_copy or _has_odd_one({name: layers[name] for name in by_path})
    is_flawed |= any(is_in_several_formats([f for f in layers[name] if f not in spare]) for name in by_path)
    texts = ({key for file in layers[name] for key in evidence.contents[file].documents} for name in people)
    if own_pairs and not twice:
        texts = (evidence.contents[file].documents for file in owners)
    return LayoutReading(
        pattern, dict(layers), people, roles, sum(len(key) for own in texts for key in own), is_flawed
    )


def _are_numbered_copies(own: Pairs, persons: Mapping[ReadFile, str], pairs: Pairs) -> bool:
    """Whether the texts that one person has twice are documents in their own right, as `d-1` and `d-2`."""
    rests = {file: file.found.relative.replace(person, "", 1) for file, person in persons.items()}
    if not own or any(_NUMBER.sub("", rests[a]) != _NUMBER.sub("", rests[b]) for a, b in own):
        return False
    at = {file: index for index, file in enumerate(persons)}
    division = PathDivision(list(persons.values()), list(rests.values()))
    return division.names_documents([(at[a], at[b]) for a, b in pairs])


def _role_by_place(name: str, files: Sequence[ReadFile], paths: Sequence[str]) -> Role | None:
    """The role that the paths of all these files state, as `spacy/predictions.conll` does."""
    role = None if name in files[0].annotators else stated_role(files[0].found.relative, paths)
    return role if role and all(stated_role(file.found.relative, paths) == role for file in files) else None


def _has_odd_one(layers: Mapping[str, Sequence[ReadFile]]) -> bool:
    """Whether only some have nothing but splits, or a name is also a word of a colleague's paths."""
    are_splits = {all(file.found.source.stem.lower() in SPLITS for file in own) for own in layers.values()}
    return len(are_splits) > 1 or name_in_other_paths(layers) is not None


def is_in_several_formats(files: Sequence[ReadFile]) -> bool:
    """Whether most names recur in another folder with another suffix, as `csv/d1.csv` and `xmi/d1.xmi` do."""
    places: dict[tuple[str | None, str], dict[str, tuple[str, ...]]] = defaultdict(dict)
    for file in files:
        source = file.found.source
        places[file.split, source.stem][source.path.suffix] = file.found.parts[:-1]
    return len(places) > 1 and 2 * sum(len(set(own.values())) > 1 for own in places.values()) > len(places)


def name_in_other_paths(layers: Mapping[str, Sequence[ReadFile]]) -> str | None:
    """A name that is a word of a colleague's paths too, and not as the title of a shared document."""
    names = {name.casefold(): name for name in layers if name.isalpha() and len(name) > 1}
    inside, titles = {}, set()
    for owner, files in layers.items() if names else ():
        for file in files:
            words = Counter(words_of("/".join((*file.found.parts[:-1], file.found.source.stem))))
            for word in words.keys() & names.keys():
                if word not in words_of(owner):
                    inside[word] = names[word]
                elif words[word] > 1:
                    titles.add(word)
    return min((name for word, name in inside.items() if word not in titles), default=None)


def are_too_many(circles: int, documents: Sequence[int]) -> bool:
    """Whether layers with these many documents each are rather files. A `circle` shares documents."""
    return circles > 1 and len(documents) > max(float(np.median(documents)), 3)


def are_scattered(layers: Mapping[str, Sequence[ReadFile]]) -> bool:
    """Whether the files or folders of some layers lie nowhere beside those of the others."""
    places = [{file.found.parts[:-1] for file in files} for files in layers.values()]
    folders = [{path for place in own for path in _ancestors(place)} for own in places]
    users = Counter(path for own in folders for path in own)
    # A file's home is the innermost folder that it shares with another layer.
    homes = [
        {next((path for path in reversed(_ancestors(place)) if users[path] > 1), ()) for place in own}
        for own in places
    ]
    reached = set(homes[0])
    while apart := [own for own in homes if not own <= reached]:
        if not (near := [own for own in apart if own & reached]):
            return True
        reached = reached.union(*near)
    return False


def _ancestors(place: tuple[str, ...]) -> list[tuple[str, ...]]:
    folders = tuple(part for part in place if part.lower() not in SPLITS)
    return [folders[:depth] for depth in range(len(folders) + 1)]
