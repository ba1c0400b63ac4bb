"""Answers that list their entities in lines or tables, perhaps under headings and among prose."""

import re
from dataclasses import dataclass, field

from nerdiag.analyses.evaluation.llm.entities import (
    LABEL_KEYS,
    NOTHING,
    REMARK_KEYS,
    TEXT_KEYS,
    Clues,
    NamedEntity,
    ParsedAnswer,
)
from nerdiag.analyses.evaluation.llm.tables import blocks_of, table_entities
from nerdiag.core.wording import count

_BULLET = re.compile(r"(?:[-*+–]|\d{1,4}[.)])\s+|[•·]\s*|\d{1,4}、")
# `(PER)` or `[PER]`, after an entity or before it.
_BRACKETED = re.compile(r"[(\[（]([^()\[\]（）]{1,80})[)\]）]")
_SEPARATOR = re.compile(r"[:：]|\t| [-–=|] |—|→|[-=]>")
_WEAK_SEPARATOR = re.compile(r"[,，/]| ")
_SEMICOLON = re.compile(r"[;；]")
_JOINING = re.compile(r"^[\s,，、.*_`]*(?:and )?")
_EMPHASISED_END = re.compile(r'(?:\*\*([^*]+)\*\*|"([^"]+)")\s*$')
# Headings that name the whole list, and no type.
_TITLE = re.compile(r"(?i)entit|extract|answer|output|result|response|\bner\b|\blist\b|\bhere\b|\bsure\b")
# `Ada is a PER`, up to the end of its clause.
_STATEMENT = re.compile(
    r"(?:^|[,.] | and )(?:and )?(.{1,200}?) (?:is|are) (?:an? |the )?([^,.]{1,40}?)"
    r"(?=[,.]|$| and | because | since )"
)
# Limits that tell a line of `type: words` from a sentence with a colon, where the type is not known.
_LONGEST_LABEL_WORDS = 3
_LONGEST_INVENTED_WORDS = 5


def _field(keys: tuple[str, ...]) -> str:
    return rf"\**({'|'.join(key.replace('_', '[ _]') for key in keys)})\**:\** *([^\n]{{1,200}}?)"


# `Entity: Ada, Type: PER`, on one line or two, and the other way round.
_BETWEEN, _END = r"(?: ?[,;|(]| [-–—]| *\n[ \t]*(?:[-*] )?) *", r"\)?(?:[,;|] *\w+:[^\n]*)? *$"
_RECORD = re.compile(
    rf"(?im)^([ \t]*)(?:{_BULLET.pattern})?(?:{_field(TEXT_KEYS)}{_BETWEEN}{_field(LABEL_KEYS[:-1])}"
    rf"|{_field(LABEL_KEYS[:-1])}{_BETWEEN}{_field(TEXT_KEYS)}){_END}"
)


def listed(answer: str, clues: Clues) -> ParsedAnswer | None:
    """The answer read as lists and tables, or None if it has neither.

    Some line must have a known type, or words that are in the source. An item whose type cannot be told is
    given without one, so that it counts as false.
    """

    def as_item(found: re.Match[str]) -> str:
        if any(key and key.casefold() in clues.known for key in found.groups()[1::2]):
            return found[0]
        return f"{found[1]}- {found[3] or found[9]} ({clues.plain(found[5] or found[7])})"

    reader, has_table = _Reader(clues), False
    for is_table, lines in blocks_of(_RECORD.sub(as_item, answer), clues.source):
        if is_table:
            has_table = True
            reader.mentions += [] if reader.in_remarks else table_entities(lines, clues, reader.heading)
            continue
        lines = [line for line in lines if line.strip()]
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            is_before_items = _BULLET.match(following.strip()) and not _BULLET.match(line.strip())
            reader.read(line, has_items=bool(is_before_items) or _indent(following) > _indent(line))
    skipped = reader.read_prose()
    if not (reader.sure or has_table):
        return None
    unread = skipped + sum(not (mention.text and mention.label) for mention in reader.mentions)
    problem = f"The text or the type of {count(unread, 'item')} cannot be told." if unread else None
    return ParsedAnswer("table" if has_table else "list", reader.mentions, problem)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


@dataclass
class _Reader:
    """`heading` is the type of the items that follow, and `item_indent` that of the last entity's line."""

    clues: Clues
    mentions: list[NamedEntity] = field(default_factory=list)
    sure: bool = False
    heading: str = ""
    in_remarks: bool = False
    item_indent: int | None = None
    prose: list[str] = field(default_factory=list)

    def read_prose(self) -> int:
        """Add what `Ada is a PER` says, unless it is listed. Counts other lines that may name an entity."""
        clues, skipped, in_source = self.clues, 0, set(re.findall(r"\w+", self.clues.source))
        named = {one.text for one in self.mentions if one.text}
        for line in self.prose:
            typed = [(found[1], clues.type_in(found[2])) for found in _STATEMENT.finditer(line)]
            said = [clues.entities(words, label) for words, label in typed if label]
            grounded = [one for own in said for one in own if clues.has(one.text or "")]
            self.mentions += [one for one in grounded if one.text not in named]
            self.sure |= bool(grounded)
            words = re.findall(r"\w+", line)
            types = {word for word in words if word.isupper() and word.casefold() in clues.known} - in_source
            is_about_text = any(word in in_source and not word.islower() for word in words)
            if not grounded and not any(name in line for name in named):
                skipped += bool(said or (types and is_about_text))
        return skipped

    def read(self, line: str, *, has_items: bool) -> None:
        bullet = _BULLET.match(body := line.strip())
        is_item, body = bool(bullet) and body not in self.clues.source, body[bullet.end() if bullet else 0 :]
        # What is indented below an entity explains it.
        is_nested = self.item_indent is not None and _indent(line) > self.item_indent
        if not is_item and not is_nested:
            self.item_indent = None
        if (is_item and self.in_remarks) or (is_nested and not self._is_entity(body)):
            return
        before = len(self.mentions)
        for at, part in enumerate([body] if self.clues.has(body) else self.clues.parted(body, _SEMICOLON)):
            if part.strip():
                self._read_part(part.strip(), is_item and not at, has_items)
        if len(self.mentions) > before and not is_nested:
            self.item_indent = _indent(line)

    def _is_entity(self, body: str) -> bool:
        parts = [*_SEPARATOR.split(body), *_BRACKETED.findall(body)]
        return self.clues.has(body) or any(map(self.clues.type_in, parts))

    def _read_part(self, body: str, is_item: bool, has_items: bool) -> None:
        clues = self.clues
        first, *rest = _SEPARATOR.split(body, 1)
        is_copy = body == clues.source.strip() and (rest or len(body.split()) > _LONGEST_INVENTED_WORDS)
        is_opening = has_items or body.rstrip("*_").endswith((":", "：")) or body.startswith("#")
        if is_copy and not is_item:
            return
        if clues.has(body) and not (clues.type_in(first) and (rest or is_opening)):
            if self.heading or is_item:
                self._add(body, self.heading)
        elif not (
            self._heading(body, is_opening or (body[0] == "*" and not is_item))
            or self._bracketed(body, is_item)
            or self._pair(body, is_item)
        ):
            self._other(body, is_item, is_opening)

    def _add(self, words: str, label: str, *, likely_one: bool = True) -> None:
        found = self.clues.entities(words, label, likely_one=likely_one)
        self.mentions += found
        is_grounded = any(self.clues.has(each.text or "") for each in found)
        self.sure |= is_grounded or label.casefold() in self.clues.known

    def _open(self, heading: str, *, in_remarks: bool = False) -> None:
        self.heading, self.in_remarks, self.item_indent = heading, in_remarks, None

    def _heading(self, body: str, may_be_glossed: bool) -> bool:
        """`PER:`, `### PER` or `**Persons (PER)**`. A plain `Bo (PER)` is an entity, whatever the source."""
        label, gloss = self.clues.type_in(body), _BRACKETED.search(body)
        if label and gloss and not self.clues.type_in(words := body[: gloss.start()]):
            is_entity = self.clues.has(words.strip("#")) or _SEPARATOR.search(words) or body.endswith(".")
            label = label if may_be_glossed and not is_entity else None
        if label:
            self._open(label)
        return bool(label)

    def _bracketed(self, body: str, is_item: bool) -> bool:
        """`Ada (PER), Oslo (LOC)`, `[PER] Ada` or `(Ada, PER)`. What follows the last is a remark."""
        clues, brackets = self.clues, list(_BRACKETED.finditer(body))
        typed = [found for found in brackets if clues.type_in(found[1])]
        if not typed and len(brackets) > 1 and not self.heading:
            typed = brackets[:1] * self._is_other_type(body[: brackets[0].start()], brackets[0])
        if not typed:
            pairs = [self._sides(found[1], _WEAK_SEPARATOR) for found in brackets]
            for words, label in filter(None, pairs):
                self._add(words, label)
            return any(pairs)
        head, tail = body[: typed[0].start()], body[typed[0].end() :].lstrip("*_ ")
        if len(typed) == 1 and not clues.has(head) and tail.strip(".") and (tail[0] in ":：" or not head):
            self._add_under(clues.type_in(typed[0][1]) or "", tail.lstrip(":："))
            return True
        # In a sentence, nothing says where an entity begins.
        is_sentence = not is_item and len(typed) > 1 and clues.has(_BRACKETED.sub("", body).rstrip("."))
        position = 0
        for found in brackets:
            words = body[position : found.start()]
            if found not in typed and not self._is_other_type(words, found):
                continue
            position, marked = found.end(), _EMPHASISED_END.search(words)
            words = marked[1] or marked[2] if marked else _JOINING.sub("", words)
            words = words if clues.has(words) else _SEPARATOR.split(words.rstrip(":：-– "))[-1]
            label = clues.type_in(found[1]) or found[1]
            if is_sentence and not marked and " " in words.strip():
                self.mentions.append(NamedEntity(None, label))
                self.sure = True
            else:
                self._add(words, label)
        return True

    def _is_other_type(self, words: str, found: re.Match[str]) -> bool:
        """Whether brackets give the words before them a type that is not known, as in `Oslo (City)`."""
        is_last = not _BRACKETED.match(found.string[found.end() :].lstrip())
        has = self.clues.has
        return is_last and may_be_type(found[1]) and not has(found[0]) and has(_JOINING.sub("", words))

    def _sides(self, body: str, separator: re.Pattern[str]) -> tuple[str, str] | None:
        """The words and the known type that a separator parts, in either order."""
        clues = self.clues
        for found in separator.finditer(body):
            left, right = body[: found.start()], body[found.end() :]
            label = clues.type_in(_SEPARATOR.split(right, 1)[0]) or clues.type_in(_BRACKETED.split(right)[0])
            if label and (clues.has(left) or not clues.type_in(left)):
                words = left
            elif label and not clues.has(right):
                continue
            elif label := clues.type_in(left):
                words = right
            else:
                continue
            if separator is _SEPARATOR or found[0] != " " or clues.has(words.strip(", ")):
                return words, label
        return None

    def _pair(self, body: str, is_item: bool) -> bool:
        """`PER: Ada, Bo`, `Ada - PER` or `Ada, PER`."""
        is_short = len(body.split()) <= _LONGEST_INVENTED_WORDS + 1 and not body.endswith(":")
        sides = self._sides(body, _SEPARATOR) or (is_short and self._sides(body, _WEAK_SEPARATOR))
        if not sides:
            return False
        words, label = sides
        if body.startswith(words):
            self._add(words, label)
        else:
            self._add_under(label, words)
        return True

    def _add_under(self, heading: str, words: str) -> None:
        self._open(heading)
        self._add(self._without_remarks(words), heading, likely_one=False)

    def _without_remarks(self, words: str) -> str:
        """`Ada (a writer), Bo` or `Ada - a writer`, without what is said about them."""
        has = self.clues.has
        words = words if has(words) else _BRACKETED.sub(lambda found: found[0] * has(found[0]), words)
        for found in _SEPARATOR.finditer(words):
            # The source has the separator too where it is part of a name, as in `high - dose`.
            last, following = (
                re.split(r"[,，、]", words[: found.start()])[-1],
                words[found.end() :].split()[:1],
            )
            if has(last) and not has(last + found[0] + "".join(following).rstrip(",.")):
                return words[: found.start()]
        return words

    def _other(self, body: str, is_item: bool, is_opening: bool) -> None:
        """A line with no known type: an item of a heading, one of another type, another heading, or prose."""
        clues, title = self.clues, body.strip("#*_:： ")
        first, second = [*(part.strip("*_ ") for part in _SEPARATOR.split(body, 1)), ""][:2]
        gloss = _BRACKETED.search(body)
        is_bold = not is_item and body.startswith("**") and body.endswith("**")
        if not second and (is_opening or is_bold) and not clues.has(title):
            is_remark = title.casefold() in REMARK_KEYS
            self._open(title if may_be_type(title) else "", in_remarks=is_remark)
        elif second and may_be_type(first) and not clues.has(first) and self._are_entities(first, second):
            self._add_under(first, second)
        elif is_item and self.heading:
            self._add(self._without_remarks(body), self.heading)
        elif second and clues.has(first) and may_be_type(second):
            self._add(first, clues.plain(second))
        elif gloss and may_be_type(gloss[1]) and (is_item or clues.has(body[: gloss.start()])):
            self._add(body[: gloss.start()], clues.plain(gloss[1]))
        elif is_item and not NOTHING.fullmatch(body) and first.casefold() not in REMARK_KEYS:
            self.mentions.append(NamedEntity(clues.plain(body), ""))
        elif second and first.casefold() not in REMARK_KEYS and not self.heading:
            # `Entities: Ada, Oslo` names them, but not their types.
            untyped = clues.entities(second, "")
            self._add(second if all(clues.has(each.text or "") for each in untyped) else "", "")
        elif not (second or is_item or self.in_remarks):
            self.prose.append(body)

    def _are_entities(self, label: str, words: str) -> bool:
        """Whether `label: words` looks like a prediction although the type is unknown, and not a remark."""
        parts = words.split(",")
        is_terse = all(len(part.split()) <= _LONGEST_INVENTED_WORDS for part in parts)
        is_grounded = self.clues.has(self._without_remarks(parts[0])) and words != self.clues.source.strip()
        return is_grounded or (is_terse and (label.isupper() or label.islower()))


def may_be_type(words: str) -> bool:
    """Whether words that are no known type could be one, and are no title or remark."""
    is_other = words.casefold() in REMARK_KEYS or _TITLE.search(words) or words.endswith((".", "!", "?"))
    return 0 < len(words.split()) <= _LONGEST_LABEL_WORDS and not is_other
