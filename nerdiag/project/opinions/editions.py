"""Editions: each import of a project under each change of its labels and roles.

Answers name the edition that they were given on. A project keeps all its imports, so the answers need no
text, and can be moved onto the present edition like a colleague's work.
"""

import hashlib
import json
from collections.abc import Mapping

from nerdiag.project.file.store import encode
from nerdiag.project.inputs import IndexedInputs, configured
from nerdiag.project.ledger import Ledger
from nerdiag.project.project import ProjectFile
from nerdiag.project.records import CorpusConfig
from nerdiag.project.state import AdjudicationState

# The other parts hold paths, which change when a project is saved elsewhere, or bear on no place.
_PARTS = ("documents", "spans", "coverage", "links", "document_labels")
_DIGITS = 24


def present_edition(project: ProjectFile) -> str:
    config = project.adjudication.ledger.config
    return _edition(_digest(project.stored_parts(config.snapshot)), config)


def state_of_edition(project: ProjectFile, edition: str) -> AdjudicationState | None:
    """The inputs of an edition with nothing decided, or None if this project never had it."""
    present, digests = project.adjudication.ledger.config, dict[int, str]()
    earlier = [step.config for _, step in reversed(project.history()) if step.config]
    for config in (present, *earlier, CorpusConfig()):
        if config.snapshot not in digests:
            digests[config.snapshot] = _digest(project.stored_parts(config.snapshot))
        if _edition(digests[config.snapshot], config) == edition:
            ledger = Ledger()
            ledger.config = config
            if config is present:
                return AdjudicationState(project.adjudication.inputs, ledger)
            corpus = configured(project.stored_import(config.snapshot), config)
            return AdjudicationState(IndexedInputs(corpus), ledger)
    return None


def _digest(parts: Mapping[str, bytes]) -> str:
    outline = json.loads(parts["outline"])
    digest = hashlib.sha256(encode([outline["labels"], outline["shapes"]]))
    for name in _PARTS:
        digest.update(parts.get(name, b"[]"))
    return digest.hexdigest()


def _edition(digest: str, config: CorpusConfig) -> str:
    schema = config.schema and config.schema.get("span_layers")
    described = encode([digest, config.label_changes, sorted(config.roles.items()), schema])
    return hashlib.sha256(described).hexdigest()[:_DIGITS]
