import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from hinter.editing import paths
from hinter.scene.objects.card import Text
from hinter.scene.objects.model import Balloon
from hinter.ui.tools.lay_flat import LayFlatTool
from hinter.ui.tools.path import PathTool
from tests import walks


def point(user, x, y):
    area = user.view.picture_rect()
    return QPoint(round(area.x() + x * area.width()), round(area.y() + y * area.height()))


def test_a_path_is_drawn_and_edited_and_a_title_laid_flat(start, tmp_path):
    Image.fromarray(walks.images()[0]).save(tmp_path / "garden.png")
    user = start(source_name=str(tmp_path / "garden.png"), model_names=["fast"], scene_name="empty")
    user.ready().window.pointer.switches[PathTool].trigger()
    user.window.adding.add(Balloon(id="balloon", kind="balloon"))
    user.until(lambda: user.view.state.analysis.pose_estimate and user.editor.scene.objects)

    def points_m():
        return paths.points_of(user.editor.scene.find("balloon"))

    for place in ((0.3, 0.8), (0.5, 0.7), (0.6, 0.9), (0.3, 0.005)):
        user.click(point(user, *place))
    assert "sky" in user.message()
    drawn_m = points_m()
    assert len(drawn_m) == 3
    user.drag(point(user, 0.5, 0.7), point(user, 0.45, 0.65), point(user, 0.45, 0.6))
    assert points_m()[1, 1] > drawn_m[1, 1] + 0.2
    user.trigger(user.window.menus.undo)
    assert points_m() == pytest.approx(drawn_m)

    above = user.window.pointer.tool(PathTool).overhead
    user.until(above.isVisible)
    user.qtbot.mouseClick(above, Qt.MouseButton.LeftButton, pos=QPoint(40, 50))
    clicked_m = above.framing.points_m(np.array([(40, 50)]) / above.width())[0]
    assert points_m()[3] == pytest.approx(clicked_m, abs=1e-3)
    user.qtbot.keyClick(above, Qt.Key.Key_Right)
    assert points_m()[3, 0] > clicked_m[0] + 0.01
    user.qtbot.keyClick(above, Qt.Key.Key_Delete)
    assert points_m() == pytest.approx(drawn_m)

    user.window.adding.add(Text(id="sign", kind="text", text="Lawn"))
    user.until(lambda: user.editor.selected == "sign")
    user.window.pointer.switches[LayFlatTool].trigger()
    assert not above.isVisible()
    user.click(point(user, 0.4, 0.85))
    user.until(lambda: (item := user.view.newest.packet.item_of("sign")) and item.obj.lies_flat)
    item = user.view.newest.packet.item_of("sign")
    assert (item.corners_m() - item.camera_from_anchor[:3, 3]) @ item.camera_from_anchor[
        :3, 2
    ] == pytest.approx(0, abs=1e-6)


def test_the_export_dialog_hands_a_shot_off_and_cuts_out(start, tmp_path, monkeypatch):
    user = start().ready()
    user.trigger(user.window.exporting.export)
    dialog = user.window.exporting.dialog
    dialog.final.setChecked(False)
    dialog.kind.setCurrentText("Cut-out, as WebM")
    assert dialog.cutout.isVisible()
    assert dialog.job(tmp_path / "a.webm").cutout == "person"
    dialog.choose("For Blender")
    dialog.end.setValue(0.02)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "shot"), ""))
    dialog.accept()
    user.qtbot.waitUntil(lambda: not user.window.exporting.process, timeout=120_000)
    names = {path.name for path in (tmp_path / "shot").iterdir()}
    assert {"shot.1001.exr", "scene.glb", "open_in_blender.py"} < names
