"""WebLicht's Text Corpus Format, as WebAnno and INCEpTION export it: tokens, sentences and named entities."""

from collections.abc import Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from nerdiag.formats.common.contract import Format, Reading, Record
from nerdiag.formats.common.source import Source
from nerdiag.formats.common.token_text import find_words, join_words
from nerdiag.formats.common.uima.cas import NAMED_ENTITY, SENTENCE, Cas, FeatureStructure
from nerdiag.formats.common.uima.records import read_documents
from nerdiag.formats.common.xml_input import element_lines, parse_xml, root_tag


def sniff(source: Source) -> float:
    return 0.95 if root_tag(source) == "D-Spin" else 0.0


def read(reading: Reading) -> Iterator[Record]:
    return read_documents(reading, parse)


def parse(reading: Reading) -> Iterator[Cas]:
    root = parse_xml(reading.source)
    tokens = root.findall("{*}TextCorpus/{*}tokens/{*}token")
    if not tokens:
        raise reading.error("no-text", "This TCF file has no tokens, so it marks nothing. Export it again.")
    words = [token.text or "" for token in tokens]
    text = root.findtext("{*}TextCorpus/{*}text", "")
    if (ranges := find_words(text, words)) is None:
        text, ranges = join_words(words)
    places = {token.get("ID"): edges for token, edges in zip(tokens, ranges, strict=True)}
    lines = element_lines(reading.source, root)

    def over_tokens(kind: str, elements: list[Element]) -> Iterator[FeatureStructure]:
        for element in elements:
            ids, line = element.get("tokenIDs", "").split(), lines.get(element)
            found = [places[one] for one in ids if one in places]
            if ids and len(found) == len(ids):
                # Tokens are in order, so the last to begin is the last to end.
                begin, end = min(found)[0], max(found)[1]
                label = element.get("class")
                yield FeatureStructure(kind, begin, end, {"value": label} if label else {}, line=line)
            else:
                reading.skip("offset-outside-text", "This annotation names a token that is not there.", line)

    annotations = [
        *over_tokens(SENTENCE, root.findall("{*}TextCorpus/{*}sentences/{*}sentence")),
        *over_tokens(NAMED_ENTITY, root.findall("{*}TextCorpus/{*}namedEntities/{*}entity")),
    ]
    yield Cas(text, annotations, "codepoints", tokens=list(chain.from_iterable(ranges)))


FORMAT = Format("tcf", "WebLicht TCF", (".tcf", ".xml"), sniff, read)
