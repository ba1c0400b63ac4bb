"""What an earlier plan has settled about the inputs, which a new survey does not reopen."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from nerdiag.core.notices import Notice
from nerdiag.corpus.document import Origin, Role
from nerdiag.loading.files import ReadFile
from nerdiag.loading.options import FILE_OPTIONS, LoadOptions
from nerdiag.loading.paths import FoundFile, Input, Walker
from nerdiag.loading.plan import LeftOut, Plan, PlannedInput
from nerdiag.loading.returned_copies import WHOSE
from nerdiag.loading.survey.annotators.attribution import Attribution, attribute
from nerdiag.loading.survey.newer_files import name_returned, newer_files

NOT_IN_PLAN = "not-in-plan"
# Such a file may have been mended, or worked on, since.
_PASSING = ("file-not-read", "second-copy", "unannotated-copy")


def revisit(walker: Walker, inputs: Sequence[Input], plan: Plan) -> None:
    """Tell the walker how the plan read its files, and which it left out on purpose."""
    planned = {_key(one): one for one in plan.inputs}
    common = {name: value for name, value in plan.options.to_json().items() if name in FILE_OPTIONS}
    walker.known = {
        given: {
            file.path: replace(file, options=common | dict(file.options))
            for file in planned[_key(given)].files
        }
        for given in inputs
        if _key(given) in planned
    }
    out = {
        Path(one.file).resolve(): one for one in plan.left_out if not one.lost and one.code not in _PASSING
    }
    walker.rework = dict(plan.rework)
    walker.stays_out = partial(_stays_out, walker, out)


def _key(given: Input | PlannedInput) -> tuple[Path, str | None]:
    return Path(given.path).resolve(), given.name


def _stays_out(walker: Walker, out: Mapping[Path, LeftOut], file: FoundFile) -> Notice | None:
    """To give such a file as an input of its own brings it in."""
    if out and file.input in walker.known and (one := out.get(Path(file.source.name).resolve())):
        return Notice("info", one.code, one.reason, file.source.name)
    return None


def attribute_new(files: Sequence[ReadFile], options: LoadOptions, notices: list[Notice]) -> Attribution:
    """As `attribute`, but for files that only update people's work, which take those people's layers."""
    known = [file for file in files if file.found.planned]
    new = [file for file in files if not file.found.planned]
    updates = {file for file in new if not file.authors and any(one.is_copy for one in file.records)}
    updates |= {file for file in known if file.found.planned and file.found.planned.newer}
    updates |= set(newer_files(new, known, options.rename) if known else ())
    found = _attribute_rest([file for file in files if file not in updates], options, notices)
    for file in known:
        file.follow_plan()
        # A tool's newer export may have copies that the one before it lacked.
        file.reading.questions[:] = [one for one in file.reading.questions if one.code == WHOSE]
    kept = {*found.files, *updates}
    found = replace(found, files=[file for file in files if file in kept])
    name_returned(found.files, options.rework_of)
    return found


def _attribute_rest(files: Sequence[ReadFile], options: LoadOptions, notices: list[Notice]) -> Attribution:
    """Planned files keep their layers, and new ones join those that they are grouped with."""
    known = [file for file in files if file.found.planned]
    if not known:
        return attribute(files, options, notices)
    found = attribute(files, options, notices) if len(known) < len(files) else Attribution([])
    became: dict[str, Counter[str]] = defaultdict(Counter)
    for file in found.files:
        for inner, name in file.layers.items() if file.found.planned else ():
            became[name][file.planned_layer(inner)] += 1
    for file in found.files:
        file.layers = {k: min(became[v]) if len(became[v]) == 1 else v for k, v in file.layers.items()}
    kept, names = {*found.files, *known}, {file.found.source.name for file in known}
    left_out = [notice for notice in found.left_out if notice.file not in names]
    return replace(found, files=[file for file in files if file in kept], left_out=left_out)


def kept_roles(roles: Mapping[str, Role], plan: Plan) -> dict[str, Role]:
    """The roles that a survey found, with the plan's own for the layers that it has."""
    known = {name for one in plan.inputs for file in one.files for name in file.layers.values()}
    return {name: role for name, role in roles.items() if name not in known} | dict(plan.roles)


def with_absent_files(plan: Plan, earlier: Plan) -> Plan:
    """With the earlier plan's files that were not read this time, so that they are known when they return."""
    before, inputs = {_key(one): one.files for one in earlier.inputs}, []
    chosen = {os.path.normpath(one.file) for one in plan.left_out if one.code == "file-skipped"}
    for one in plan.inputs:
        read = {file.path for file in one.files}
        absent = [
            file
            for file in before.get(_key(one), ())
            if file.path not in read and os.path.normpath(Path(one.path, file.path)) not in chosen
        ]
        inputs.append(replace(one, files=[*one.files, *absent]))
    return replace(plan, inputs=inputs)


def with_omissions(plan: Plan, origins: Sequence[Origin]) -> Plan:
    """A plan that was edited may just not name a file. Listed as left out, it is not taken for a new one."""
    walker, inputs = (
        Walker(replace(plan.options, strict=False), []),
        [Input(Path(one.path), one.name) for one in plan.inputs],
    )
    revisit(walker, inputs, plan)
    read = {Path(origin.path).resolve() for origin in origins}
    omitted = [
        LeftOut(file.source.name, "The project's plan does not name it.", NOT_IN_PLAN)
        for given in inputs
        if given.path.exists()
        for candidate in walker.files(given)
        for file in walker.identified(candidate)
        if file.format and not file.planned and Path(file.source.name).resolve() not in read
    ]
    names = {one.file for one in omitted}
    return replace(plan, left_out=[*(one for one in plan.left_out if one.file not in names), *omitted])
