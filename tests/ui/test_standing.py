import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint

from hinter.compose.compose import compose
from hinter.runtime.offline.analysing import analyse_clip
from hinter.runtime.offline.excerpt import Excerpt
from hinter.runtime.offline.frames import offline_pipeline, states
from hinter.scene.objects.model import Balloon
from hinter.sources.opening import open_source
from hinter.ui.tools.length import LengthTool
from hinter.ui.tools.stand import StandTool
from tests import walks
from tests.footage import write_video


def point(user, place):
    area = user.view.picture_rect()
    return QPoint(
        round(area.x() + place[0] * area.width()), round(area.y() + place[1] * area.height())
    )


def foot_place(user):
    item = user.view.newest.packet.item_of("balloon")
    return item and user.view.state.frame.projection.places(item.camera_from_anchor[None, :3, 3])[0]


def test_click_to_stand_drag_and_set_the_scale(start, tmp_path):
    Image.fromarray(walks.images()[0]).save(tmp_path / "garden.png")
    user = start(source_name=str(tmp_path / "garden.png"), model_names=["fast"], scene_name="empty")
    user.ready().window.pointer.switches[StandTool].trigger()
    user.window.adding.add(Balloon(id="balloon", kind="balloon"))
    user.until(lambda: user.view.state.analysis.pose_estimate and user.editor.scene.objects)
    user.click(point(user, (0.5, 0.005)))
    assert "sky" in user.message()
    user.click(point(user, (0.45, 0.8)))
    user.until(lambda: foot_place(user) is not None)
    assert foot_place(user) == pytest.approx((0.45, 0.8), abs=0.01)
    near_m = user.view.newest.packet.items[0].distance_m

    user.window.escape()
    user.drag(point(user, (0.45, 0.7)), point(user, (0.45, 0.6)), point(user, (0.5, 0.5)))
    assert foot_place(user) == pytest.approx((0.5, 0.6), abs=0.01)
    far_m = user.view.newest.packet.items[0].distance_m
    assert far_m > 1.15 * near_m
    user.trigger(user.window.menus.undo)
    assert foot_place(user) == pytest.approx((0.45, 0.8), abs=0.01)

    user.window.pointer.switches[LengthTool].trigger()
    user.click(point(user, (0.3, 0.9)))
    user.click(point(user, (0.6, 0.9)))
    dialog = user.window.pointer.tool(LengthTool).dialog
    dialog.setDoubleValue(2 * dialog.doubleValue())
    dialog.accept()
    user.settled()
    assert user.view.newest.packet.items[0].distance_m == pytest.approx(2 * near_m, rel=0.05)


def test_a_file_is_solved_while_it_plays_and_a_seek_then_matches_the_export(start, tmp_path):
    clip = write_video(tmp_path / "walk.mp4", walks.images()[::2])
    user = start(
        source_name=str(clip), model_names=["fast"], scene_name="garden", camera_fov_deg=65
    )
    line = user.window.status_line
    user.until(lambda: line.cancel.isVisible())
    line.cancel.click()
    user.until(lambda: line.solve.isVisible() and user.view.newest.packet.items)
    assert not user.view.state.analysis.pose_estimate.solved
    assert "ground" in user.view.state.provisional
    user.bridge.session.pause(True)
    line.solve.click()
    user.until(lambda: (travel := user.view.state.analysis.pose_estimate) and travel.solved)
    user.bridge.session.seek(22 / 30)
    user.until(lambda: user.view.state.frame.index == 22 and user.view.newest.packet.items)
    user.until(lambda: user.view.state.analysis.light.step)  # which only the light's pass knows
    paused = user.view.newest.packet
    settings = user.editor.settings

    with open_source(settings.source) as source, offline_pipeline(settings) as pipeline:
        analyse_clip(pipeline, Excerpt(source, settings), walks.no_progress)
        exported = next(s for s in states(pipeline, source.frames()) if s.frame.index == 22)
    for one, other in zip(paused.items, compose(exported).items, strict=True):
        assert one.camera_from_object == pytest.approx(other.camera_from_object, abs=1e-6)
    second = user.view.image(compose(exported)).astype(int)
    drawn = np.abs(second - exported.frame.image).max(axis=2) > 8
    assert drawn.sum() > 1000

    def share_that_differs():
        shown = user.view.image(user.view.newest.packet)
        return np.mean(np.abs(shown - second).max(axis=2)[drawn] > 16)

    user.until(lambda: share_that_differs() < 0.05)  # Its light may still be on its way.
