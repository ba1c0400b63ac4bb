"""What the words of a file's or layer's name suggest: a person, a role, a version or a format."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from nerdiag.corpus.document import Role
from nerdiag.loading.paths import natural_order
from nerdiag.loading.splits import SPLITS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


COPY = _set("copy copia copie kopie backup backups bak bkp duplicate old orig archive")
FORMAT = _set(
    "brat standoff conll conllu bio bioes bilou iob iob2 json jsonl xml xmi tsv csv txt xlsx webanno zip "
    "format converted"
)
UNANNOTATED = _set(
    "raw text texts plain source sources sentences tokens tokenized template blank empty unannotated "
    "unlabeled unlabelled original originals"
)
DERIVED = COPY | _set("normalized normalised processed preprocessed converted tmp temp calc example results")
TOOLING = _set(
    "script scripts code src notebooks results stats statistics scores analysis reports figures plots logs "
    "iaa agreement"
)
_GOLD = _set(
    "gold goldstandard golden gs truth groundtruth merged merge curated curation curator adjudicated "
    "adjudication adjudicator agreed consensus reference resolved reconciled harmonized harmonised "
    "consolidated majority aggregated solution solutions"
)
_MODEL = _set(
    "silver pred preds predicted prediction predictions model models system baseline auto automatic llm gpt "
    "chatgpt bert roberta crf preannotated preannotation preannotations llama mistral mixtral gemini qwen "
    "deepseek gliner"
)
# These are first names too, unless they stand beside another model.
_MODEL_OR_PERSON = _set("claude gemma")
_TASK = _set("ner entity entities event events relation relations coref coreference pos negation sentiment")
_LATER = _set(
    "final edit edited edits corrected correction fixed fix revised rev reviewed review updated new latest "
    "clean cleaned checked"
)
REDONE = _LATER | _set("rework reworked redone returned done back v round")
"""Beside a person's name, these say that a file is their newer work."""
_EARLIER = COPY | _set("original originals initial draft raw")
# By themselves these name a stage or a collection. Beside a person's name they tell versions apart.
_STAGE = (
    _LATER
    | _EARLIER
    | DERIVED
    | UNANNOTATED
    | _set("all combined union full complete corpus dataset round phase stage pilot main batch part version")
    | _set("output set iaa before after discussion unnamed")
)
# People are told apart by what follows these, as in `annotator1` and `annotator2`.
_GENERAL = FORMAT | _set(
    "annotator annotators annotation annotations annotated anno annot ann user worker coder rater judge "
    "labeler labeller student expert crowd person human team group admin data export project at labels "
    "labeled labelled tags tagged ner entities by"
)
# These name a way to cut the text, to tag it, or to pick test cases.
_VARIANT = FORMAT | _set(
    "token tokens word words char chars character subword morph morpheme lemma nested flat inner outer "
    "coarse fine grained single multi cased uncased lowercase seen unseen rare frequent easy hard"
)
_ROUND = re.compile(r"(round|phase|stage|iteration|batch|version|v)[ _-]?[\d.]+", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_DOMAIN = re.compile(r"@[^/]*")
_NUMBERED = re.compile(r"(?<![^\W_])([^\W\d_]{2,})(\d+)(?![^\W_])")


def words_of(name: str) -> list[str]:
    """In lower case, with `kim2` as two words, and without an address's domain."""
    plain = (_DOMAIN.sub("", name) if "@" in name else name).casefold()
    return _WORD.findall(_NUMBERED.sub(lambda found: f"{found[1]} {found[2]}", plain))


def _personal(name: str) -> set[str]:
    words = (word for word in words_of(name) if len(word.strip("0123456789")) > 1)
    return {word for word in words if word not in _STAGE and word not in _GENERAL}


def may_be_a_name(word: str) -> bool:
    """Whether it may name a person, gold or a model, as `kim`, `A` and `annotator2` may, but not `round2`."""
    first = words_of(word)[0]
    if first in _GOLD or first == "final":
        return True
    is_bare = word.casefold() in _GENERAL | _VARIANT and word.casefold() != "ann"
    return not (is_bare or first in _STAGE or first in SPLITS or _ROUND.fullmatch(word))


def are_collections(names: Sequence[str]) -> bool:
    """Whether the names are those of stages, tasks or collections, as `dataset1` and `dataset2` are."""
    words = ({word for word in words_of(name) if not word.isdigit()} for name in names)
    return all(own and own <= _STAGE | _TASK | FORMAT for own in words)


def stated_role(name: str, colleagues: Collection[str]) -> Role | None:
    """The role that a word of the name states, unless all `colleagues` have that word too."""
    for role, known in (("gold", _GOLD), ("model", _MODEL)):
        for word in known.intersection(words_of(name)):
            if any(word not in words_of(other) for other in colleagues):
                return "gold" if role == "gold" else "model"
    if _MODEL_OR_PERSON.intersection(words_of(name)):
        return "model" if any(_MODEL.intersection(words_of(other)) for other in colleagues) else None
    return None


def suggested_role(name: str, colleagues: Collection[str]) -> Role | None:
    """As `stated_role`; and the name of a stage or collection, with no person in it, is no annotator's."""
    if role := stated_role(name, colleagues):
        return role
    # As `kim_lee` beside `kim` and `lee`.
    if len({part for part in re.split(r"[\W_]+", name) if part in colleagues}) > 1:
        return "gold"
    if _ROUND.fullmatch(name) or name.lower() in SPLITS:
        return "excluded"
    own = {w for w in _STAGE.intersection(words_of(name)) if any(w not in words_of(c) for c in colleagues)}
    is_numbered = any(word.isdigit() for word in words_of(name))
    if _personal(name) or not own or (is_numbered and _GENERAL.intersection(words_of(name))):
        return None
    return "gold" if own & _LATER else "excluded"


def namesakes(names: Sequence[str], everywhere: Collection[str] = ()) -> dict[str, list[str]]:
    """By the name that they share, the layers that seem to be one person's, the latest version last.

    The words that are `everywhere` in the paths name nobody.
    """
    holders: dict[str, list[str]] = defaultdict(list)
    for name in names:
        for word in sorted(_personal(name).difference(everywhere)):
            holders[word].append(name)
    # A word that all have, as in `linguist1` and `linguist2`, names nobody.
    groups = {word: own for word, own in holders.items() if 1 < len(own) < len(names)}
    # Where nothing else is left, a name such as `ann` or `a1` is a person's.
    plain: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in names:
        bare = re.sub(r"(?i)\(\d+\)|(?<![a-z])(v|round|batch|part|version)[ _-]?\d+", " ", name)
        plain[tuple(word for word in words_of(bare) if word not in _STAGE and word not in FORMAT)].append(
            name
        )
    grouped = {name for own in groups.values() for name in own}
    groups |= {"_".join(k): own for k, own in plain.items() if k and len(own) > 1 and grouped.isdisjoint(own)}
    distinct = {tuple(own): word for word, own in reversed(groups.items())}
    return {word: sorted(own, key=_lateness) for own, word in reversed(distinct.items())}


def form_a_grid(names: Sequence[str]) -> bool:
    """Whether two parts of the names both recur, as in `a1_r1`, `a1_r2`, `a2_r1` and `a2_r2`."""
    parts = [re.split(r"[\W_]+", name.casefold()) for name in names]
    columns = [set(column) for column in zip(*parts, strict=False)]
    if len(set(map(len, parts))) > 1 and len(columns) > 1:
        columns[-1] = max(columns[-1], {own[-1] for own in parts}, key=lambda own: (len(own) > 1, -len(own)))
    recurring = [own for own in columns if 1 < len(own) <= len(names) / 2 and not own <= _GENERAL]
    return len(recurring) > 1


def _differing(names: Sequence[str]) -> list[set[str]]:
    """Each name's words, less those that all have, which say nothing."""
    words = [set(re.split(r"[\W_]+", name.casefold())) for name in names]
    shared = set.intersection(*words) if words else set()
    return [own - shared for own in words]


def are_variants(names: Sequence[str]) -> bool:
    """Whether the names differ only in a format, a way of tagging or a split, and so are not people's."""
    return len(names) > 1 and all(own and own <= _VARIANT | SPLITS.keys() for own in _differing(names))


def are_versions(names: Sequence[str]) -> bool:
    """Whether the names differ only in words such as `final` and `v2`."""
    return all(word in _STAGE or _ROUND.fullmatch(word) for own in _differing(names) for word in own)


def may_be_relatives(names: Sequence[str]) -> bool:
    """Whether each has a word of its own and none marks a version, as with `anna_k` and `anna_m`."""
    own = _differing(names)
    return all(own) and all(word.isalpha() and word not in _STAGE | _TASK | FORMAT for w in own for word in w)


def _lateness(name: str) -> tuple[bool, bool, list[int], list[str]]:
    words = words_of(name)
    numbers = [int(digits[:18]) for digits in re.findall(r"\d+", name)]
    return _EARLIER.isdisjoint(words), not _LATER.isdisjoint(words), numbers, natural_order(name)
