"""The demo, settled by keyboard alone."""

import nerdiag
from nerdiag_resources import demo_folder


def test_spans_attributes_ids_document_labels_and_relations_become_the_reference_gold(judge, tmp_path):
    reference = nerdiag.load(demo_folder() / "reference" / "gold.jsonl")
    truth = {reference.documents[doc].id: work for doc, _, work in reference.annotations()}
    judge.choose(judge.path)
    judge.window.opener.open_demo()
    judge.settle()
    page = judge.press("Ctrl+4")
    asked = []
    while (page.values.isVisible() or page.site_view.choices) and len(asked) < 200:
        asked.append(settle_value(judge, truth) if page.values.isVisible() else settle_span(judge, truth))
    judge.press("T")
    asked += [settle_link(judge, truth), settle_link(judge, truth)]
    judge.press("T")
    while page.values.pane.place and len(asked) < 200:
        asked.append(settle_value(judge, truth))
    assert set(asked) == {"spans", "status", "kb_id", "topic", "works_for"}
    assert "Every site is settled" in judge.words()
    judge.choose(tmp_path / "gold.jsonl")
    judge.press("Ctrl+Shift+E")
    judge.pick("Format", "nerdiag")
    judge.click("Export…")
    assert contents(nerdiag.load(tmp_path / "gold.jsonl")) == contents(reference)


def contents(corpus):
    """Everything but where gold says that it came from."""
    return [
        (
            corpus.documents[doc].id,
            [(span, *map((span.attributes or {}).get, ("status", "kb_id"))) for span in work.spans],
            work.links,
            work.document_labels["topic"],
        )
        for doc, _, work in corpus.annotations()
    ]


def settle_span(judge, truth):
    case = judge.page.site_view.choices
    place, true = case.place, truth[case.place.document].spans
    wanted = tuple(span for span in true if span in place.spans) or tuple(
        span for span in true if place.start <= span.start and span.end <= place.end
    )
    if keys := [case.key_of(n) for n, option in enumerate(case.options) if option.spans == wanted]:
        judge.rush(*keys)
    else:
        edit_towards(judge, wanted)
    return "spans"


def settle_value(judge, truth):
    pane = judge.page.values.pane
    place, true = pane.place, truth[pane.place.document]
    values = true.document_labels
    if place.spans:
        (values,) = (span.attributes for span in true.spans if span in place.spans)
    judge.rush(next(option.key for option in pane.offered if option.value == values.get(place.attribute)))
    return place.attribute


def settle_link(judge, truth):
    pane = judge.page.links.pane
    place = pane.place
    wanted = tuple(link for link in truth[place.document].links if link in place.links)
    judge.rush(next(option.key for option in pane.versions if option.links == wanted))
    return place.links[0].label


def edit_towards(judge, wanted):
    """Walk each edge to its place, one character at a time, for a version that nobody gave."""
    site_view = judge.page.site_view
    judge.press("E")
    while len(site_view.draft.pieces) > 1:
        judge.press("Del")
    for number, span in enumerate(wanted):
        for part, edges in enumerate(span.fragments):
            if number or part:
                judge.press("G" if part else "A")
            for side, shift in ((0, "Shift+"), (1, "")):
                while (now := site_view.draft.edges[side]) != edges[side]:
                    judge.rush(f"Ctrl+{shift}{'Right' if now < edges[side] else 'Left'}")
        judge.press("L")
        judge.type(span.label)
        judge.press("Return")
    judge.press("Return")
