import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nerdiag.corpus.arrays import (
    among,
    connected,
    distinct,
    distinct_groups,
    expand_ranges,
    find,
    sort_order,
    unique,
)
from nerdiag.corpus.span import Span
from nerdiag.corpus.span_columns import SpanColumns, SpanRows
from nerdiag.corpus.span_table import SpanTable

SMALL = st.integers(-2, 2)
ANY = SMALL | st.integers(-(2**63), 2**63 - 1)


@given(st.lists(st.tuples(SMALL, SMALL, SMALL)) | st.lists(st.tuples(SMALL, ANY, ANY)))
def test_rows_sort_stably_whether_or_not_they_fit_one_number(rows):
    columns = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    assert sort_order(*columns).tolist() == sorted(range(len(rows)), key=rows.__getitem__)


@given(st.lists(ANY), st.lists(ANY))
def test_among_is_membership(keys, wanted):
    found = among(np.array(keys, dtype=np.int64), np.array(wanted, dtype=np.int64))
    assert found.tolist() == [key in wanted for key in keys]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(4, 6), st.integers(0, 2))), st.data())
def test_rows_of_columns_make_the_same_table_as_their_spans(rows, data):
    labels, cut = ["PER", "LOC", "ORG"], data.draw(st.integers(0, len(rows)))
    columns = SpanColumns(*np.array(rows, dtype=np.int64).reshape(-1, 3).T, labels)
    spans = [Span.at(start, end, labels[label]) for start, end, label in rows]
    head, tail, other = SpanRows(columns, 0, cut), SpanRows(columns, cut, len(rows)), [Span.at(0, 4, "X")]
    assert [tail[at] for at in range(-len(tail), 0)] == tail[:] == tail == spans[cut:]
    lazy = SpanTable.of([(1, 0, head), (0, 1, other), (0, 0, tail)])
    eager = SpanTable.of([(1, 0, spans[:cut]), (0, 1, other), (0, 0, spans[cut:])])
    assert lazy.spans(slice(None)) == eager.spans(slice(None))
    assert (lazy.labels, *map(list, (lazy.doc, lazy.layer))) == (
        eager.labels,
        list(eager.doc),
        list(eager.layer),
    )


@given(st.lists(st.integers(0, 9)), st.lists(st.integers(0, 10)), st.sampled_from([1, 2**59]))
def test_keys_are_numbered_and_found_whether_close_or_far_apart(keys, wanted, spacing):
    keys, wanted = (np.array(column, dtype=np.int64) * spacing for column in (keys, wanted))
    expected = sorted(set(keys.tolist()))
    values, position = distinct(keys, 10 * spacing)
    assert values.tolist() == unique(keys).tolist() == expected
    assert values[position].tolist() == keys.tolist()
    assert find(values, wanted).tolist() == [expected.index(k) if k in expected else -1 for k in wanted]


@given(st.lists(st.lists(st.integers(0, 1), max_size=6)), st.sampled_from([1, 2**40]))
def test_equal_groups_get_one_number_in_order_of_appearance(groups, spacing):
    groups += groups[::2]
    sizes = np.array([len(group) for group in groups], dtype=np.int64)
    values = np.array([value * spacing for group in groups for value in group], dtype=np.int64)
    example, number = distinct_groups(sizes, values)
    assert example.tolist() == sorted({groups.index(group) for group in groups})
    assert example[number].tolist() == [groups.index(group) for group in groups]


@given(st.lists(st.tuples(SMALL, SMALL)))
def test_ranges_expand_to_their_members(ranges):
    owner, member = expand_ranges(*np.array(ranges, dtype=np.int64).reshape(-1, 2).T)
    expected = [(index, value) for index, edges in enumerate(ranges) for value in range(*edges)]
    assert list(zip(owner.tolist(), member.tolist(), strict=True)) == expected


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11))))
def test_connected_nodes_get_the_first_of_their_component(edges):
    graph = nx.empty_graph(12)
    graph.add_edges_from(edges)
    found = connected(*np.array(edges, dtype=np.int64).reshape(-1, 2).T, 12)
    assert found.tolist() == [min(nx.node_connected_component(graph, node)) for node in range(12)]
