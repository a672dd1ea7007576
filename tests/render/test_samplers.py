"""macOS links no shader with over 16 samplers, and draws nothing if two types share a unit.

Its linker may count every sampler that the code names. So does glslang's, which does not inline.
"""

import re
import shutil
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from hinter.analysis.layers.mask import Mask
from hinter.compose.compose import compose
from hinter.compose.packet import Background, OccludingLayer, Occlusion
from hinter.core import resources
from hinter.render.program import Program
from hinter.scene.scene import Scene
from tests.render.painters.test_turbine import AIMED, farm
from tests.render.test_standing import on_the_ground
from tests.staging import staged, with_scene

ONES = np.ones((2, 2), np.float32)
FORMS = {
    "plain": Mask(ONES),
    "refined": Mask(ONES, np.ones((2, 2, 4), np.float32)),
    "labelled": Mask(ONES, labels=np.ones((2, 2), np.uint16), classes=(1,)),
    "matte": Mask(ONES, alpha=ONES),
}
HIDDEN_BY = ("sky", "person", "depth", *FORMS)
HORIZON = SimpleNamespace(texture=ONES, nearest_m=1.0, steps_per_log=1.0)
SAMPLER_TYPES = {0x8B5E: "2D", 0x8B60: "cube", 0x8DC1: "array", 0x8DD2: "unsigned", 0x9108: "MS"}


def occlusions():
    """No layer, and then each form of backdrop with all else. A constant only adds samplers."""
    yield Occlusion()
    bodies = {name: OccludingLayer(mask, 1.0, ONES) for name, mask in FORMS.items()}
    for mask in FORMS.values():
        yield Occlusion(
            {"sky": OccludingLayer(mask, 1.0, ONES), "depth": bodies["plain"], **bodies}
            | {"person": bodies["refined"]},
            guide=np.zeros((360, 640, 3), np.uint8),
            paint=np.ones((2, 2), np.uint8),
            horizon=HORIZON,
        )
    yield Occlusion(
        {"sky": bodies["matte"], "depth": bodies["matte"], "person": bodies["matte"], **bodies},
        paint=np.ones((2, 2), np.uint8),
        horizon=HORIZON,
        foreground=np.zeros((360, 640, 3), np.uint8),
    )


def packets(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "card.png")
    kinds = [{"kind": kind} for kind in ("planet", "ring", "turbine", "balloon")]
    kinds.append({"kind": "picture", "file": tmp_path / "card.png"})
    objects = [
        kind | {"id": f"{index} {anchor}", "anchor": anchor, "hidden_by": HIDDEN_BY}
        for index, kind in enumerate(kinds)
        for anchor in ("ground", "marker")
    ]
    whole = compose(with_scene(on_the_ground(kinds[0]), Scene(objects=objects)))
    lighting = replace(whole.lighting, sky_colour=np.ones((2, 2, 4), np.uint8))
    whole = replace(whole, lighting=lighting).styled(shown_layers=frozenset(HIDDEN_BY))
    at_night = compose(staged(farm((0, 3000)), light_time="2026-12-21 16:00Z", **AIMED))
    for occlusion in occlusions():
        yield replace(at_night, occlusion=occlusion)
        packet = replace(whole, occlusion=occlusion)
        yield packet
        bare = replace(packet, items=())
        yield replace(bare, background=Background(np.ones((1, 1, 4), np.uint8), 0.01))
        yield replace(bare, background=Background(None, 0.01))
        yield bare.styled(mode="mask")
        yield bare.styled(mode="depth")
        yield bare.styled(mode="classes", labels=FORMS["labelled"].labels, tinted=True)


def active_samplers(sources, folder):
    """Their types, by name."""
    paths = [folder / "shader.vert", folder / "shader.frag"]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(source, "ascii")
    run = subprocess.run(["glslangValidator", "-l", "-q", *paths], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    rows = re.findall(r"^(\w+): offset -1, type (\w+),", run.stdout, re.MULTILINE)
    return {
        name: SAMPLER_TYPES[int(kind, 16)] for name, kind in rows if int(kind, 16) in SAMPLER_TYPES
    }


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang-tools")
def test_no_variant_has_over_16_samplers_or_two_types_on_a_unit(renderer, tmp_path, monkeypatch):
    drawn = {}

    def note(program, *_):
        drawn[program.sources()] = dict(program._current().values)

    monkeypatch.setattr(Program, "render", note)
    monkeypatch.setattr("hinter.render.background.MAX_BOXES", -1)
    for packet in packets(tmp_path):
        renderer.draw(packet)
    counts = []
    for sources, uniforms in drawn.items():
        samplers = active_samplers(sources, tmp_path)
        counts.append(len(samplers))
        assert not samplers.keys() - uniforms.keys(), "these were left on unit 0"
        types_on_units = {(uniforms[name], kind) for name, kind in samplers.items()}
        assert len(types_on_units) == len({unit for unit, _ in types_on_units}), samplers
    assert 12 < max(counts) <= 16
    with_layers = {
        path.read_text("ascii").splitlines()[0]
        for path in resources.SHADERS.glob("*.frag")
        if re.search("(layers|occlusion).glsl", path.read_text("ascii"))
    }
    assert not {line for line in with_layers if not any(line in pair[1] for pair in drawn)}
