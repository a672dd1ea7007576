import numpy as np
from PIL import Image

from hinter.ui.tools.sun import SunTool
from tests import walks
from tests.ui.test_standing import point


def test_a_drag_sets_the_sun_its_foot_refines_it_and_each_is_one_undo(start, tmp_path):
    Image.fromarray(walks.images()[0]).save(tmp_path / "garden.png")
    user = start(source_name=str(tmp_path / "garden.png"), model_names=["fast"], scene_name="empty")
    user.ready().window.pointer.switches[SunTool].trigger()
    user.until(lambda: user.view.state.analysis.pose_estimate)
    user.drag(point(user, (0.5, 0.6)), point(user, (0.45, 0.02)))
    assert "on the ground" in user.message()

    user.drag(point(user, (0.5, 0.6)), point(user, (0.4, 0.7)), point(user, (0.2, 0.8)))
    first = user.editor.settings.light
    assert 0 < first.sun_azimuth_deg < 90
    tool = user.window.pointer.tool(SunTool)
    foot = np.divide(
        tool.marks(user.view.widget_packet(), user.view.state)[-1].start,
        user.view.widget_packet().view.size,
    )
    user.drag(point(user, foot), point(user, (0.5, 0.85)), point(user, (0.5, 0.9)))
    second = user.editor.settings.light
    assert 90 < second.sun_azimuth_deg < 180
    assert second.sun_elevation_deg > 15

    user.trigger(user.window.menus.undo)
    assert user.editor.settings.light == first
    user.trigger(user.window.menus.undo)
    assert user.editor.settings.light.sun_azimuth_deg is None
