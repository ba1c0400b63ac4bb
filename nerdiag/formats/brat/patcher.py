"""Write changes back into a brat collection: its `.ann` files and its configuration."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nerdiag.core.notices import Notice
from nerdiag.core.wording import listing
from nerdiag.formats.brat.configuration import BratTypes, Configuration, configuration_of
from nerdiag.formats.brat.configuration_edits import (
    declared_names,
    renamed_in_annotation_conf,
    renamed_in_shortcuts,
    renamed_in_visual_conf,
    with_types,
)
from nerdiag.formats.brat.reader import standoff_files, text_beside
from nerdiag.formats.brat.spelling import STORABLE, Spelling
from nerdiag.formats.brat.standoff_edits import StandoffEdit
from nerdiag.formats.common.edits import FileEdit, Patch

# These would break a line of an `.ann` file or of the configuration.
_NOT_IN_NAMES = re.compile(r"[\s,|<>]|^[#!\[]|^-+$|^$")


def patch(edit: FileEdit) -> Patch:
    source, configuration = edit.reading.source, configuration_of(edit.reading)
    spelling, made = _spelling(edit, configuration), Patch()
    if edit.dropped:
        made.texts = dict.fromkeys([source, *standoff_files(source), *filter(None, [text_beside(source)])])
    elif edit.records:
        made.texts = StandoffEdit(edit, configuration.names, spelling).texts()
    _configure(made, edit, configuration, spelling)
    made.losses += spelling.losses()
    return made


def _spelling(edit: FileEdit, configuration: Configuration) -> Spelling:
    """A name that the file has already is written as it is."""
    known = {one.key: one for one in (configuration.schema.attributes if configuration.schema else ())}
    works = [one.wanted for one in edit.entries]
    flags = {name for work in works for span in work.spans for name in span.attributes or ()}
    flags |= {name for work in works for link in work.links for name in link.attributes or ()}
    flags -= {one.name for one in known.values() if len(one.values) > 1}
    stored = {raw.span.label: raw.span.label for own in edit.records for raw in own.entries[0].raws}
    stored |= {name: own for own, name in configuration.names.items()}
    return Spelling(known, flags, lambda name: _NOT_IN_NAMES.sub("_", name), stored=stored)


def _configure(made: Patch, edit: FileEdit, configuration: Configuration, spelling: Spelling) -> None:
    file, source = configuration.file, edit.reading.source
    text = file.text if file else ""
    stored = {name: own for own, name in configuration.names.items()}
    others = declared_names(text, "relations", "events", "attributes")
    entities = declared_names(text, "entities", "spans")
    renamed = {
        stored.get(old, old): spelling.name(new)
        for old, new in edit.renamed.items()
        if stored.get(old, old) not in others - entities
    }
    if renamed and (visual := source.above("visual.conf")):
        made.texts[visual] = renamed_in_visual_conf(visual.text, renamed, others)
    if renamed and (shortcuts := source.above("kb_shortcuts.conf")):
        made.texts[shortcuts] = renamed_in_shortcuts(shortcuts.text, renamed)
    if file:
        text = renamed_in_annotation_conf(text, renamed) if renamed else text
    # A configuration that lists no entity types would then seem to allow only the new ones.
    if file and entities:
        text = with_types(text, _without_choices(spelling.types))
        made.notices += _doubts(configuration, text, spelling)
    if file:
        made.texts[file] = text


def _without_choices(types: BratTypes) -> BratTypes:
    """One line lists all values of an attribute, and no one document knows them."""
    flags = {name: use for name, use in types.attributes.items() if not use.values and use.kind == "single"}
    return replace(types, attributes=flags)


def _doubts(configuration: Configuration, text: str, spelling: Spelling) -> Iterator[Notice]:
    assert configuration.file
    name, sections = configuration.file.name, ("entities", "spans", "relations", "events", "attributes")
    new = declared_names(text, *sections) - declared_names(configuration.file.text, *sections)
    if odd := sorted(one for one in new if not STORABLE.fullmatch(one)):
        message = f"brat will warn of {listing(odd)}: its names have only A to Z, digits, _ and -."
        yield Notice("warning", "brat-names", message, name)
    for stored, use in spelling.types.attributes.items():
        attribute = configuration.names.get(stored, stored)
        own = [one for one in spelling.known.values() if one.name == attribute]
        if all(one.is_compared for one in own):
            for value in sorted(use.values.keys() - {value for one in own for value in one.values}):
                message = f"It does not list {value} as a value of {stored}. Add it for brat to offer it."
                yield Notice("warning", "brat-values", message, name)
