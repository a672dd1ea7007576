import numpy as np
import pytest

from hinter.clip.clip_analysis import ClipAnalysis
from hinter.clip.solve import SolvePass, whole_trajectory
from hinter.clip.stereo import StereoPass
from hinter.core.camera import Camera
from hinter.core.surface_anchor import SurfaceAnchor
from hinter.scene.settings import Settings
from hinter.sources.video import VideoFile
from tests import walks
from tests.clip.test_clip_analysis import Steps


def test_a_solve_in_stretches_is_one_path_and_a_damaged_stretch_is_solved_again(walk, monkeypatch):
    for kind in (SolvePass, StereoPass):
        monkeypatch.setattr(kind, "stretch_s", 1.0)
    monkeypatch.setattr("hinter.clip.solve.OVERLAP_S", 0.4)
    one = StereoPass(SolvePass.of(Settings().changed({"camera.fov_deg": 65})))

    def opened():
        with VideoFile(walk) as video:
            return ClipAnalysis(video, [one])

    (clip := opened()).complete(Steps(), to_s=0.9)
    assert (clip.done_s(one), clip.at(1.5).solved) == ([(0.0, 1.0)], None)
    first_files = set(clip.store.folder.iterdir())
    clip.complete(Steps())
    assert whole_trajectory(clip, one.solve).times_s == pytest.approx(np.arange(60) / 30)

    def check(clip):
        """What was stood in the first stretch is still on its spot in the second."""
        anchor = SurfaceAnchor(time_s=5 / 30, place=walks.place_of(walks.SPOT_M, 5))
        lens = walks.camera(0).projection
        for index in (20, 35, 55):
            estimate = clip.at(index / 30).solved.at(index / 30, lens, [anchor])
            pose, shot = estimate.anchor_poses[anchor]
            place = Camera(lens, estimate.pose).places(pose[None, :3, 3])[0]
            assert place == pytest.approx(walks.place_of(walks.SPOT_M, index), abs=0.01)
            assert shot == estimate.shot
            assert estimate.keyframe_depths

    check(clip)
    for file in set(clip.store.folder.iterdir()) - first_files:
        data = file.read_bytes()
        file.write_bytes(data[: len(data) // 2] + bytes(64) + data[len(data) // 2 + 64 :])
    (clip := opened()).complete(Steps())
    check(clip)


def test_the_command_tells_the_size_of_the_store_and_empties_it(hinter, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store" / "stretch").write_bytes(bytes(3_000_000))
    assert hinter("cache").out == f"{tmp_path / 'store'}: 3 MB of at most 5000 MB\n"
    assert ": 0 MB" in hinter("cache", "--empty").out
