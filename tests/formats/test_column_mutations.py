"""A damaged file gives sound records or an InputError, and nothing else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nerdiag.core.errors import InputError
from nerdiag.corpus.corpus import Corpus
from nerdiag.corpus.document import Layer
from nerdiag.formats.common.source import Source
from nerdiag.formats.registry import get_format
from tests.formats import uima_samples as uima
from tests.formats.readback import read, save
from tests.formats.test_brat import EVERY_KIND, TEXT
from tests.formats.test_conll import CLEAN, HIPE
from tests.formats.test_inception import project, zipped

SAMPLES = {
    "conll": [
        CLEAN,
        HIPE,
        "-DOCSTART- -X- O O\n\nAda NNP B-NP B-PER\nleft VBD B-VP O\n\n# x\nUlm NNP B-NP S-LOC\n",
        'doc,sentence,word,ann,bob\nd,1,Ada,B-PER,?\nd,1,",",O,O\ne,2,Ulm,_,B-LOC\n',
        "# global.columns = ID FORM A:NE\n# sent_id = 1\n# text = a b\n1→a→1:X\n2-3→bc→*\n2→b→1;2:Y\n",
    ],
    "brat": [EVERY_KIND],
    "webanno": [uima.TSV, uima.TSV_WITH_LINKS],
    "xmi": [uima.XMI],
    "cas-json": [uima.CAS_JSON, uima.LEGACY_JSON],
    "inception": [project()["exportedproject123.json"]],
}
DEBRIS = [
    "",
    "\t",
    "\n",
    "\r",
    " ",
    "\0",
    '"',
    "#",
    "|",
    "\\",
    "_",
    "?",
    "*",
    "-",
    "[",
    "0",
    "9" * 30,
    "-1",
    "🙂",
]
DEBRIS += ["null", "[]", "{}", ";", ",", ":", "²", "\n-DOCSTART-\n", "\n\n", "\u00a0"]


@st.composite
def damaged(draw, samples):
    text = draw(st.sampled_from(samples)).replace("→", "\t")
    random = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 4))):
        at, source = random.randrange(len(text) + 1), random.randrange(len(text) + 1)
        new = random.choice([*DEBRIS, text[source : source + 8], text[source : source + 40]])
        text = text[:at] + new + text[at + random.choice([0, 0, 1, 1, 2, 5, 30]) :]
    return text


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=2 * settings().max_examples)
@given(data=st.data())
def test_damage(tmp_path_factory, name, data):
    folder = tmp_path_factory.getbasetemp() / "damaged"
    content = data.draw(damaged(SAMPLES[name]))
    if name == "inception":
        content = zipped(project() | {"exportedproject123.json": content})
    save(folder, "d.txt", TEXT)
    path = save(folder, "d" + get_format(name).suffixes[0], content)
    try:
        get_format(name).sniff(Source(path))
        records = read(name, path).records
    except InputError as error:
        assert error.file
        return
    for record in records:
        for entry in record.entries:
            corpus = Corpus.build([record.document], [Layer("A")], [(0, 0, entry.annotation)])
            assert (corpus.tokens.start < corpus.tokens.end).all()
            assert (corpus.tokens.end <= len(record.document.text)).all()
