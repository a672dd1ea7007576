"""Which of a file's layers holds the turbines: of a GeoPackage, or of zipped shapefiles."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from hinter.windfarm.columns import candidates, words_of
from hinter.windfarm.table import Table

OF_TURBINES = re.compile(
    r"(wind)?(turbin|eolien|aerogen)\w*|wind(rad|raeder|kraft|energie|molen|moll)\w*"
    r"|wtgs?|wea|wka|layout"
)


def chosen_layer(headings: Mapping[str, Sequence[str]], wanted: str) -> str:
    """Takes the layer that the user named, or else the first that looks most like turbines."""
    if not wanted:
        return max(headings, key=lambda name: _evidence(name, headings[name]))
    for name in headings:
        if name.casefold() == wanted.strip().casefold():
            return name
    raise ValueError(f"it has no layer {wanted[:80]}, only {_listed(list(headings))}")


def as_one_of(table: Table, layer: str, layers: Sequence[str], wanted: str) -> Table:
    """Notes the file's other layers. If nothing spoke for this one, the user has to choose."""
    table = replace(table, layer=layer, layers=layers)
    others = [name for name in layers if name != layer]
    if wanted or not others:
        return table
    if not any(_evidence(layer, table.headings)):
        doubt = f"{_listed(layers)} could each hold the turbines: choose with --layout-layer NAME"
        return replace(table, doubt=doubt)
    table.problems.extend(f"the layer {name} is not read, only {layer}" for name in others)
    return table


def _evidence(name: str, headings: Sequence[str]) -> tuple[bool, bool]:
    """Whether it has a turbine's sizes, and whether its name speaks of turbines."""
    has_sizes = bool({"hub_height", "rotor_diameter"} & candidates(headings).keys())
    return has_sizes, any(map(OF_TURBINES.fullmatch, words_of(name)))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:40])
