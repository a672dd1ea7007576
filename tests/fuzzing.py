"""Strategies that damage a good file, for the readers that Hinter wrote."""

import copy
import os

from hypothesis import settings
from hypothesis import strategies as st

LONGER = int(os.environ.get("HINTER_FUZZ", "1"))


def fuzzed(examples):
    """With HINTER_FUZZ=N, it takes N times as many, and new ones at each run."""
    return settings(max_examples=examples * LONGER, derandomize=LONGER == 1)


ODD = st.sampled_from(
    [
        0,
        -1,
        1,
        2,
        7,
        10**12,
        2**63 - 1,
        1e308,
        -1e308,
        1e-320,
        0.5,
        "",
        "x",
        "\0",
        "//host/a",
        True,
        [],
        [[]],
        [1],
        {},
        {"a": 1},
    ]
)


def _places(value, path=()):
    members = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, member in members:
        yield (*path, key)
        yield from _places(member, (*path, key))


@st.composite
def mutated(draw, tree):
    """A tree of dicts and lists with a few values replaced or taken out."""
    tree = copy.deepcopy(tree)
    for _ in range(draw(st.integers(1, 3))):
        if places := list(_places(tree)):
            *path, key = draw(st.sampled_from(places))
            owner = tree
            for step in path:
                owner = owner[step]
            if draw(st.integers(0, 4)):
                owner[key] = copy.deepcopy(draw(ODD))
            else:
                del owner[key]
    return tree


@st.composite
def damaged(draw, data):
    """Bytes with a few stretches overwritten, and perhaps cut short."""
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data) - 1))
        new = draw(
            st.binary(min_size=1, max_size=4)
            | st.sampled_from([b'"', b",", b"\n", b"e999", b"-", b"<"])
        )
        data[at : at + len(new)] = new
    return bytes(data[: draw(st.just(len(data)) | st.integers(0, len(data)))])
