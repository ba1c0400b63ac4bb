"""Links and regions in words."""

from nerdiag.base.wording import quote
from nerdiag.corpus.span import Link, Region


def describe_link(link: Link, text: str) -> str:
    words = {argument: quote(argument.span.text_in(text)) for argument in link.arguments}
    if link.kind == "relation" and [argument.role for argument in link.arguments] == ["head", "tail"]:
        return f" –{link.label}→ ".join(words.values())
    return f"{link.label} ({', '.join(f'{argument.role} {said}' for argument, said in words.items())})"


def describe_regions(regions: tuple[Region, ...]) -> str:
    boxes = (
        f"box {', '.join(f'{edge:g}' for edge in r.box)}" if r.box else f"region {r.id}" for r in regions
    )
    return "; ".join(boxes) or "no region"
