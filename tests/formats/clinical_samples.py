"""Small files in the formats of the clinical and biomedical tools, and of Argilla."""

from hypothesis import strategies as st

from nerdiag.corpus.span import Annotation, Link, Span
from tests.support import corpus_of

BIOC = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection><source/><date/><key/>
<document><id>17</id><infon key="split">dev</infon>
<passage><infon key="type">title</infon><offset>0</offset><text>Ada left</text>
<annotation id="1"><infon key="type">PER</infon><infon key="identifier">Q7</infon>
<location offset="0" length="3"/><text>Ada</text></annotation></passage>
<passage><offset>9</offset><sentence><offset>9</offset><text>north and south Oslo</text>
<annotation id="2"><infon key="type">LOC</infon>
<location offset="9" length="5"/><location offset="25" length="4"/><text>north Oslo</text></annotation>
</sentence><sentence><offset>30</offset><text>froze</text></sentence></passage>
<annotation id="3"><infon key="type">topic</infon><text/></annotation>
<relation id="R1"><infon key="type">from</infon><node refid="2" role="Arg2"/><node refid="1" role="Arg1"/>
</relation>
</document></collection>
"""
BIOC_MARK = {"id": "1", "infons": {"type": "PER", "annotator": "kim", "score": "0.5"}, "text": "Zoë"} | {
    "locations": [{"offset": 0, "length": 3}]
}
BIOC_DOCUMENT = {
    "id": "17",
    "infons": {},
    "passages": [
        {"offset": 0, "text": "Zoë left", "annotations": [BIOC_MARK]},
        {"offset": 9, "sentences": [{"offset": 9, "text": "Oslo"}]},
    ],
    "relations": [{"infons": {"type": "is"}, "nodes": [{"refid": "1", "role": "a"}, {"refid": "1"}]}],
}
PUBTATOR = """17|t|Ada left
17|a|Oslo is a|b cold
17\t0\t3\tAda\tPER
17\t9\t13\tOslo\tLOC\tGeo:17\tOs|lo
17\tLeft\tQ7\tGeo:17\tNovel

18|t|Ulm froze
18|a|
"""
GATE = """<?xml version='1.0' encoding='UTF-8'?>
<GateDocument version="3"><GateDocumentFeatures>
<Feature><Name>gate.SourceURL</Name><Value>created from String</Value></Feature></GateDocumentFeatures>
<TextWithNodes>🙂 <Node id="3"/>Ada<Node id="6"/> left <Node id="12"/>Oslo<Node id="16"/></TextWithNodes>
<AnnotationSet><Annotation Id="0" Type="Token" StartNode="3" EndNode="6"/>
<Annotation Id="1" Type="Person" StartNode="3" EndNode="6"/></AnnotationSet>
<AnnotationSet Name="kim"><Annotation Id="2" Type="PER" StartNode="3" EndNode="6">
<Feature><Name className="java.lang.String">kind</Name><Value className="java.lang.String">first</Value>
</Feature></Annotation>
<Annotation Id="3" Type="LOC" StartNode="12" EndNode="16"/></AnnotationSet>
<RelationSet Name="kim"><Relation Id="6" Type="left" Members="2;3"/></RelationSet>
<AnnotationSet Name="lee"></AnnotationSet>
<AnnotationSet Name="Key"><Annotation Id="4" Type="LOC" StartNode="12" EndNode="16"/></AnnotationSet>
<AnnotationSet Name="Original markups"><Annotation Id="5" Type="p" StartNode="3" EndNode="16"/>
</AnnotationSet>
</GateDocument>
"""
BDOC = {
    "name": "d1",
    "text": "🙂 Ada left",
    "offset_type": "j",
    "features": {},
    "annotation_sets": {
        "kim": {"annotations": [{"id": 0, "type": "PER", "start": 3, "end": 6, "features": {"sure": True}}]},
        "lee": {"annotations": []},
    },
}
MEDTATOR = """<?xml version="1.0" encoding="UTF-8" ?>
<DEMO>
<TEXT><![CDATA[
🙂 Ada left north and south Oslo]]></TEXT>
<TAGS>
<PER id="P0" spans="4~7" text="Ada" certainty="sure" comment="a name?"/>
<LOC id="L0" spans="13~18,29~33" text="north...Oslo" comment="NA"/>
<TOPIC id="T0" spans="-1~-1" text="" kind="travel"/>
<FROM id="F0" whereID="L0" whereText="north...Oslo" whoID="P0" whoText="Ada"/>
</TAGS>
<META><label color="yellow"/></META>
</DEMO>
"""
MEDTATOR_DTD = """<!ENTITY name "DEMO">
<!-- <!ELEMENT OLD ( #PCDATA ) > -->
<!ELEMENT PER ( #PCDATA ) >
<!ATTLIST PER certainty ( sure | unsure ) #IMPLIED "sure" >
<!ELEMENT LOC ( #PCDATA ) >
<!ELEMENT ORG ( #PCDATA ) >
<!ELEMENT FROM EMPTY >
<!ATTLIST FROM arg0 IDREF prefix="who" #IMPLIED>
<!ATTLIST FROM arg1 IDREF prefix="where" #IMPLIED>
"""
KNOWTATOR_TEXT = "Ada left north and south Oslo"
KNOWTATOR = """<?xml version="1.0" encoding="UTF-8"?>
<annotations textSource="d1.txt">
<annotation><mention id="m1"/><annotator id="eHOST_2010">kim</annotator><span start="0" end="3"/>
<spannedText>Ada</spannedText><annotationComment>a name?</annotationComment></annotation>
<annotation><mention id="m2"/><annotator id="eHOST_2010">kim</annotator>
<span start="9" end="14"/><span start="25" end="29"/><spannedText>north ... Oslo</spannedText></annotation>
<adjudicating><mention id="m1"/><annotator id="a">lee</annotator><span start="4" end="8"/></adjudicating>
<classMention id="m1"><hasSlotMention id="s1"/><hasSlotMention id="s2"/>
<mentionClass id="PER">Ada</mentionClass></classMention>
<classMention id="m2"><mentionClass id="LOC">north Oslo</mentionClass></classMention>
<stringSlotMention id="s1"><mentionSlot id="certainty"/><stringSlotMentionValue value="sure"/>
</stringSlotMention>
<complexSlotMention id="s2"><mentionSlot id="left"/><attribute id="when">May</attribute>
<complexSlotMentionValue value="m2"/></complexSlotMention>
<eHOST_Adjudication_Status version="1.0"/>
</annotations>
"""
ADA = {"start": 0, "end": 3, "label": "PER"}
ARGILLA_NESTED = {
    "id": "r1",
    "fields": {"text": "Ada left"},
    "metadata": {"source": "news"},
    "suggestions": {"ents": {"value": [ADA], "score": [0.5], "agent": "tagger"}},
    "responses": {"ents": [{"user_id": "u1", "value": [ADA]}, {"user_id": "u2", "value": []}]},
}
ARGILLA_FLAT = {
    "id": "r1",
    "status": "completed",
    "text": "Ada left",
    "ents.responses": [[ADA], [], [ADA], None],
    "ents.responses.users": ["u1", "u2", "u3", "u4"],
    "ents.responses.status": ["submitted", "submitted", "draft", "discarded"],
    "ents.suggestion": [ADA],
    "ents.suggestion.score": [0.5],
    "ents.suggestion.agent": None,
}
ARGILLA_OLD = {
    "text": "Ada left",
    "tokens": ["Ada", "left"],
    "prediction": [["PER", 0, 3, 0.5]],
    "prediction_agent": "kim",
    "annotation": [ADA],
    "annotation_agent": "kim",
    "status": "Validated",
}

_AWKWARD = st.lists(
    st.sampled_from(["Ada", "é", "🙂", "漢", " ", "\n", "\r\n", "\r", "\t", "]]>", "<&\"'", "...", "\u2028"]),
    min_size=1,
    max_size=12,
).map("".join)


@st.composite
def awkward_layers(draw, labels):
    """One layer on texts that strain XML, with fragments, attributes and relations."""
    texts, works = [], []
    # Files with nearly the same text would be taken for several people's copies of one document.
    for letter in "xyz"[: draw(st.integers(1, 3))]:
        text = f"{draw(_AWKWARD)}{letter * 30}{draw(_AWKWARD)}"
        spans = {}
        for _ in range(draw(st.integers(0, 4))):
            edges = sorted(draw(st.sets(st.integers(0, len(text)), min_size=2, max_size=4)))
            attributes = draw(st.dictionaries(st.sampled_from(["note", "kind"]), _AWKWARD))
            fragments = tuple(zip(edges[::2], edges[1::2], strict=False))
            spans[Span(fragments, draw(labels), attributes=attributes or None).joined(text)] = None
        ends = st.sampled_from(list(spans) or [None])
        pairs = draw(st.lists(st.tuples(ends, ends), max_size=2 * bool(spans), unique=True))
        texts.append(text)
        works.append(Annotation(list(spans), [Link.relation("near", *pair) for pair in pairs]))
    return corpus_of(texts, kim=works)


def contents(corpus):
    """All that a round trip must keep of a lone layer."""
    return {
        corpus.documents[doc].id: (
            corpus.documents[doc].text,
            {span: dict(span.attributes or {}) for span in work.spans},
            {link: dict(link.attributes or {}) for link in work.links},
        )
        for doc, _, work in corpus.annotations()
    }


def codes(corpus):
    return {notice.code for notice in corpus.notices}


def roles(corpus):
    return {layer.name: layer.role for layer in corpus.layers}


def links_of(corpus, layer=0, doc=0):
    """(label, head's words, tail's words) of each relation."""
    text = corpus.documents[doc].text
    return [
        (link.label, link.span("head").text_in(text), link.span("tail").text_in(text))
        for link in corpus.annotation(doc, layer).links
    ]
