import numpy as np
import pytest
from PIL import Image

from hinter.clip.clip_analysis import ClipAnalysis
from hinter.clip.rotation import RotationPass
from hinter.core import space
from hinter.runtime.offline.export import Job, run
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.scene_file import load_scene
from hinter.sources.opening import open_source
from hinter.sources.video import VideoFile
from tests.clip.test_clip_analysis import Steps
from tests.footage import town, view, write_video

SIZE = (320, 180)
CUT = 30
DEG_PER_FRAME = 0.5


@pytest.fixture(scope="module")
def pan(tmp_path_factory):
    """A pan that tilts too, and then a cut to a pan over another town."""
    first, second = town((800, 450))[0], town((800, 450), seed=3)[0][::-1, ::-1].copy()
    images = [
        view(first, space.rotation(DEG_PER_FRAME * n - 8, 0.1 * n), SIZE) for n in range(CUT)
    ] + [view(second, space.rotation(DEG_PER_FRAME * n), SIZE) for n in range(15)]
    return write_video(tmp_path_factory.mktemp("pan") / "pan.mp4", images)


@pytest.fixture
def settings(keyed, pan, monkeypatch):
    monkeypatch.setattr(RotationPass, "stretch_s", 0.3)
    changes = {"source.name": str(pan), "scene.name": "wind-farm", "camera.fov_deg": 45}
    return keyed.changed(changes)


def cameras(settings, clip=None, start_s=0.0):
    """Returns the camera in the world, by frame."""
    with open_source(settings.source) as video, offline_pipeline(settings) as pipeline:
        pipeline.new_source(video)
        pipeline.use_clip(clip)
        played = states(pipeline, video.frames(start_s))
        return {state.frame.index: state.camera.rotation for state in played}


def clip_for(settings):
    with open_source(settings.source) as video:
        return ClipAnalysis(video, [RotationPass.of(settings)])


def test_after_any_seek_the_world_is_where_it_is_when_played_from_the_start(settings):
    played = cameras(settings)
    assert space.angles_deg(played[20])[0] == pytest.approx(20 * DEG_PER_FRAME, abs=0.3)
    assert space.angles_deg(played[CUT + 10])[0] == pytest.approx(10 * DEG_PER_FRAME, abs=0.6)
    (clip := clip_for(settings)).complete(Steps())
    for start in (20, CUT + 5):
        for index, rotation in cameras(settings, clip, start / 30).items():
            assert space.angle_between_deg(rotation, played[index]) < 0.001, index


def test_live_tracking_goes_on_from_the_last_stretch_that_is_there(settings):
    (clip := clip_for(settings)).complete(Steps(), to_s=0.6)
    assert clip.at(0.7).pending
    sought = cameras(settings, clip, start_s=0.5)
    assert space.angle_between_deg(sought[27], cameras(settings)[27]) < 0.3


def test_a_stopped_pass_goes_on_where_it_was(settings, monkeypatch):
    monkeypatch.setattr("hinter.clip.rotation.RUN_UP_S", 0.1)
    clip = clip_for(settings)
    with pytest.raises(KeyboardInterrupt):
        clip.complete(Steps(limit=22))
    clip.complete(steps := Steps())
    assert steps.count == 45 - 18
    played = cameras(settings)
    for index, rotation in cameras(settings, clip, start_s=0.6).items():
        assert space.angle_between_deg(rotation, played[index]) < 0.1, index


def test_a_late_range_is_tracked_once_and_a_whole_export_not_at_all(
    settings, tmp_path, monkeypatch
):
    monkeypatch.setattr("hinter.clip.run_up.RUN_UP_S", 0.2)
    decoded = []
    picture = VideoFile._picture
    monkeypatch.setattr(VideoFile, "_picture", lambda *both: decoded.append(1) or picture(*both))

    def export(name, **limits):
        decoded.clear()
        run(Job(settings, tmp_path / name, load_scene("wind-farm"), **limits), Steps())
        return len(decoded)

    assert export("whole", to_s=0.9) <= 28
    assert export("late", from_s=0.8, to_s=0.9) > 27
    assert export("again", from_s=0.8, to_s=0.9) <= 12
    whole, again = (sorted((tmp_path / name).iterdir())[-1] for name in ("whole", "again"))
    with Image.open(whole) as one, Image.open(again) as other:
        assert np.mean(np.abs(np.int16(one) - np.int16(other)) > 24) < 0.0005
