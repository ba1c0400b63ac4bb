"""Reading a file by the mapping that is given, or else by the one that it suggests."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any, cast

from nerdiag.core.errors import InputError
from nerdiag.core.questions import Question
from nerdiag.core.wording import count, listing, quote
from nerdiag.formats.common.contract import Reading, Record
from nerdiag.formats.common.json_input import Item
from nerdiag.formats.common.rounds import ROUND_NAME, in_chosen_rounds
from nerdiag.formats.mapped.counting import ENOUGH_SPANS, Counting, Verdict, in_characters, judge, text_of
from nerdiag.formats.mapped.document_keys import doubted_key
from nerdiag.formats.mapped.extraction import Extraction, Work, gathered
from nerdiag.formats.mapped.joins import Tables, parse_joins
from nerdiag.formats.mapped.meanings import choice
from nerdiag.formats.mapped.outline import outline
from nerdiag.formats.mapped.paths import depth, is_key, is_within, matches, value_at
from nerdiag.formats.mapped.placing import fetch_texts, placed
from nerdiag.formats.mapped.proposal import Proposal, propose
from nerdiag.formats.mapped.repeats import hidden_annotator
from nerdiag.formats.mapped.roles import BY_ORDER, NONE, ROLES, SETTINGS, Fields, locator, used
from nerdiag.formats.mapped.trees import first_records, records
from nerdiag.formats.mapped.values import name

# A mapping that has all of these, and says where the spans are, leaves nothing to guess.
_SETTLED = ("text", "document", "annotator", "label", "unit", "ends", "base", "join")
_SAMPLED_RECORDS, _PEERS, _PEER_RECORDS, _JUDGED_SPANS = 200, 8, 20, 1000
# Enough files for two of them to have the same document.
_KEY_PEERS = 60
_WORDING = {
    "unit": {
        "tokens": "Offsets count words",
        "pieces": "Offsets count the pieces between single spaces, even empty ones",
    },
    "ends": {
        "exclusive": "An end is the place after the span",
        "inclusive": "An end is the span's last place",
    },
    "base": {"0": "Counting starts at 0", "1": "Counting starts at 1"},
}


def read(reading: Reading) -> list[Record]:
    given = _checked(reading, reading.options.fields)
    items = records(reading)
    tables = Tables(reading, [tree for _, tree in items])
    joined = given.get("join", NONE) != NONE
    if joined:
        _join(reading, tables, given, items)
    settled = locator(given) and all(role in given for role in _SETTLED)
    fields = dict(given) if settled else _proposed(reading, items, given, tables)
    if not joined and fields.get("join", NONE) != NONE:
        _join(reading, tables, fields, items)
    works = gathered(Extraction(fields), items)
    if not settled:
        _check_given(reading, items, fields, works)
    question = None
    if "annotator" not in fields:
        fields["annotator"], question = _hidden_annotator(reading, items, fields, works)
        reading.questions += filter(None, [question])
        works = works if fields["annotator"] == NONE else gathered(Extraction(fields), items)
    sift = _round_sifter(reading, items, fields)
    works = gathered(Extraction(fields), items, sift) if sift else works
    question = question or next((one for one in reading.questions if one.code == "rounds"), None)
    unsure = "document" not in given and not question and fields["annotator"] != BY_ORDER
    if unsure and (doubt := _doubted_key(reading, items, fields, works)):
        fields["document"] = doubt[0]
        reading.questions.insert(0, doubt[1])
        works = gathered(Extraction(fields), items, sift or iter)
    fetch_texts(reading, works, tables)
    counting = _counting(reading, fields, works)
    fields = dict.fromkeys(_SETTLED, NONE) | reading.settled.get("fields", {}) | fields | counting._asdict()
    fields = {role: fields[role] for role in ROLES if role in fields}
    reading.settle(fields=fields)
    if reading.is_first(said := _described(fields)):
        reading.note("info", "fields-mapped", said)
    return placed(reading, works, counting)


def _checked(reading: Reading, given: Fields) -> Fields:
    for role, value in given.items():
        if role not in ROLES:
            raise InputError(
                f"There is no role '{role}'. Choose from: {', '.join(ROLES)}.", code="bad-fields"
            )
        if role in SETTINGS and value not in SETTINGS[role]:
            message = f"{role} cannot be '{value}'. Choose from: {', '.join(SETTINGS[role])}."
            raise InputError(message, code="bad-fields")
    older = {"text": reading.options.text_field, "spans": reading.options.label_field}
    return {role: path for role, path in older.items() if path} | {
        role: path or NONE for role, path in given.items()
    }


def _join(reading: Reading, tables: Tables, fields: Fields, items: list[Item]) -> None:
    for join in parse_joins(reading, fields["join"]):
        tables.attach(join, items, outer=fields.get("annotator", "").rpartition(".")[0] == join.path)
        if source := tables.source(join.table):
            reading.source.companions.append(source)


def _proposed(reading: Reading, items: Sequence[Item], given: Fields, tables: Tables) -> dict[str, str]:
    """Files of one shape get one mapping, from the records of several."""
    own = _spread([tree for _, tree in items])
    key = f"mapping of {reading.source.path.parent} {sorted(outline(own))} {sorted(given.items())}"
    if key not in reading.shared:
        alike = [] if given.get("join", NONE) != NONE else chain.from_iterable(_peer_records(reading, own))
        reading.shared[key] = propose([*own, *alike], given, tables) or propose(own, given, tables)
    proposal = reading.shared[key]
    if not isinstance(proposal, Proposal):
        message = f"No spans were found in its fields ({_field_list(own)}). "
        message += "Name them, as in --fields start=begin --fields end=stop."
        raise reading.error("no-spans-found", message)
    reading.questions += proposal.questions
    return dict(proposal.fields)


def _hidden_annotator(
    reading: Reading, items: Sequence[Item], fields: Fields, works: Sequence[Work]
) -> tuple[str, Question | None]:
    """Once a file has raised the question, others of its mapping need not be searched."""
    key = f"annotator in doubt {sorted(fields.items())}"
    if key not in reading.shared:
        found = hidden_annotator(items, fields, works)
        if not found[1]:
            return found
        reading.shared[key] = found
    return cast("tuple[str, Question]", reading.shared[key])


def _round_sifter(
    reading: Reading, items: Sequence[Item], fields: Fields
) -> Callable[[list[Work]], Iterable[Work]] | None:
    """What leaves out other rounds than the chosen one, if a field with no role names the round."""
    taken = {path for own in fields.values() for path in own.split("+")}
    paths = (
        path
        for path in outline(_spread([tree for _, tree in items]))
        if ROUND_NAME.fullmatch(path.rpartition(".")[2])
        and path not in taken
        and depth(path) <= Extraction(fields).work_depth
    )
    if (path := next(paths, None)) is None:
        return None

    def sift(works: list[Work]) -> Iterable[Work]:
        rows = [
            ((work.identity, work.annotator), name(value_at(work.origin[0], path, work.origin[1])) or "")
            for work in works
        ]
        return compress(works, in_chosen_rounds(reading, rows))

    return sift


def _doubted_key(
    reading: Reading, items: Sequence[Item], fields: Fields, works: Sequence[Work]
) -> tuple[str, Question] | None:
    """A file that repeats a document is tried, and with no text also one of each mapping, among its peers."""
    key = f"document key {sorted(fields.items())}"
    is_first = reading.is_first(f"tried {key}")
    repeats = len({(work.identity, work.annotator) for work in works}) < len(works)
    if not reading.shared.get(key) and (repeats or (is_first and not any(map(text_of, works)))):
        own = [tree for _, tree in items]
        peers = _peer_records(reading, own, _KEY_PEERS) if fields.get("join", NONE) == NONE else ()
        reading.shared[key] = doubted_key(own, peers, fields)
    return cast("tuple[str, Question] | None", reading.shared.get(key))


def _spread(trees: Sequence[Any]) -> list[Any]:
    """Records from all over the file, and those that bring a new field."""
    step, seen = len(trees) // _SAMPLED_RECORDS + 1, set[str]()
    found: list[Any] = []
    for index, tree in enumerate(trees):
        filled = {key for key, value in tree.items() if value} if isinstance(tree, dict) else set()
        # Runs of neighbours show what the rows of one document have in common.
        if index // 10 % step == 0 or (not filled <= seen and len(found) < 2 * _SAMPLED_RECORDS):
            found.append(tree)
            seen |= filled
    return found


def _peer_records(reading: Reading, own: Sequence[Any], most: int = _PEERS) -> Iterator[list[Any]]:
    def keys(trees: Sequence[Any]) -> set[str]:
        return {key for tree in trees if isinstance(tree, dict) for key in tree}

    wanted = keys(own)
    for peer in reading.peers[:: len(reading.peers) // most + 1]:
        if (key := ("first records", peer)) not in reading.memo:
            try:
                reading.memo[key] = first_records(peer, _PEER_RECORDS)
            except InputError:
                reading.memo[key] = []
        if peer is not reading.source and keys(reading.memo[key]) == wanted:
            yield reading.memo[key]


def _field_list(trees: Sequence[Any]) -> str:
    found = outline(trees)
    return listing(
        [path for path, own in found.items() if not isinstance(next(iter(own.values())), dict | list)], 12
    )


def _check_given(reading: Reading, items: Sequence[Item], fields: Fields, works: Sequence[Work]) -> None:
    """A misspelt field would silently give no label or no annotator."""
    empty = not any(work.marks for work in works)
    for role in used(reading.options.fields).keys() - {*SETTINGS, "join"}:
        for path in fields[role].split("+"):
            there = is_key(path) or path == BY_ORDER or any(matches(tree, path) for _, tree in items)
            lists = (
                one
                for one, own in outline(_spread([tree for _, tree in items])).items()
                if not any(own.values())
            )
            if not there and not (empty and any(is_within(path, one) for one in lists)):
                known = _field_list(_spread([tree for _, tree in items]))
                raise reading.error(
                    "bad-fields", f"It has no field '{path}' for the {role}. Its fields are {known}."
                )


def _counting(reading: Reading, fields: Fields, works: list[Work]) -> Counting:
    if all(role in fields for role in Counting._fields):
        return Counting(*(fields[role] for role in Counting._fields))
    judged = works[:: sum(len(work.marks) for work in works) // _JUDGED_SPANS + 1]
    if sum(len(work.marks) for work in works) < ENOUGH_SPANS * 10:
        # One small file says little about how a whole team's files count.
        others = _peer_works(reading, fields)
        judged += [work for work in others if text_of(work) or not any(map(text_of, works))]
    verdict = judge(judged, used(fields), _JUDGED_SPANS)
    if verdict is None:
        return Counting(**{role: fields[role] for role in Counting._fields if role in fields})
    if verdict.rivals:
        _ask_counting(reading, verdict, judged)
    return verdict.best


def _peer_works(reading: Reading, fields: Fields) -> list[Work]:
    """Every file consults the same few peers, whose records `reading.memo` keeps."""
    peers = list(_peer_records(reading, first_records(reading.source, _PEER_RECORDS)))
    key = ("works of peers", *map(id, peers), *fields.items())
    if key not in reading.memo:
        reading.memo[key] = list(Extraction(fields).works((None, tree) for own in peers for tree in own))
    return cast("list[Work]", reading.memo[key])


def _ask_counting(reading: Reading, verdict: Verdict, works: Sequence[Work]) -> None:
    countings = (verdict.best, *verdict.rivals)
    roles = [role for role in Counting._fields if len({getattr(one, role) for one in countings}) > 1]
    marks = [(work, mark) for work in works for mark in work.marks]
    differing = [pair for pair in marks if len({in_characters(*pair, one) for one in countings}) > 1]
    work, mark = differing[0]
    choices = []
    for counting in countings:
        at = in_characters(work, mark, counting) or ((0, 0),)
        words = quote((text_of(work) or "")[at[0][0] : at[-1][1]])
        meaning = ". ".join(_WORDING[role][getattr(counting, role)] for role in roles)
        choices.append(choice(f"{meaning}: {words}", **counting._asdict()))
    start, end = mark.fragments[0]
    changed = count(len(differing), "span")
    message = f"The offsets fit in more than one way, which changes {changed}. What does {start}-{end} cover?"
    reading.ask("offset-counting", message, *choices)


def _described(fields: Fields) -> str:
    usual = Counting()._asdict()
    parts = [f"{role}={path}" for role, path in used(fields).items() if usual.get(role) != path]
    return f"Its fields were read as {', '.join(parts)}."
