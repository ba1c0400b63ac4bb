"""What `audit` and `fix` open: one dataset or its splits, each with the way back to its files."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nerdiag.analyses.audit.settings import Settings
from nerdiag.api.datasets import NEEDS_PROJECT, DatasetOptions, open_dataset
from nerdiag.api.inputs import Opened, is_one_project, open_beside, open_project
from nerdiag.api.options import Source, as_sources, read_config
from nerdiag.core.errors import InputError
from nerdiag.core.progress import Progress, portion

if TYPE_CHECKING:
    from nerdiag.analyses.audit.placing import Placer
    from nerdiag.analyses.evaluation.label_history import LabelHistory
    from nerdiag.corpus.corpus import Corpus
    from nerdiag.loading.writeback.source_map import SourceMap


@dataclass(frozen=True)
class Audited:
    """`parts` has either `corpus`, or some of `train`, `dev` and `test`. Some may be `projects`."""

    parts: dict[str, Opened]
    maps: dict[str, "SourceMap"]
    projects: dict[str, Opened]
    history: "LabelHistory | None"

    @property
    def corpora(self) -> dict[str, "Corpus"]:
        return {name: part.corpus for name, part in self.parts.items()}

    def placer(self, audited: "Corpus") -> "Placer":
        from nerdiag.analyses.audit.placing import Placer

        return Placer(audited, self.corpora, self.maps)


def open_audited(sources: dict[str, Source], options: DatasetOptions, progress: Progress) -> Audited:
    from nerdiag.loading.input_choices import asking_only_for
    from nerdiag.loading.writeback.source_map import SourceMap

    given = {name: own for name, source in sources.items() if (own := as_sources(source))}
    projects = {name: open_project(own) for name, own in given.items() if is_one_project(own)}
    if options.adjudicated and not projects:
        raise InputError(NEEDS_PROJECT, code="bad-option")
    # Of several projects, the one that is tested on says what the labels are.
    history = next((project.history for project in reversed(projects.values())), None)
    parts, maps = dict[str, Opened](), dict[str, SourceMap]()
    for number, (name, own) in enumerate(given.items()):
        step = portion(progress, number / len(given), (number + 1) / len(given))
        with SourceMap.of_loading() as lines:
            if name in projects and (options.adjudicated or len(projects) == 1):
                parts[name] = open_dataset(
                    own if isinstance(own[0], Opened) else projects[name], options, step
                )
            else:
                with asking_only_for(own if len(given) > 1 else ()):
                    parts[name] = open_beside(projects.get(name, own), options.loading, history, step)
        maps[name] = lines or _map_again(parts[name], step)
    return Audited(parts, maps, projects, history)


def _map_again(opened: Opened, progress: Progress) -> "SourceMap":
    """For what was open already. It is empty where there are no files, or none is as it was."""
    from nerdiag.api.write_back import originals_of
    from nerdiag.loading.writeback.source_map import SourceMap

    with suppress(InputError):
        return SourceMap.of_originals(originals_of(opened, progress), progress)
    return SourceMap()


def read_settings(config: str | None) -> Settings:
    from nerdiag.analyses.audit.registry import CHECKS

    return Settings.from_table(read_config(config, "audit"), [check.name for check in CHECKS], config)
