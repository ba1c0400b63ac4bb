"""UIMA files whose only spans are on layers that are read on request, such as parts of speech."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from nerdiag.core.questions import Choice, Question, accepting
from nerdiag.core.wording import count, listing
from nerdiag.loading.survey.proposal import Proposal

_CODE = "linguistic-layer"


def only_linguistic_layers(proposal: Proposal) -> Iterator[Question]:
    """Beside entities such a layer is a tagger's. Where nobody has anything else, it may be the work."""
    if len(proposal.corpus.spans) or proposal.options.label_field or not proposal.files:
        return
    from nerdiag.formats.common.uima.cas import short_name
    from nerdiag.formats.common.uima.census import unread_features

    layers: dict[str, list[str]] = defaultdict(list)
    sizes: Counter[str] = Counter()
    for (layer, feature), size in sorted(unread_features(proposal.files[0].reading).items()):
        layers[feature].append(short_name(layer))
        sizes[feature] += size
    if sizes:
        choices = [
            Choice(
                f"{listing(layers[feature])}, labelled by {feature} ({count(size, 'span')})",
                {"label_field": ",".join(f"{layer}.{feature}" for layer in layers[feature])},
            )
            for feature, size in sizes.most_common()
        ]
        names = listing(sorted({layer for own in layers.values() for layer in own}))
        message = f"The files have no entities, but they have spans on {names}. Should those be read?"
        yield Question(_CODE, message, (*choices, accepting(_CODE, "No, nobody marked anything")))
