"""The corpus's layers, with their final names and roles, and the work that counts for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nerdiag.core.errors import InputError
from nerdiag.core.notices import Notice
from nerdiag.core.wording import count, listing
from nerdiag.corpus.document import Layer, Role
from nerdiag.corpus.span import Annotation
from nerdiag.formats.common.contract import GOLD_NAMES, Record
from nerdiag.formats.common.sheets import plain_spelling
from nerdiag.loading.documents.pool import IncomingRecord
from nerdiag.loading.files import ReadFile
from nerdiag.loading.options import LoadOptions, flag_name
from nerdiag.loading.paths import natural_order

ROLE_OPTIONS: dict[str, Role] = {
    "as_annotator": "annotator",
    "gold": "gold",
    "model": "model",
    "exclude": "excluded",
}
# The last two are INCEpTION's, whose folders are often opened without the rest of the project.
_NAMED_ROLES: dict[str, Role] = {
    **dict.fromkeys(GOLD_NAMES, "gold"),
    "curation_user": "gold",
    "initial_cas": "excluded",
}


def decide_layers(
    files: Sequence[ReadFile],
    roles: Mapping[str, Role],
    options: LoadOptions,
    notices: list[Notice],
    *,
    borrowed: bool = False,
) -> list[Layer]:
    """The layers, with the user's names and roles. The files' own `layers` are renamed to match.

    `roles` are those that the survey found. Each layer's `meta` has the name, role and format that it
    came with.
    """
    stated = _stated_roles(files)
    known = {**_named_by_file(files), **{name: name for name in stated}}
    if borrowed:
        options = without_absent(options, known, notices)

    def meant(name: str, option: str) -> str:
        if name not in known:
            message = f"{flag_name(option)} names '{name}', but the layers are {listing(list(stated), 12)}."
            raise InputError(message, code="unknown-layer")
        return known[name]

    renamed = {name: name for name in stated} | {
        meant(old, "rename"): new for old, new in options.rename.items()
    }
    asked = {meant(old, "rename") for old in options.rename}
    members: dict[str, list[str]] = defaultdict(list)
    for old, new in renamed.items():
        members[new].append(old)
    notices += [_merge_notice(new, olds, asked) for new, olds in members.items() if len(olds) > 1]
    known |= {new: old for old, new in renamed.items()}
    chosen = {
        renamed[meant(name, option)]: role
        for option, role in ROLE_OPTIONS.items()
        for name in getattr(options, option)
    }
    formats: dict[str, Counter[str]] = defaultdict(Counter)
    for file in files:
        file.layers = {inner: renamed[name] for inner, name in file.layers.items()}
        for name in file.layers.values():
            formats[name][file.format.name] += len(file.records)
    layers = []
    for name, (old, *_) in members.items():
        found = roles.get(old) or stated[old] or (name != old and role_by_name(name)) or "annotator"
        meta = {"found_as": old, "found_role": found, "format": formats[name].most_common(1)[0][0]}
        layers.append(Layer(name, chosen.get(name, found), meta))
    for role in ("gold", "model", "excluded"):
        if names := [layer.name for layer in layers if layer.role == role and layer.name not in chosen]:
            message = f"Not in agreement, being {role}: {listing(names)}. --as-annotator NAME counts one."
            notices.append(Notice("info", "layer-role", message))
    for names in name_variants([layer.name for layer in layers if layer.role == "annotator"]):
        message = f"{listing(names)} differ only in spelling, and count as different annotators."
        flags = " ".join(f"--rename {name}={names[0]}" for name in names)
        notices.append(Notice("warning", "similar-annotators", f"{message} To merge them: {flags}."))
    return layers


def name_variants(names: Sequence[str]) -> list[list[str]]:
    """The sets of names that differ only in case, spacing, Unicode form or a last full stop."""
    variants: dict[str, list[str]] = defaultdict(list)
    for name in names:
        variants[plain_spelling(name)].append(name)
    return [own for own in variants.values() if len(own) > 1]


def found_roles(files: Sequence[ReadFile]) -> dict[str, Role]:
    """Each layer's role, where its files or its name give one."""
    return {name: role for name, own in _stated_roles(files).items() if (role := own or role_by_name(name))}


def _named_by_file(files: Sequence[ReadFile]) -> dict[str, str]:
    """A user may mean a layer by the name of its file."""
    by_stem: dict[str, set[str]] = defaultdict(set)
    for file in files:
        by_stem[file.found.source.stem].update(file.layers.values())
    return {stem: min(layers) for stem, layers in by_stem.items() if len(layers) == 1}


def without_absent(options: LoadOptions, present: Collection[str], notices: list[Notice]) -> LoadOptions:
    """Options that were chosen for other files, less what they say about layers that these lack."""
    rename = {old: new for old, new in options.rename.items() if old in present}
    known = {*present, *rename.values()}
    roles: dict[str, Any] = {
        option: tuple(name for name in getattr(options, option) if name in known) for option in ROLE_OPTIONS
    }
    named = dict.fromkeys([*options.rename, *(name for role in roles for name in getattr(options, role))])
    if absent := [name for name in named if name not in known]:
        notices.append(Notice("info", "layer-absent", f"Not in these files: {listing(absent, 12)}."))
    return replace(options, rename=rename, **roles)


def _merge_notice(name: str, members: list[str], asked: set[str]) -> Notice:
    """Report that layers were merged.

    Each must be named in the request, so that a slip cannot merge two people.
    """
    if not asked.issuperset(members):
        message = (
            f"Two layers would be named '{name}'. Choose another name; or, if they are one person's work, "
            f"also give --rename {name}={name}."
        )
        raise InputError(message, code="same-name")
    return Notice("info", "layers-merged", f"{listing(members)} were merged into one layer, {name}.")


def role_by_name(name: str) -> Role | None:
    return _NAMED_ROLES.get(re.sub(r"[\s-]", "_", name.rpartition("/")[2].lower()))


def _stated_roles(files: Sequence[ReadFile]) -> dict[str, Role | None]:
    """Each layer with the role that its files give it, in the order of the inputs."""
    roles: dict[str, Role | None] = {}
    by_input: dict[object, dict[str, None]] = defaultdict(dict)
    for file in files:
        for annotator, role in (*file.authors, *file.returners):
            name = file.layers[annotator]
            roles[name] = roles.get(name) or role
            by_input[file.found.input][name] = None
    return {name: roles[name] for names in by_input.values() for name in _in_order(list(names))}


def _in_order(names: list[str]) -> list[str]:
    """As they first appear, except that numbered names go by number."""
    families = [re.sub(r"\d+", "0", name) for name in names]
    first = {family: index for index, family in reversed(list(enumerate(families)))}
    return [
        name
        for _, _, name in sorted(
            (first[f], natural_order(n), n) for f, n in zip(families, names, strict=True)
        )
    ]


def sources_of(
    files: Sequence[ReadFile], options: LoadOptions, notices: list[Notice], *, several: bool
) -> list[list[IncomingRecord]]:
    """The records, divided into sources: each layer that stands alone, and each team that shares records.

    Newer work is a source of its own.
    """
    sources: dict[tuple[frozenset[str], tuple[int, ...]], list[IncomingRecord]] = defaultdict(list)
    statuses: Counter[tuple[str, str]] = Counter()
    counted, position = counted_statuses(options), 0
    for number, file in enumerate(files):
        layers, team = file.layers, frozenset(file.layers[name] for name in file.annotators)
        by_line = len(team) > 1 and all(len(record.entries) <= 1 for record in file.records)
        for record in file.records:
            work: dict[str, Annotation] = {}
            for entry in record.entries:
                layer = layers[entry.annotator]
                if entry.status != "done":
                    statuses[entry.status, layer] += 1
                if entry.status in counted:
                    if (
                        layer in work
                        and not record.is_copy
                        and set(work[layer].spans) != set(entry.annotation.spans)
                    ):
                        notices.append(_replaced(file, record, layer, strict=options.strict))
                    work[layer] = entry.annotation
            document = record.document
            split = document.meta.get("split") if document.meta else None
            split = split if isinstance(split, str) else file.split
            source = frozenset(layers[entry.annotator] for entry in record.entries) if by_line else team
            turn = (record.is_copy, file.newer, number) if file.newer or record.is_copy else ()
            item = IncomingRecord(file, document, record.line, position, _id(file, record), split, work, turn)
            if record.entries or not record.is_copy:
                sources[source, turn].append(item)
            position += 1
    notices += _status_notices(statuses, options, several=several)
    return list(sources.values())


def counted_statuses(options: LoadOptions) -> set[str]:
    """Those of the entries that are read."""
    return {"done", *["draft"] * options.drafts, *["unknown"] * (not options.empty_unannotated)}


def _replaced(file: ReadFile, record: Record, layer: str, *, strict: bool) -> Notice:
    message = f"{layer} has this document twice, with different spans."
    if strict:
        raise file.reading.error("replaced-record", message, record.line)
    message += " The earlier version was left out."
    return Notice("error", "replaced-record", message, file.found.source.name, record.line)


def _id(file: ReadFile, record: Record) -> str:
    """A record's document id. A file that is one document is known by its path, less the annotator's part."""
    given = record.document.id
    if len(file.records) > 1 or not file.document_id:
        return given
    unnamed = not given and (file.found.parts or file.reading.whole_file)
    return file.document_id if unnamed or file.is_named_for_its_document else given


def _status_notices(
    statuses: Counter[tuple[str, str]], options: LoadOptions, *, several: bool
) -> list[Notice]:
    def tally(status: str, noun: str) -> str:
        own = {layer: number for (kind, layer), number in statuses.most_common() if kind == status}
        shares = listing([f"{layer} {number:,}" for layer, number in own.items()])
        return f"{count(sum(own.values()), noun)} ({shares})" if own else ""

    notices = []
    if (empty := tally("unknown", "empty document")) and (several or options.empty_unannotated):
        reading = "They count as not annotated." if options.empty_unannotated else "They count as read."
        message = f"The format cannot tell 'nothing found' from 'not done' for {empty}. {reading}"
        notice = Notice("info", "empty-documents", message)
        if not options.empty_unannotated:
            notice = notice.with_remedy("--empty-unannotated leaves them out.", empty_unannotated=True)
        notices.append(notice)
    if drafts := tally("draft", "unfinished annotation"):
        notice = Notice("info", "drafts", f"{'Counted' if options.drafts else 'Left out'}: {drafts}.")
        notices.append(
            notice if options.drafts else notice.with_remedy("--include-drafts counts them.", drafts=True)
        )
    if skips := tally("skipped", "skipped document"):
        notices.append(Notice("info", "skipped-documents", f"Counted as not annotated: {skips}."))
    return notices
