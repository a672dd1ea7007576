"""What Hinter's own two networks must do, with no labelled data at hand."""

import numpy as np
import onnx
import pytest

from hinter import Engine, Frame
from hinter.core import resources
from hinter.core.errors import HinterError
from hinter.inference import catalogue
from hinter.inference.loading import load_model
from hinter.measure.ddrnet import write_ddrnet
from hinter.sources.demo import Demo
from tests.footage import noisy

WALLS = [(0, 0, 0), (128, 128, 128), (235, 235, 235), (226, 214, 190)]


@pytest.fixture(params=["fast", "precise"])
def name(request, hinter):
    if request.param == "precise" and (run := hinter("models", "get", "precise")).status:
        pytest.skip(run.err)
    return request.param


def test_it_finds_the_demos_sky_and_nothing_on_a_bare_wall(name):
    demo, own = Demo(), load_model(name)
    layers = own(Frame(demo.image(0))).layers
    assert set(layers) == {"sky", "person", "water"}
    assert (layers["sky"].confidence > 0.5).mean() == pytest.approx(
        demo.true_sky(0).mean() / 255, abs=0.03
    )
    for colour in WALLS:
        wall = noisy(np.full((360, 640, 3), colour, np.uint8), np.random.default_rng(0), 2.0)
        assert max(layer.confidence.max() for layer in own(Frame(wall)).layers.values()) < 0.5, (
            colour
        )


def test_its_depth_recedes_from_the_ground_to_the_sky(name):
    with Engine(name, depth=True) as engine:
        engine.submit(Frame(Demo().image(0)))
        layers = engine.get_result(timeout_s=None).layers
    assert layers.keys() == {"sky", "person", "water", "depth"}
    by_row = np.median(layers["depth"].over_frame(layers["depth"].distance_m), axis=1)
    sky, far_land, near_land = (by_row[int(share * len(by_row))] for share in (0.1, 0.7, 0.97))
    assert sky > 2 * far_land
    assert far_land > 1.2 * near_land


def test_precise_ships_without_its_backbone_and_says_how_to_get_it():
    graph = onnx.load(resources.MODELS / "precise.onnx", load_external_data=False).graph
    assert sum(np.prod(t.dims) for t in graph.initializer if t.external_data) > 21e6
    assert all(path.stat().st_size < 6e6 for path in resources.MODELS.rglob("*.onnx"))
    with pytest.raises(HinterError, match="hinter models get precise"):
        catalogue.locate("precise")


def test_the_baseline_has_the_papers_size(tmp_path):
    assert write_ddrnet(tmp_path / "a.onnx")[1] == pytest.approx(5.7e6, rel=0.01)
