import copy
import pickle

from nerdiag.core.messages import Message, joined, message_frame, named
from nerdiag.core.notices import Notice
from nerdiag.core.wording import listing, quote


def values_in(message):
    return [(part.kind, part.value) for part in message.parts if not isinstance(part, str)]


def test_parts_survive_nesting_joining_copying_and_tables():
    inner = Message("{who} marks {words}", who=named("{kim}"), words=listing([quote("a\nb"), quote("c")]))
    whole = joined(" ", [Message("{}, {:.0%} of the time.", inner, 0.5), "{Sic}"])
    assert whole == "{kim} marks “a⏎b” and “c”, 50% of the time. {Sic}"
    in_table = message_frame([(1, whole)], ["n", "said"], "said")["said"][0]
    for each in (pickle.loads(pickle.dumps(whole)), copy.deepcopy(whole), in_table):
        assert each == whole and values_in(each) == [("name", "{kim}"), ("text", "a\nb"), ("text", "c")]


def test_a_remedy_adds_its_advice_and_keeps_the_fact():
    notice = Notice("info", "drafts", "Left out: 2 drafts.").with_remedy(
        "--include-drafts counts them.", drafts=True
    )
    assert notice.message == "Left out: 2 drafts. --include-drafts counts them."
    assert (notice.fact, notice.remedy.options) == ("Left out: 2 drafts.", {"drafts": True})
    assert len({notice, Notice.from_json(notice.to_json())}) == 1
