"""One small document in each of UIMA's forms."""

import json

ENTITY = "de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity"

TSV = f"""#FORMAT=WebAnno TSV 3.3
#T_SP={ENTITY}|identifier|value


#Text=🙂 Oslo Bank ex-Ulm
1-1→0-2→🙂→_→_→
1-2→3-7→Oslo→*[1]|*[2]→ORG[1]|LOC[2]→
1-3→8-12→Bank→*[1]→ORG[1]→
1-4→13-19→ex-Ulm→_→_→
1-4.1→16-19→Ulm→*→LOC→
"""

TSV_WITH_LINKS = """#FORMAT=WebAnno TSV 3.2
#T_SP=webanno.custom.Thing|comment|kind
#T_SP=webanno.custom.Frame|label|ROLE_webanno.custom.Frame:args_webanno.custom.FrameArgsLink|webanno.custom.Thing
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceType|referenceRelation
#T_RL=webanno.custom.Rel|label|BT_webanno.custom.Thing


#Text=Ada Berg sold Ulm
1-1→0-3→Ada→sure\\;[1]→PER[1]→_→_→_→NNP→name[1]→same->1-1→_→_→
1-2→4-8→Berg→sure\\;[1]→PER[1]→_→_→_→NNP→name[1]→same->1-1→_→_→
1-3→9-13→sold→_→_→Sale→seller;goods→1-1[1];1-4→VBD→_→_→_→_→
1-4→14-17→Ulm→*→WORK\\_OF\\_ART→_→_→_→NNP→_→_→owns→1-1[1_0]→

#Text=She\\tleft
2-1→19-22→She→*→*→_→_→_→PRP→pron[1]→*->1-2→_→_→
2-2→23-27→left→_→_→_→_→_→VBD→_→_→_→_→
"""


def xmi(elements, members, text="&#128578; Ada"):
    return (
        '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" '
        f'xmlns:c="http:///webanno/custom.ecore" xmi:version="2.0"><cas:NULL xmi:id="0"/>{elements}'
        f'<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="{text}"/>'
        f'<cas:View sofa="1" members="{members}"/></xmi:XMI>'
    )


XMI = xmi('<c:Span xmi:id="7" sofa="1" begin="3" end="6" label="PER"/>', "7")

CAS_JSON = json.dumps(
    {
        "%TYPES": {},
        "%FEATURE_STRUCTURES": [
            {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaID": "_InitialView", "sofaString": "🙂 Ada"},
            {"%ID": 7, "%TYPE": "webanno.custom.Span", "@sofa": 1, "begin": 3, "end": 6, "label": "PER"},
        ],
        "%VIEWS": {"_InitialView": {"%SOFA": 1, "%MEMBERS": [7]}},
    }
)

LEGACY_JSON = json.dumps(
    {
        "_views": {
            "_InitialView": {
                "Token": [{"sofa": 1, "begin": 0, "end": 2}, 5],
                "NamedEntity": [{"sofa": 1, "begin": 3, "end": 6, "value": "PER"}],
            }
        },
        "_referenced_fss": {
            "1": {"_type": "Sofa", "sofaID": "_InitialView", "sofaString": "🙂 Ada"},
            "5": {"_type": "Token", "sofa": 1, "begin": 3, "end": 6},
        },
    }
)
