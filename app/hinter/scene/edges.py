"""The setting that shrinks, grows and feathers the layers' outlines, as it is typed."""

import re
from collections.abc import Mapping
from typing import NamedTuple

MOST_PX = 30
MOST_CHARACTERS = 2000
_NUMBER = r"[-+−]?\d+(?:\.\d+)?"
_ENTRY = re.compile(rf"(.+?)\s*[:=]\s*({_NUMBER})\s*(?:px)?(?:\s*[,\s]\s*({_NUMBER})\s*(?:px)?)?")


class Edge(NamedTuple):
    """Both are in the source's pixels."""

    grow_px: float = 0.0  # Below 0, it shrinks.
    feather_px: float = 0.0


def edges_of(text: str) -> dict[str, Edge]:
    """Reads entries such as `person: -1.5, 2; sky: 1`. Those that change nothing are left out."""
    edges = {}
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"it has over {MOST_CHARACTERS} characters")
    for entry in filter(None, map(str.strip, text.lower().split(";"))):
        if not (found := _ENTRY.fullmatch(entry)):
            raise ValueError(f"{entry!r} must be LAYER: GROW, FEATHER, as in person: -1.5, 2")
        edge = Edge(*(float(number.replace("−", "-")) for number in found.groups("0")[1:]))
        if abs(edge.grow_px) > MOST_PX or not 0 <= edge.feather_px <= MOST_PX:
            raise ValueError(
                f"an edge moves by up to {MOST_PX} px, and its feather is 0 to {MOST_PX}"
            )
        edges[found[1]] = edge
    return {name: edge for name, edge in edges.items() if any(edge)}


def text_of(edges: Mapping[str, Edge]) -> str:
    return "; ".join(
        f"{name}: {edge.grow_px:g}, {edge.feather_px:g}"
        for name, edge in edges.items()
        if any(edge)
    )
