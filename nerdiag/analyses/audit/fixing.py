"""Making the checks' fixes, and dropping leaks and duplicates, until the checks find no more to do."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from nerdiag.analyses.audit.analysis import datasets_of, read_by
from nerdiag.analyses.audit.baseline import Baseline
from nerdiag.analyses.audit.check import Check
from nerdiag.analyses.audit.checks import conflicting_duplicates, offset_drift, shared_lines
from nerdiag.analyses.audit.dataset import TEST, Dataset, Location
from nerdiag.analyses.audit.fingerprints import sentence_at
from nerdiag.analyses.audit.inputs import main_layer
from nerdiag.analyses.audit.settings import Settings
from nerdiag.core.messages import Message, named
from nerdiag.core.notices import LEVELS, Notice
from nerdiag.core.progress import Progress
from nerdiag.core.wording import count
from nerdiag.corpus.corpus import Corpus, Key
from nerdiag.corpus.cuts import Cut
from nerdiag.corpus.document import ids_of
from nerdiag.corpus.edits import rebuild
from nerdiag.corpus.span import Annotation, Fragment, Span

Action = Literal[
    "relabelled", "resized", "added", "removed", "dropped-sentence", "dropped-document", "mended"
]

LEAKS, REPEATS = ("leakage", "shared-lines", "near-leakage"), ("duplicates", "near-duplicates")
"""The checks whose fix is to drop sentences, in the order in which that is done."""

REPAIRS = {"invalid-tags": ("invalid-tag-sequence",), "offset-drift": offset_drift.CODES}
"""The checks whose fix is to write a file as it was read, each with the codes of its notices."""

# A round ends the work unless it changes something, and no span comes back, so this is only a guard.
_MOST_ROUNDS = 25
_NOT_MENDED = "the span was refused on reading, or its file has an accepted place or cannot be mended"


@dataclass(frozen=True, slots=True)
class Change:
    """`at` is in the text as it was read. Its `spans` gave way to its `fix`.

    It `conflicts` if it drops a copy whose spans differ from those of the copy that stays.
    """

    check: str
    action: Action
    at: Location
    conflicts: bool = False


@dataclass(frozen=True)
class Outcome:
    """What became of a check's places. Those `left` are found by a second audit, and `why` says why.

    `found` is None where the check could not run.
    """

    check: Check
    found: int | None
    changes: int
    left: int
    why: str


class Fixer:
    """Changes a corpus in rounds, since a fix may clear, clash with or bring to light another.

    `has_token_rows` says whether a document, by its id and layer, is in column files. Places that the
    `baseline` accepts stay. What is `dropped`, `cut` and in `work` is in the terms of the given corpus.
    `test` has the ids of the test split's documents.
    """

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings,
        has_token_rows: Callable[[str, str], bool],
        baseline: Baseline | None,
    ) -> None:
        self.given, self._settings, self._has_token_rows, self._baseline = (
            corpus,
            settings,
            has_token_rows,
            baseline,
        )
        self.changes: list[Change] = []
        self.dropped: set[int] = set()
        self.cut: dict[int, list[Fragment]] = {}
        self.work: dict[Key, Annotation] = {}
        self._removed: dict[Key, set[Span]] = defaultdict(set)
        self._look_at(corpus, {})
        splits, ids = self._main.splits, ids_of(self._main.corpus.documents)
        tests = [docs for name, docs in splits.items() if name.lower().startswith(TEST)]
        self.test = frozenset(ids[doc] for docs in tests for doc in np.flatnonzero(docs).tolist())
        # Whoever gives the test split alone asks for it to be changed.
        self._kept_whole = self.test if len(self.test) < len(ids) else frozenset[str]()

    def run(self, checks: Sequence[Check], progress: Progress) -> list[Outcome]:
        """Sentences go first, so that no fix rests on copies or is made in one. Severe checks go first."""
        by_name = {check.name: check for check in checks}
        dropping = [by_name.pop(name) for name in (*LEAKS, *REPEATS) if name in by_name]
        others = sorted(by_name.values(), key=lambda check: -LEVELS.index(check.severity))
        found = {check: None if (own := self._find(check)) is None else len(own) for check in checks}
        # Once documents have gone, another layer may be the main one, with repeats of its own.
        while any(self._drop(check) for check in dropping):
            progress("Dropping sentences", 0.25)
            self._apply()
        for number in range(_MOST_ROUNDS):
            progress("Fixing spans", 1 - 0.5 / (number + 1))
            if not self._fix_spans(others):
                break
            self._apply()
        made = Counter(change.check for change in self.changes)
        return [
            Outcome(check, found[check], made[check.name], len(left), _why(check, left, self._kept_whole))
            for check in checks
            for left in [self._find(check) or []]
        ]

    def to_mend(self, check: Check) -> frozenset[str]:
        """The files with repairs made on reading. Each is mended whole, so none with an accepted one."""
        places = dict.fromkeys(self._main.at_notices(*REPAIRS[check.name]))
        given = Counter(at.file for at in places)
        new = Counter(at.file for at in self._find(check) or () if at.document is None)
        return frozenset(file for file in new if file and new[file] >= given[file])

    def after_mending(self, outcome: Outcome, read_back: Sequence[Notice]) -> Outcome:
        """The outcome, given the notices of the copy. Its lines may differ, so messages are compared."""
        check = outcome.check
        if check.name not in REPAIRS or outcome.found is None:
            return outcome
        again = [one for one in dict.fromkeys(read_back) if one.code in REPAIRS[check.name]]
        files, still = self.to_mend(check), Counter((one.file, str(one.message)) for one in again)
        made, left = outcome.changes, []
        for at in self._find(check) or ():
            key = at.file, str(at.note)
            if at.document is None and at.file in files and not still[key]:
                self.changes.append(Change(check.name, "mended", at))
                made += 1
            else:
                still[key] -= bool(still[key])
                left.append(at)
        more = sum(number for (file, _), number in still.items() if file in files)
        why = _why(check, left) if all(at.document for at in left) and not more else _NOT_MENDED
        return Outcome(check, outcome.found, made, len(left) + more, why)

    def corrected(self) -> Corpus:
        """Only the work that has changed, on the given documents."""
        kept = (
            (doc, layer, own) for (doc, layer), own in sorted(self.work.items()) if doc not in self.dropped
        )
        return rebuild(self.given, self.given.layers, kept)

    def _look_at(self, corpus: Corpus, cuts: dict[int, Cut]) -> None:
        self._now, self._cuts, self._datasets = corpus, cuts, datasets_of(corpus, self._settings)
        self._main = self._datasets[main_layer(corpus)]
        self._found: dict[Check, list[Location] | None] = {}

    @cached_property
    def _annotations(self) -> dict[Key, Annotation]:
        return {(doc, layer): own for doc, layer, own in self.given.annotations()}

    def _apply(self) -> None:
        given = self.given
        cuts = {doc: Cut(given.documents[doc], own) for doc, own in self.cut.items()}
        kept = [doc for doc in range(len(given.documents)) if doc not in self.dropped]
        position = {doc: number for number, doc in enumerate(kept)}
        documents = [cuts[doc].document if doc in cuts else given.documents[doc] for doc in kept]
        work = (
            (position[doc], layer, cuts[doc].annotation(own) if doc in cuts else own)
            for (doc, layer), own in (self._annotations | self.work).items()
            if doc in position
        )
        now = Corpus.build(documents, given.layers, work, schema=given.declared_schema, notices=given.notices)
        self._look_at(replace(now, trim=given.trim), cuts)

    def _find(self, check: Check) -> list[Location] | None:
        if check not in self._found:
            own = [self._main] if check.on_text else read_by(check, self._now, self._datasets)
            can_read = all(check.can_read(data.corpus) for data in own)
            hits = [one for data in own if can_read and (one := check.find(data)) is not None]
            places = list(dict.fromkeys(at for one in hits for at in one.locations))
            known = self._baseline.known(self._now, self._main, check, places) if self._baseline else ()
            self._found[check] = [at for n, at in enumerate(places) if n not in known] if hits else None
        return self._found[check]

    def _as_given(self, at: Location) -> tuple[int, Location]:
        doc = self.given.document_index[at.document or ""]
        if at.other:
            at = replace(at, other=self._as_given(at.other)[1])
        if not (cut := self._cuts.get(doc)):
            return doc, at

        def back(spans: Sequence[Span]) -> tuple[Span, ...]:
            return tuple(replace(s, fragments=tuple(cut.back(*part) for part in s.fragments)) for s in spans)

        start, end = cut.back(at.start, at.end)
        return doc, replace(at, start=start, end=end, spans=back(at.spans), fix=at.fix and back(at.fix))

    def _drop(self, check: Check) -> bool:
        """Where a sentence cannot go alone, a leak takes its document along. Any other repeat stays."""
        data, places, before = self._main, self._find(check) or [], len(self.changes)
        leaking = {at.document for at in _earlier_copies(data, check, places)} if check.name in LEAKS else ()
        if check.name == "leakage":
            places = [*places, *_with_spans(data, self._find(shared_lines.CHECK) or [])]
        by_document: dict[str, list[Location]] = defaultdict(list)
        spare = {} if check.name in LEAKS else _spare_copies(data, check, places, self._kept_whole)
        for at in _earlier_copies(data, check, places) if check.name in LEAKS else spare:
            by_document[at.document or ""].append(at)
        sizes = np.bincount(data.corpus.sentences.doc)
        for name, own in by_document.items():
            others = int(sizes[data.corpus.document_index[name]]) - len(own)
            conflicts = [spare.get(at, False) for at in own]
            doc, own = self.given.document_index[name], [self._as_given(at)[1] for at in own]
            if others and self._has_token_rows(name, data.name):
                self.cut.setdefault(doc, []).extend((at.start, at.end) for at in own)
                self.changes += [
                    Change(check.name, "dropped-sentence", *one) for one in zip(own, conflicts, strict=True)
                ]
            elif not others or name in leaking:
                self.dropped.add(doc)
                self.cut.pop(doc, None)
                more = f". Its document goes whole, with {count(others + len(own) - 1, 'more sentence')}"
                at = own[conflicts.index(any(conflicts))]
                at = replace(at, note=Message("{}{}", at.note, more * (others + len(own) > 1)))
                self.changes.append(Change(check.name, "dropped-document", at, any(conflicts)))
        return len(self.changes) > before

    def _fix_spans(self, checks: Sequence[Check]) -> bool:
        """Of fixes that touch the same words, the first is made. The next round judges the rest anew."""
        before, touched = len(self.changes), defaultdict[Key, set[int]](set)
        for check in checks:
            for found in self._find(check) or ():
                if found.fix is None or found.document is None or set(found.fix) == set(found.spans):
                    continue
                doc, at = self._as_given(found)
                key, new = (doc, self.given.layer_index(at.layer)), at.fix or ()
                letters = {n for span in (*at.spans, *new) for n in range(span.start, span.end)}
                if (
                    touched[key].isdisjoint(letters)
                    and self._fits(doc, at)
                    and self._replace(key, at.spans, new)
                ):
                    touched[key] |= letters
                    self.changes.append(Change(check.name, _action(at.spans, new), at))
        return len(self.changes) > before

    def _fits(self, doc: int, at: Location) -> bool:
        """Tags cannot put an edge inside a token."""
        document = self.given.documents[doc]
        if document.tokens is None or not self._has_token_rows(document.id, at.layer):
            return True
        starts, ends = document.tokens.T
        return all(start in starts and end in ends for span in at.fix or () for start, end in span.fragments)

    def _replace(self, key: Key, old: Sequence[Span], new: Sequence[Span]) -> bool:
        """Not if it undoes a fix, or makes an overlap of a kind that the layer has none of."""
        work = self.work.get(key) or self._annotations[key]
        if not self._removed[key].isdisjoint(new):
            return False
        kept = [span for span in work.spans if span not in old]
        met = [
            (span, other)
            for span in new
            for other in kept
            if other.start < span.end and span.start < other.end and span.shared_length(other)
            if span != other and not any(map(other.shared_length, old))
        ]
        if any(_crosses(*pair) or self._is_flat[key[1]] for pair in met):
            return False
        heirs: dict[Span, Span | None] = dict.fromkeys(old)
        if len(old) == len(new) == 1:
            new = [replace(old[0], fragments=new[0].fragments, label=new[0].label)]
            heirs[old[0]] = new[0]
        heirs |= {span: span for span in new}
        links = (link.map_spans(lambda span: heirs.get(span, span)) for link in work.links)
        self.work[key] = replace(work, spans=[*kept, *new], links=[*filter(None, links)])
        self._removed[key] |= {*old} - {*new}
        return True

    @cached_property
    def _is_flat(self) -> dict[int, bool]:
        return {
            self.given.layer_index(name): not data.structure.shapes["overlapping"].any()
            for name, data in self._datasets.items()
        }


def _earlier_copies(data: Dataset, check: Check, leaks: Sequence[Location]) -> Iterator[Location]:
    """The sentences of earlier splits that these repeat. The last split that has one keeps it."""
    if not leaks:
        return
    is_near = check.name == "near-leakage"
    key = data.sentences.family if is_near else data.sentences.text
    split = np.full(len(data.corpus.documents), len(data.splits))
    for number, docs in enumerate(data.splits.values()):
        split[docs] = number
    split, rows = split[data.corpus.sentences.doc], [sentence_at(data.corpus, at) for at in leaks]
    last = np.full(len(key), -1)
    np.maximum.at(last, key[rows], split[rows])
    names, verb = list(data.splits), "resembles one in" if is_near else "is also in"
    for row in np.flatnonzero(split < last[key]).tolist():
        note = Message("This {} sentence {} {}", named(names[split[row]]), verb, named(names[last[key[row]]]))
        yield data.at_sentence(row, note)


def _with_spans(data: Dataset, lines: Sequence[Location]) -> list[Location]:
    """Those of which any copy has a span."""
    if not lines:
        return []
    text = data.sentences.text
    marked = np.bincount(text, data.leaks.spans) > 0
    return [at for at in lines if marked[text[sentence_at(data.corpus, at)]]]


def _spare_copies(
    data: Dataset, check: Check, repeats: Sequence[Location], kept: frozenset[str]
) -> dict[Location, bool]:
    """The copies to drop outside the `kept` documents, and whether each conflicts with the one that stays.

    A split keeps the first copy with the likeliest spans or, of near duplicates, the first.
    """
    sentences = data.sentences
    places = {sentence_at(data.corpus, at): at for at in repeats if at.document not in kept}
    later = data.repeats(sentences.text if check.name == "duplicates" else sentences.family)
    places = {row: at for row, at in places.items() if later[row]}
    if check.name != "duplicates" or not places:
        return dict.fromkeys(places.values(), False)
    group, copies = data.sentence_split * len(later) + sentences.text, defaultdict(list)
    for row in sorted([*places, *np.flatnonzero(~later & np.isin(group, group[[*places]])).tolist()]):
        copies[group[row]].append(row)
    likelihood, spare = conflicting_duplicates.likelihood(data), {}
    for rows in copies.values():
        best = max(
            rows, key=lambda row: (data.read_sentences[row], likelihood.get(int(sentences.instance[row]), ()))
        )
        for row in (row for row in rows if row != best):
            conflicts = bool(sentences.instance[row] != sentences.instance[best])
            note = "A copy with other spans stays" if conflicts else "A copy with the same spans stays"
            at = data.at_sentence(row, note)
            spare[replace(at, other=data.at_sentence(best, "")) if conflicts else at] = conflicts
    return spare


def _crosses(first: Span, second: Span) -> bool:
    return first.shared_length(second) < min(first.length, second.length)


def _action(old: Sequence[Span], new: Sequence[Span]) -> Action:
    if {*old} < {*new} or {*new} < {*old}:
        return "added" if len(new) > len(old) else "removed"
    return "relabelled" if {s.fragments for s in old} == {s.fragments for s in new} else "resized"


def _why(check: Check, left: Sequence[Location], test: frozenset[str] = frozenset()) -> str:
    if not left:
        return ""
    if check.name in REPEATS:
        uncut = "part of a longer text, which only a column file can cut"
        if not (held := sum(at.document in test for at in left)):
            return f"each is {uncut}"
        why = "in test, which stays whole so that scores can be compared (give it alone to change it)"
        return f"each is {why}" if held == len(left) else f"{held:,} {why}, and the rest {uncut}"
    if clashing := sum(at.fix is not None for at in left):
        rest = ", and the rest have none" * (clashing < len(left))
        return f"the fix for {clashing:,} would overlap a span, split a token or undo another fix{rest}"
    return "the check has no fix for them"
