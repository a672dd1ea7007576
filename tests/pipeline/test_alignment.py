from dataclasses import replace

import pytest

from hinter.compose.anchors import anchors_of
from hinter.core import space
from hinter.pipeline.corrections import Corrections
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.scene import Scene
from hinter.scene.shot import Correction
from tests.footage import as_frames, town, view
from tests.render.painters.test_turbine import AIMED, farm


def test_a_seek_keeps_the_alignment_where_the_video_was_tracked(keyed):
    wide = town()[0]
    images = [view(wide, space.rotation(0.5 * i)) for i in range(12)]
    changes = {key.replace("_", ".", 1): value for key, value in AIMED.items()}
    with offline_pipeline(keyed.changed(changes)) as pipeline:
        pipeline.stage("", Scene(objects=[{"id": "f", **farm((0, 900))}]))
        list(states(pipeline, list(as_frames(images))[:9]))
        again = list(as_frames(images, epoch=2))
        *_, state = states(pipeline, again[6:])
        assert space.angles_deg(anchors_of(state)["world"].camera_from_anchor[:3, :3].T)[
            0
        ] == pytest.approx(5.5, abs=0.05)
        assert state.analysis.track.known
        (state,) = states(pipeline, [replace(again[0], time_s=60.0, epoch=3)])
        assert not state.analysis.track.known


def test_a_click_fills_what_is_alike_and_a_later_stroke_wins():
    image, is_sky = town((640, 360))
    click = Correction(sky=False, points=[(0.5, 0.1)])
    stroke = Correction(sky=True, points=[(0.2, 0.1), (0.8, 0.1)], radius=0.01)
    filled = Corrections().over(image, (click,)).said
    assert ((filled == 0) == is_sky).mean() > 0.99
    assert Corrections().over(image, (click, stroke)).said[[36, 50, 350], 320].tolist() == [
        255,
        0,
        128,
    ]
