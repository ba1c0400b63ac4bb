"""Renaming and declaring types in brat's configuration files, so that every other character stays."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from nerdiag.formats.brat.configuration import MACRO, SECTION, STANDS_FOR, BratTypes, declarations

_ENTITIES = ("entities", "spans")
_HEAD = re.compile(r"(\s*)(!?)([^\s|]+)(.*?)(\s*)", re.DOTALL)
_TYPE_LIST = re.compile(r"(?<![^\s,])(?!Value[?*+]?:|<)([^\s,:]+:)([^\s,]+)")
_SHORTCUT = re.compile(r"^([ \t]*[^\s#]\S*[ \t]+)(\S+)", re.MULTILINE)

Names = Mapping[str, str]


@dataclass(eq=False)
class _Declaration:
    """A line that begins with a name. `mark` is the `!` of a heading."""

    position: int
    section: str
    indent: str
    mark: str
    name: str
    rest: str
    end: str

    def __str__(self) -> str:
        return f"{self.indent}{self.mark}{self.name}{self.rest}{self.end}"


def _split(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _declared(lines: list[str]) -> Iterator[_Declaration]:
    section = ""
    for position, line in enumerate(lines):
        if heading := SECTION.fullmatch(line.strip()):
            section = heading[1]
        elif line.strip().strip("-") and (found := _HEAD.fullmatch(line)) and found[3][0] != "#":
            yield _Declaration(position, section, *found.groups())


def declared_names(text: str, *sections: str) -> set[str]:
    return {re.split(r"[\s|]", line)[0] for line in declarations(text, sections)}


def renamed_in_annotation_conf(text: str, renamed: Names) -> str:
    """In the entity types, and wherever an argument or a macro lists them."""

    def types(listed: str) -> str:
        old = listed.split("|")
        new = [renamed.get(name, name) for name in old]
        return listed if new == old else "|".join(dict.fromkeys(new))

    def arguments(written: str) -> str:
        return _TYPE_LIST.sub(lambda found: found[1] + types(found[2]), written)

    lines, entities = _split(text), []
    for one in list(_declared(lines)):
        line = lines[one.position]
        if not (macro := MACRO.fullmatch(line.strip())):
            if one.section in _ENTITIES:
                entities.append(one)
            else:
                one.rest = arguments(one.rest)
                lines[one.position] = str(one)
        elif not re.search(rf"Value:[^\s,]*{re.escape(macro[1])}", text):
            start = line.rindex(macro[2])
            meaning = arguments(macro[2]) if ":" in macro[2] else types(macro[2])
            lines[one.position] = line[:start] + meaning + line[start + len(macro[2]) :]
    _rename(lines, entities, renamed, _absorb)
    notes = (STANDS_FOR.match(line) for line in lines)
    return "".join(line for line, note in zip(lines, notes, strict=True) if not (note and note[1] in renamed))


def _absorb(kept: _Declaration, merged: _Declaration) -> None:
    """What either type allowed stays allowed."""
    kept.mark = kept.mark and merged.mark
    if not kept.rest and merged.rest[:1].isspace() and "<INHERIT>" not in merged.rest:
        kept.rest = merged.rest


def _rename(
    lines: list[str],
    declared: list[_Declaration],
    renamed: Names,
    absorb: Callable[[_Declaration, _Declaration], None] = lambda kept, merged: None,
) -> None:
    """A type that is merged into another loses its line, and its subtypes move up."""
    kept = {one.name: one for one in reversed(declared) if one.name not in renamed}
    gone = set()
    for at, one in enumerate(declared):
        if one.name not in renamed:
            continue
        one.name = renamed[one.name]
        if kept.setdefault(one.name, one) is not one:
            absorb(kept[one.name], one)
            gone.add(one)
            for child in declared[at + 1 :]:
                if len(child.indent) <= len(one.indent):
                    break
                child.indent = child.indent[1:]
    for one in declared:
        lines[one.position] = "" if one in gone else str(one)


def renamed_in_visual_conf(text: str, renamed: Names, shared: set[str]) -> str:
    """A name that is `shared` with a relation or an attribute keeps its line as well."""
    lines = _split(text)
    declared = list(_declared(lines))
    for section in ("labels", "drawing"):
        own = [one for one in declared if one.section == section]
        staying = {one.position: lines[one.position] for one in own if one.name in shared & renamed.keys()}
        for one in own:
            if section == "labels" and one.name in renamed:
                terms = one.rest.split("|")
                new = renamed[one.name]
                one.rest = "|".join(t.replace(one.name, new) if t.strip() == one.name else t for t in terms)
        _rename(lines, own, renamed)
        for position, line in staying.items():
            lines[position] = (line if line.endswith("\n") else line + _line_end(text)) + lines[position]
    return "".join(lines)


def renamed_in_shortcuts(text: str, renamed: Names) -> str:
    return _SHORTCUT.sub(lambda found: found[1] + renamed.get(found[2], found[2]), text)


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def with_types(text: str, types: BratTypes) -> str:
    """With a line for each type that is not declared, at the end of its section."""
    lines, end = _split(text), _line_end(text)
    for section, own in types.sections().items():
        names = _ENTITIES if section in _ENTITIES else (section,)
        known = declared_names(text, *names)
        if not (new := [line + end for line in own if line.split()[0] not in known]):
            continue
        headings = [at for at, line in enumerate(lines) if line.strip() in [f"[{name}]" for name in names]]
        places = [*headings, *(one.position for one in _declared(lines) if one.section in names)]
        last = max(places, default=len(lines) - 1)
        lines[last] += "" if lines[last].endswith("\n") else end
        lines[last + 1 : last + 1] = new if headings else [f"[{section}]{end}", *new]
    return "".join(lines)
