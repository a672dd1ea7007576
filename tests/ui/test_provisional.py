"""Objects that are placed after a seek, before the file's camera is known."""

import numpy as np
import pytest
from PIL import Image

from hinter.core import space
from hinter.runtime.offline.export import Job, run
from hinter.scene.objects.model import Balloon
from tests import walks
from tests.footage import town, view, write_video


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setattr("hinter.core.resources.clip_store", lambda: tmp_path / "store")


def paused_at(user, index):
    user.ready().bridge.session.pause(True)
    user.bridge.session.seek(index / 30)
    user.until(lambda: user.view.state.frame.index == index)
    return user.ready()


def on_screen(user):
    """Returns the left, top, right and bottom of the only object, in pixels."""
    user.until(lambda: user.view.newest.packet.items)
    (item,) = user.view.newest.packet.items
    corners_m = space.moved(item.obj.corners_m(item.asset), item.camera_from_object)
    pixels = user.view.state.frame.projection.pixels(corners_m)
    return np.array([pixels.min(axis=0), pixels.max(axis=0)]).ravel()


def test_a_balloon_added_after_a_seek_stays_and_is_exported_where_it_showed(start, tmp_path):
    wide = town((1200, 675))[0]
    images = [view(wide, space.rotation(n - 15, 0.2 * n), (480, 270)) for n in range(30)]
    clip = write_video(tmp_path / "pan.mp4", images)
    user = paused_at(start(source_name=str(clip), scene_name="empty", camera_fov_deg=45), 25)
    user.window.adding.add(Balloon(id="balloon", kind="balloon"))
    placed = on_screen(user)
    early = user.editor.scene
    assert early.provisional
    assert early.objects[0].anchor == "world"
    user.until(lambda: not user.editor.scene.provisional)
    user.settled()
    assert on_screen(user) == pytest.approx(placed, abs=1.5)
    assert not user.view.state.provisional
    user.until(lambda: user.view.state.analysis.light.step)  # which only the light's pass knows
    shown = user.view.image(user.view.newest.packet).astype(int)
    drawn = np.abs(shown - user.view.state.frame.image).max(axis=2) > 24
    assert drawn.sum() > 100

    user.bridge.session.passes.close()
    for file in (tmp_path / "store").iterdir():
        file.unlink()
    for scene in (user.editor.scene, early):  # which was exported before the camera was known
        job = Job(user.editor.settings, tmp_path / "out.png", scene, from_s=25 / 30)
        run(job, walks.no_progress)
        with Image.open(job.out) as exported:
            differs = np.abs(shown - np.asarray(exported)[..., :3]).max(axis=2) > 24
        assert differs.sum() < 0.05 * drawn.sum()
