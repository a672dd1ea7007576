import numpy as np
import pytest

from hinter.clip.clip_analysis import ClipAnalysis
from hinter.clip.light import LightPass, light_pass
from hinter.core import space
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.objects.model import Balloon
from hinter.scene.scene import Scene
from hinter.sources.opening import open_source
from tests import walks
from tests.footage import town, view, write_video

SOUGHT = 20


def test_after_a_seek_a_frame_has_the_light_of_an_export(keyed, tmp_path, monkeypatch):
    monkeypatch.setattr(LightPass, "stretch_s", 0.3)
    wide = town((800, 450))[0]
    dimming = [
        np.uint8(view(wide, space.rotation(n / 2), (320, 180)) * (1 - n / 60)) for n in range(24)
    ]
    settings = keyed.changed({"source.name": str(write_video(tmp_path / "a.mp4", dimming))})

    def played(start_s, with_pass):
        with open_source(settings.source) as video, offline_pipeline(settings) as pipeline:
            pipeline.new_source(video)
            pipeline.stage("", Scene(objects=[Balloon(id="balloon", kind="balloon")]))
            if with_pass:
                clip = ClipAnalysis(video, [light_pass(settings, pipeline.model_layers, [])])
                clip.complete(walks.no_progress, from_s=start_s, to_s=start_s)
                pipeline.use_clip(clip)
            every = states(pipeline, video.frames(start_s))
            return next(state.analysis for state in every if state.frame.index == SOUGHT)

    exported = played(0, with_pass=False)
    sought = played(SOUGHT / 30, with_pass=True)
    assert not played(SOUGHT / 30, with_pass=False).light.step
    assert sought.level_from_camera == pytest.approx(exported.level_from_camera, abs=1e-6)
    assert sought.light.level == pytest.approx(exported.light.level)
    assert vars(sought.light.optics) == pytest.approx(vars(exported.light.optics))
    for part in (
        lambda light: light.environment.radiance,
        lambda light: light.step.now_from_before,
        lambda light: light.radiance,
    ):
        assert part(sought.light) == pytest.approx(part(exported.light), abs=1e-5)
