"""A copy of Hinter gains a layer and an object kind, through the files that the manual names."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.networks import LAND, PERSON, write_model

ROOT = Path(__file__).parents[1]
SPEC = 'moves = false\ndistance = "given"\ndistance_m = 2.0\n'  # the end of the layer's table
NEW_FILES = {
    "app/hinter/scene/objects/tile.py": """
from typing import Any, ClassVar, Literal

import numpy as np

from hinter.scene.fields import editable
from hinter.scene.scene_object import Placed


class Tile(Placed):
    kind: Literal["tile"]
    side_m: float = editable(1.0, "Side", "Of the square.", (0.1, 10), "m")

    ready_made: ClassVar[dict[str, Any]] = {}

    def box_m(self, asset: Any) -> np.ndarray:
        return np.outer((-0.5, 0.5), (self.side_m, 0, self.side_m))
""",
    "app/hinter/render/painters/tile.py": """
from hinter.render.painter import Painter, paints
from hinter.scene.objects.tile import Tile


@paints(Tile)
class Tiles(Painter):
    shaders = "card.vert", "tile.frag"

    def paint(self, items, packet, uniforms):
        self.program.set(**uniforms)
        for item in items:
            self.program.draw_quad(
                camera_from_object=item.camera_from_object, reach_m=item.box_m[1, ::2]
            )
""",
    "shaders/tile.frag": """
#include "occlusion.glsl"
in vec2 in_card;
in vec3 position_m;
out vec4 result;

void main() {
    float inside = step(max(abs(in_card.x), abs(in_card.y)), 1.0);
    result = occluded(vec3(0.0, 0.0, 1.0), inside, length(position_m), sky_behind());
}
""",
}
# With a focal length of 160 pixels, each tile is 40 pixels across, over the curtain's edge.
TILES = {"behind": (4, 1), "before": (1, 0)}  # distance in metres, and quarters of that upward
TILE = """
[[objects]]
id = "{name}"
kind = "tile"
anchor = "screen"
hidden_by = ["curtain"]
position_m = [0, {distance_m}, {up_m}]
side_m = {side_m}
"""
IN_THE_WINDOW = """
from hinter.ui.application import Launch
from hinter.ui.start import start_qt

application = start_qt()
window = Launch({"source.name": "in.png", "scene.name": "empty", "model.names": []}).window
window.show()
next(one for one in window.adding.menu.actions() if one.text() == "&Tile").trigger()
while not window.bridge.editor.scene.objects:
    application.processEvents()
window.objects.inspector.editors["side_m"].spin.setValue(3)
print(window.bridge.editor.scene.find("tile").side_m)
window.close()
"""
IS_CURTAIN = np.indices((180, 320))[1] < 160


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    for name in ("app", "shaders", "models", "assets"):
        shutil.copytree(ROOT / name, folder / name)
    for name, text in NEW_FILES.items():
        (folder / name).write_text(text, "utf-8")
    write_model(folder / "curtain.onnx", layers={"curtain": ("sigmoid", 1)})
    manifest = (folder / "curtain.toml").read_text("utf-8").replace("format = 1", "format = 2")
    (folder / "curtain.toml").write_text(manifest + SPEC, "utf-8")
    Image.fromarray(np.where(IS_CURTAIN[..., None], *np.uint8([PERSON, LAND]))).save(
        folder / "in.png"
    )
    return folder


def written(copy, arguments, name):
    command = [sys.executable, "-m", "hinter", *arguments.split(), "--model", "curtain.toml"]
    environment = os.environ | {"PYTHONPATH": str(copy / "app")}
    run = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    with Image.open(copy / name) as image:
        return np.asarray(image)


def test_a_new_layer_is_written_by_mask(copy):
    mask = written(copy, "mask in.png --layer curtain -o masks", "masks/in.png")
    assert np.array_equal(mask > 127, IS_CURTAIN)


def test_a_new_kind_is_drawn_and_the_new_layer_hides_it_where_it_is_farther(copy):
    tiles = (
        TILE.format(name=name, distance_m=far_m, up_m=up * far_m / 4, side_m=far_m / 4)
        for name, (far_m, up) in TILES.items()
    )
    (copy / "tiles.toml").write_text("format = 2\n" + "".join(tiles), "utf-8")
    pixels = written(copy, "render in.png --scene tiles.toml --fov 90 -o out.png", "out.png")
    wanted = np.zeros_like(IS_CURTAIN)
    wanted[30:70, 160:180] = wanted[70:110, 140:180] = True
    assert np.array_equal(pixels[..., 2] > 190, wanted)
    assert (pixels[30:70, 140:158] == PERSON).all()


def test_a_new_kind_is_added_from_the_menu_and_edited_in_the_inspector(copy):
    environment = os.environ | {"PYTHONPATH": str(copy / "app")}
    command = [sys.executable, "-c", IN_THE_WINDOW]
    run = subprocess.run(
        command, cwd=copy, env=environment, capture_output=True, text=True, timeout=120
    )
    assert run.stdout == "3.0\n", run.stderr
