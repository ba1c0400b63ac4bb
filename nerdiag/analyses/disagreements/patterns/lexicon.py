"""Names for groups of words. The lists only name and group what the data has shown."""

import re
import unicodedata
from collections import Counter

from nerdiag.analyses.disagreements.wordforms import PUNCTUATION, WHITESPACE, fold

ARTICLE, POSSESSIVE, QUOTES = "article", "possessive", "quotes"

_ARTICLES = """the a an der die das den dem des ein eine einen einem einer le la les l' l’ un une el los las
una il lo gli i o os as um uma de het een 't det en et ett az ο η το οι τα ال"""
_POSSESSIVES = "'s ’s ' ’ s' 's. 的 の 의"
_TITLES = """mr mrs ms miss dr prof professor sir lady lord king queen prince princess president mayor senator
governor minister judge justice captain capt colonel col general gen major sergeant sgt lieutenant lt officer
deputy chief rev father saint st uncle aunt herr frau hr fru m mme mlle monsieur madame sr sra señor señora
don doña signor heer dhr mevrouw coninck koning श्री डॉ 先生 女士 教授 总统 主席 さん 氏"""
_LEGAL_FORMS = """inc ltd llc llp plc corp co corporation company limited gmbh ag kg sa s.a sarl spa s.p.a bv
b.v nv n.v ab as a/s aps oy pty 公司 有限公司 集团 株式会社"""
_WEEKDAYS = """monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag
freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miércoles jueves
viernes sábado domingo maandag dinsdag woensdag donderdag vrijdag zaterdag zondag mandag tirsdag onsdag
torsdag fredag lørdag søndag"""
_MONTHS = """january february march april may june july august september october november december januar
februar märz mai juni juli oktober dezember janvier février mars avril juin juillet août septembre octobre
novembre décembre enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"""
_POSSESSIVE_PRONOUNS = """my your his her its our their thy mein meine dein deine sein seine ihr ihre unser
unsere mon ma mes ton ta tes son ses notre votre leur leurs mi mis su sus mijn zijn haar hun onze"""
_PERSONAL_PRONOUNS = """i me you he him she it we they them thou thee myself yourself himself herself itself
ourselves themselves ich du er sie wir mich mir dich dir ihn ihm uns ihnen je il elle nous vous ils elles yo
él ella ellos ik hij zij wij 我 你 他 她 我们 你们 他们"""
_RELATIVE_PRONOUNS = "who whom whose which that"
_ARTICLE_WORDS = frozenset(_ARTICLES.split())
_AT_EDGES = {"titles": _TITLES, "legal suffixes": _LEGAL_FORMS}
_AS_MENTIONS = {
    "titles": _TITLES,
    "weekdays": _WEEKDAYS,
    "months": _MONTHS,
    "possessive pronouns": _POSSESSIVE_PRONOUNS,
    "personal pronouns": _PERSONAL_PRONOUNS,
    "relative pronouns": _RELATIVE_PRONOUNS,
}
_EDGE_CLASS, _MENTION_CLASS = (
    {word: name for name, words in lists.items() for word in words.split()}
    for lists in (_AT_EDGES, _AS_MENTIONS)
)
# A class names some strings if this share of them is on its list.
_NEARLY_ALL = 0.8
DATES = "days and dates"
_CALENDAR = frozenset(f"{_WEEKDAYS} {_MONTHS}".split())
_YEAR = re.compile(r"(1[5-9]|20)\d\d")
_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(\d\d){1,2}")
INITIALS, ACRONYMS = "initials", "acronyms"
_INITIALS = re.compile(r"([^\W\d_] ?\.[ -]?)+")
_MASK = re.compile(r"[_*█ ]{3,}")


def is_redacted(words: str) -> bool:
    return _MASK.fullmatch(words) is not None


def is_legible(words: str) -> bool:
    """Whether there is more to read than a mask or punctuation."""
    return any(map(str.isalnum, words))


def closed_group(edge_text: str, edge: str) -> str | None:
    """The closed class of some disputed edge text, such as articles, or None.

    Such a class raises the same question under every label.
    """
    words = fold(edge_text)
    if not words:
        return WHITESPACE
    if is_redacted(words):
        return None
    if edge == "left" and words in _ARTICLE_WORDS:
        return ARTICLE
    if edge == "right" and words.replace(" ", "") in _POSSESSIVES.split():
        return POSSESSIVE
    categories = {"Pi" if mark in "\"'`" else unicodedata.category(mark) for mark in words.replace(" ", "")}
    if categories <= {"Pi", "Pf", "Ps", "Pe"}:
        return QUOTES
    return PUNCTUATION if all(category[0] == "P" for category in categories) and words not in "@#" else None


def word_class(words: str, facet: str) -> str | None:
    """The open class of a mention, such as weekdays, or of the words at an edge, such as titles."""
    bare = fold(words).strip(" .,")
    if facet == "left" and _INITIALS.fullmatch(fold(words)):
        return INITIALS
    if facet in ("left", "right"):
        return _EDGE_CLASS.get(bare.rpartition(" ")[2])
    return "dates" if _DATE.fullmatch(bare) else _MENTION_CLASS.get(bare)


def open_group(strings: list[str], classes: list[str | None], facet: str) -> str | None:
    """The open class that nearly all of these strings have, given that of each."""
    ((name, times),) = Counter(classes).most_common(1)
    if name and times >= _NEARLY_ALL * len(strings):
        return name
    return DATES if facet == "marking" and are_dates(strings) else None


def are_dates(strings: list[str]) -> bool:
    """Whether nearly all are weekdays, months, dates or years. Years alone could be any numbers."""
    dates = years = 0
    for string, times in Counter(strings).items():
        bare = fold(string).strip(" .,")
        words = [word.strip(".,") for word in bare.split() if not word[0].isdigit()]
        dates += times * bool(_DATE.fullmatch(bare) or (words and _CALENDAR.issuperset(words)))
        years += times * bool(_YEAR.fullmatch(bare))
    return dates > 0 and dates + years >= _NEARLY_ALL * len(strings)


def stem(word: str) -> str:
    """Without the letters that most often inflect a noun in the languages of Europe."""
    return word[:4] + word[4:].rstrip("enrs")
