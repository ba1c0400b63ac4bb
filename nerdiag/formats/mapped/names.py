"""What fields are usually called. A name only suggests a role: the values must bear it out."""

import re
from functools import cache, lru_cache

_MARKED_WORDS = (
    r"(?!.*(type|label|class|category| id)s?$).*(quote|surface|mention|phrase|expression|span|selected"
    r"|highlight|extract|excerpt|entit|term|target|aspect|trigger|rationale|evidence).*"
)
_OUTCOME = "final|corrected|revised|edited|new|after"
_PATTERNS = {
    "start": r"(.* )?(start|begin|beginning|onset|from|first)s?( .*)?|.*(start|begin)|(start|begin).*"
    r"|(char |character )?offset",
    "end": r"(.* )?(end|stop|to|last|finish)s?( .*)?|(char|span|token)end|end(pos|char|offset|idx|index).*",
    "length": r"(.* )?(len|length|size)",
    "index": r"(.* )?(word|token|tok)s?( (id|idx|index|nr|no|num|number)s?)?|(.* )?(position|pos|index|idx)",
    "range": r".*(span|offset|range|position|extent|indices|indexes|interval|location|boundar|char).*",
    "spans": r".*(span|entit|annot|mention|label|highlight|rationale|extract|tag|aspect|term|phrase|ner\b"
    r"|evidence|selection|selected|error|target|trigger|marked|predict|mask|toxic|cue|event).*",
    "plain spans": r"spans?|entities|annotations?|mentions",
    "marked words": _MARKED_WORDS,
    "quote": rf"{_MARKED_WORDS}|(.* )?(text|word|string|value|name|token)s?",
    "text": r"(.* )?(text|sentence|sent|content|context|passage|paragraph|body|tweet|review|comment|post"
    r"|abstract|utterance|document|doc|output|response|summary|article|note|message|mt|translation)s?",
    "tokens": r"(.* )?(tokens?|words?|toks|tokenized|form)( text)?",
    "label": r"(.* )?(label|tag|category|class|kind|code|ner|entity|polarity|sentiment|technique)s?"
    r"( (name|id|value))?|.*(type|label|category)s?",
    "plain label": r"((entity|span|ner|ne) )?(label|tag|type|category|class)s?( name)?|ner|entity",
    "annotator": r".*(annotator|worker|coder|rater|label+er|turker|tagger|judge\b|participant|assessor"
    r"|contributor|annotated by|label+ed by|(cre|upd)ated by|completed by).*|ann( id)?|who",
    "person": r"(.* )?(user|username|author|reviewer|expert|editor|creator|owner|student|model|system"
    r"|sheet|source)( (name|id))?",
    "document": r"(.* )?(doc|document|file|filename|text|sentence|sent|example|item|unit|task|post|tweet"
    r"|article|note|comment|review|paragraph|passage|sample|instance|report|segment|seg|abstract)"
    r" ?(id|idx|index|name|no|nr|num|number|key)|doc|document|file|filename|sentence|pmid|pmcid",
    "segments": r"(.* )?(token|word|sentence|sent|paragraph|section|page|line|turn)s?( offsets| spans)?",
    "wrapper": r"(.* )?(data|items?|records?|results?|rows|values?|examples|list|meta|info|input|answer)",
    "metadata": r"meta( ?data)?",
    "context": r"(.* )?(context|left|right|prefix|suffix)( .*)?",
    "padding": r".*(attention|padding|special|type ids).*",
    "links": r".*(relation|link|comment|note|edge|flag|tag|meta).*",
    "machine": r"(.* )?(pred(ict(ed|ions?))?|auto(matic)?|model|system|machine|suggest(ed|ions?)|silver"
    r"|pre ?(annotat|label)\w+)( .*)?",
    "summary": r".*\b(most|majority|vote[ds]?|consensus|agreed|adjudicat\w+|aggregat\w+|final|mode)\b.*",
    "outcome": rf"(.* )?({_OUTCOME})( .*)?",
    "stage": rf"(.* )?({_OUTCOME}|original|initial|draft|old|before)( .*)?",
    "id": r"(.* )?(id|idx|uid|uuid|key)",
    "aside": r".*\b(time|timestamp|date|at|seconds|duration|count|total|trust|score|confidence|prob|age"
    r"|gender|comments?|notes?|reason|explanation|description|color|colour|version|status|url|ip|line"
    r"|year|page|agreement|n|num)\b.*",
}
_COMPILED = {role: re.compile(pattern) for role, pattern in _PATTERNS.items()}
_LABEL = re.compile(
    r"[A-Z][A-Z_.-]{2,}|(?i:(person|people|location|place|organi[sz]ation|org|per|loc|misc|date|time|product"
    r"|event|disease|drug|gene|chemical|symptom|aspect|opinion|cause|effect|claim|premise)s?)"
)
_GENERIC = re.compile(r"(?i)(span|label|annotation|tag|mention|token|offset|word|text)s?|entities|ner")
_PERSON = re.compile(
    r"(?i).*(annotat|worker|coder|rater|label+er|user|expert|judge|gold).*|(a|ann|r)[ _]?\d+"
)


@cache
def words(path: str) -> str:
    """The words of a path's last named step, in lower case."""
    named = (step for step in reversed(path.split(".")) if re.search(r"[^\W\d_]", step))
    step = re.sub(r"\(.*\)", " ", next(named, ""))
    return " ".join(
        re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=Id\b)", " ", step))
    ).lower()


@lru_cache(maxsize=4096)
def suggests(path: str, *roles: str) -> bool:
    return any(_COMPILED[role].fullmatch(words(path)) for role in roles)


def looks_like_label(value: str) -> bool:
    return bool(_LABEL.fullmatch(value)) and not looks_like_person(value) and not _GENERIC.fullmatch(value)


def looks_like_person(value: str) -> bool:
    return bool(_PERSON.fullmatch(value))
