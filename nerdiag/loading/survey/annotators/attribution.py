"""Which files to read, and as whose work."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nerdiag.core.notices import Notice
from nerdiag.loading.files import ReadFile
from nerdiag.loading.layout import Layout
from nerdiag.loading.options import LoadOptions
from nerdiag.loading.survey.annotators import copies
from nerdiag.loading.survey.annotators.declared import name_as_declared
from nerdiag.loading.survey.annotators.names import name_layers, without_splits


@dataclass
class Attribution:
    """The `files` to read, in order, with their layers, splits and ids set.

    The `spare` ones add nothing to those, and `left_out` says why.
    """

    files: list[ReadFile]
    spare: list[ReadFile] = field(default_factory=list)
    left_out: list[Notice] = field(default_factory=list)


def attribute(files: Sequence[ReadFile], options: LoadOptions, notices: list[Notice]) -> Attribution:
    """What was assumed is added to `notices`."""
    if not files:
        return Attribution([])
    paths = None
    if is_declared := options.layout or options.one_annotator:
        layout = Layout(options.layout) if options.layout else None
        name_as_declared(files, layout, one_annotator=options.one_annotator)
    else:
        paths = without_splits(files)
    spare = {
        copy: copies.copy_notice(copy, original)
        for copy, original in copies.second_copies(files).items()
        if copy.layers == original.layers
    }
    if not is_declared:
        blank = copies.unannotated_copies([file for file in files if file not in spare])
        spare |= {file: copies.unannotated_notice(file) for file in blank}
    kept = [file for file in files if file not in spare]
    if not is_declared:
        name_layers(kept, notices, None if spare else paths)
    return Attribution(kept, list(spare), list(spare.values()))
