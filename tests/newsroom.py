"""A made-up news corpus whose true spans are known, and annotators who err on it in known ways."""

import random

from nerdiag.corpus.span import Span

NAMES = {
    "PER": ["Ada Berg", "Ivo Lund", "Mira Holt", "Zoë Park", "Tam Reyes", "Noor"],
    "LOC": ["Oslo", "Ulm", "Port Elna", "Lima", "Kiel"],
    "ORG": ["Nordbank", "Vela Group", "Arcon", "Halden Steel"],
}
FRAMES = [
    ["Yesterday", "PER", "flew to", "LOC", "."],
    ["Shares of", "ORG", "fell , said", "PER", "."],
    ["It rained in", "LOC", "all week ."],
    ["The board of", "ORG", "met in", "LOC", "."],
]


def articles(number, sentences=3, seed=0):
    """The texts, and the true spans of each."""
    chance, texts, truth = random.Random(seed), [], []
    for _ in range(number):
        text, spans = "", []
        for frame in chance.choices(FRAMES, k=sentences):
            for part in frame:
                words = chance.choice(NAMES[part]) if part in NAMES else part
                if part in NAMES:
                    spans.append(Span.at(len(text), len(text) + len(words), part))
                text += words + ("\n" if words.endswith(".") else " ")
        texts.append(text)
        truth.append(spans)
    return texts, truth


def sloppy(truth, miss, confuse, seed):
    """A copy in which each span is left out, or else given a random label, at these rates."""
    chance = random.Random(seed)
    return [
        [
            Span(span.fragments, chance.choice(sorted(NAMES))) if chance.random() < confuse else span
            for span in spans
            if chance.random() >= miss
        ]
        for spans in truth
    ]
