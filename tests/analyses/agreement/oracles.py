"""The measures as their definitions read, one item at a time. Slow, and sharing no code with nerdiag's."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

import networkx as nx
from hypothesis import settings

from nerdiag.corpus.span import Annotation, Span
from tests.support import corpus_of

HALF = settings(max_examples=settings().max_examples // 2)


def rated(*rows):
    """One word for each item. A row is an annotator's values, with `O` for none and `.` for not read."""
    layers = {
        f"r{number}": Annotation(
            [Span.at(2 * i, 2 * i + 1, value) for i, value in enumerate(row) if value not in ".O"],
            covered=[(2 * i, 2 * i + 1) for i, value in enumerate(row) if value != "."],
        )
        for number, row in enumerate(rows)
    }
    return corpus_of(" ".join("w" * len(rows[0])), **layers)


def reads(corpus, doc, layer, start, end):
    return any(a <= start and end <= b for a, b in corpus.coverage.ranges(doc, layer))


def spans_in(corpus, doc, layer):
    annotation = corpus.annotation(doc, layer)
    return list(annotation.spans) if annotation else []


MATCHES = {
    "f1_exact": lambda x, y: x == y,
    "f1_overlap": lambda x, y: x.label == y.label and x.shared_length(y) > 0,
    "f1_untyped": lambda x, y: x.fragments == y.fragments,
    "f1_overlap_untyped": lambda x, y: x.shared_length(y) > 0,
}


def pair_counts(corpus, measure):
    """For each pair, twice the matches and the spans of both."""
    counts = {}
    for a, b in combinations(range(len(corpus.layers)), 2):
        matches = spans = 0
        for doc in range(len(corpus.documents)):
            left, right = (
                [
                    s
                    for s in spans_in(corpus, doc, own)
                    if all(reads(corpus, doc, r, s.start, s.end) for r in (a, b))
                ]
                for own in (a, b)
            )
            graph = nx.Graph([((0, x), (1, y)) for x in left for y in right if MATCHES[measure](x, y)])
            matches += len(nx.max_weight_matching(graph, maxcardinality=True))
            spans += len(left) + len(right)
        counts[a, b] = 2 * matches, spans
    return counts


def token_items(corpus):
    """For each token with two or more readers, each reader's value."""
    items = []
    for doc in range(len(corpus.documents)):
        spans = [spans_in(corpus, doc, layer) for layer in range(len(corpus.layers))]
        for start, end in corpus.tokens.in_document(doc).tolist():
            item = {
                layer: "+".join(
                    sorted({s.label for s in own if any(a < end and start < b for a, b in s.fragments)})
                )
                for layer, own in enumerate(spans)
                if reads(corpus, doc, layer, start, end)
            }
            items += [item] * (len(item) > 1)
    return items


def unitizing_disagreements(units, length):
    """D_o and D_e of one label. `units` has each annotator's sorted, disjoint (start, end)."""
    m, observed = len(units), 0
    for one, other in combinations(units, 2):
        meeting = [(u, v) for u in one for v in other if u[0] < v[1] and v[0] < u[1]]
        observed += sum((u[0] - v[0]) ** 2 + (u[1] - v[1]) ** 2 for u, v in meeting)
        for side, own in enumerate((one, other)):
            observed += sum((u[1] - u[0]) ** 2 for u in own if all(pair[side] != u for pair in meeting))
    sizes = [end - start for own in units for start, end in own]
    gaps = [v[0] - u[1] for own in units for u, v in pairwise([(0, 0), *own, (length, length)])]
    total = sum(
        (len(sizes) - 1) * (2 * n**3 - 3 * n**2 + n) // 3 + n**2 * sum(g - n + 1 for g in gaps if g >= n)
        for n in sizes
    )
    places = m * length * (m * length - 1) - sum(n * (n - 1) for n in sizes)
    return Fraction(2 * observed, m * (m - 1) * length**2), Fraction(2 * total, length * places)


def unitizing_alpha(corpus):
    """Character by character, each team's text joined end to end, pooled by squared length."""
    length, marks = defaultdict(int), defaultdict(list)
    for doc, document in enumerate(corpus.documents):
        layers = range(len(corpus.layers))
        teams = [
            tuple(r for r in layers if reads(corpus, doc, r, i, i + 1)) for i in range(len(document.text))
        ]
        group = frozenset(r for team in teams if len(team) > 1 for r in team)
        teams = [(group, team) for team in teams]
        place = []
        for team in teams:
            place.append(length[team])
            length[team] += 1
        for layer in layers:
            for span in spans_in(corpus, doc, layer):
                for start, end in span.fragments:
                    cuts = [start, *(i for i in range(start + 1, end) if teams[i] != teams[i - 1]), end]
                    for a, b in pairwise(cuts):
                        marks[teams[a], span.label, layer].append((place[a], place[a] + b - a))
    observed = expected = 0
    for team, label in {key[:2] for key in marks if len(key[0][1]) > 1}:
        units = [[] for _ in team[1]]
        for own, layer in zip(units, team[1], strict=True):
            for start, end in sorted(marks[team, label, layer], key=lambda u: (u[0], -u[1])):
                own += [(start, end)] * (not own or own[-1][1] <= start)
        d_o, d_e = unitizing_disagreements(units, length[team])
        weight = length[team] ** 2
        observed, expected = observed + weight * d_o, expected + weight * d_e
    return float(1 - observed / expected) if expected else None


def least_disorder(annotators):
    """The summed disorder of the best alignment, by trying every one. A span is (start, end, label)."""
    slots = len(annotators) * (len(annotators) - 1) / 2

    def distance(u, v):
        if u is None or v is None:
            return 1
        return ((abs(u[0] - v[0]) + abs(u[1] - v[1])) / (u[1] - u[0] + v[1] - v[0])) ** 2 + (u[2] != v[2])

    @cache
    def best(left):
        first = next((i for i, own in enumerate(left) if own), None)
        if first is None:
            return 0
        choices = [own[:1] if i == first else (None, *own) for i, own in enumerate(left)]
        return min(
            sum(distance(u, v) for u, v in combinations(group, 2)) / slots
            + best(tuple(tuple(s for s in own if s != taken) for own, taken in zip(left, group, strict=True)))
            for group in product(*choices)
        )

    return best(tuple(map(tuple, annotators)))
