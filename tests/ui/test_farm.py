import numpy as np
import pyproj
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog

from hinter.compose.farm_visibility import visibility
from hinter.scene.shot import Correction
from hinter.ui.tools.brush import PaintSky
from hinter.ui.tools.landmark import LandmarkTool
from hinter.ui.view.guides import arrow
from hinter.windfarm import earth
from tests.ui.test_outputs import exported

HERE, LEFT = (54.4, 9.5), Qt.MouseButton.LeftButton


@pytest.fixture
def farm(start, odd_folder):
    """One turbine 1.5 km due north, from a German table that needs its system named."""
    x, y = pyproj.Transformer.from_crs(4326, 4647).transform(*earth.reached(HERE, 0, 1500))[::-1]
    (odd_folder / "plan.csv").write_text(
        f"Anlage;Ostwert;Nordwert\n<i>WEA 1;{max(x, y):.0f};{min(x, y):.0f}"
    )
    app = start(camera_viewpoint="54.4,9.5", camera_heading_deg=0, camera_pitch_deg=5).ready()
    app.drop(odd_folder / "plan.csv")
    app.until(lambda: app.window.adding.dialog)
    dialog = app.window.adding.dialog
    assert not dialog.buttons.button(QDialogButtonBox.StandardButton.Ok).isEnabled()
    dialog.crs.setText("EPSG:4647")
    assert "<i>WEA 1 stands at 54.413" in dialog.result_text.text()
    dialog.accept()
    app.until(lambda: app.view.state.survey and app.window.farm.table.isEnabled())
    return app


def at(app, across, down):
    rect = app.view.picture_rect()
    return (rect.topLeft() + QPointF(across * rect.width(), down * rect.height())).toPoint()


def test_the_view_says_what_is_assumed_and_points_to_a_farm_out_of_view(farm):
    farm.until(lambda: "level ground" in farm.window.overlay.assumed.label.text())
    assert "Position: 54.400000, 9.500000 (given)" in farm.window.farm.origins.text()
    assert not arrow(farm.view.widget_packet(), farm.view.state)
    farm.set(camera_heading_deg=120)
    amber = np.argwhere(np.abs(farm.screen() - np.array([255, 191, 38])).max(axis=2) < 6)
    assert len(amber) > 200
    assert amber[:, 1].max() < 0.15 * farm.view.width()


def test_turbines_are_dragged_placed_and_changed_on_the_plan(farm):
    panel, survey = farm.window.farm, farm.view.state.survey
    eye, turbine, east = (
        QPointF(*panel.plan.pixels(np.array(m))).toPoint()
        for m in ((0, 0), survey.bases_m[0], (600, 1500))
    )
    farm.drag(turbine, east, on=panel.plan)
    farm.until(lambda: farm.view.state.survey.bearing_deg[0] == pytest.approx(21.8, abs=1))
    panel.sizes["hub_height_m"].spin.setValue(166)
    farm.qtbot.mouseClick(panel.plan, LEFT, pos=(eye + turbine) / 2)
    farm.qtbot.mouseDClick(panel.plan, LEFT, pos=(eye + turbine) / 2)
    farm.until(lambda: len(farm.view.state.survey.distance_m) == 2)
    assert farm.view.state.survey.distance_m[1] == pytest.approx(750, abs=20)
    assert farm.view.state.survey.turbines.hub_height_m.tolist() == [166, 110]


def test_a_landmark_sets_the_heading(farm):
    tool = farm.window.pointer.tool(LandmarkTool)
    farm.window.pointer.switches[LandmarkTool].trigger()
    farm.click(at(farm, 0.5, 0.5))
    tool.dialog.place.setText("the church")
    tool.dialog.accept()
    assert "LAT,LON" in tool.dialog.said.text()
    tool.dialog.place.setText("{},{}".format(*earth.reached(HERE, 12, 800)))
    tool.dialog.accept()
    assert farm.editor.settings.camera.heading_deg == pytest.approx(12, abs=0.1)
    farm.until(lambda: "One landmark always fits" in farm.window.farm.origins.text())


def test_corrections_are_undone_saved_and_in_the_montage(
    farm, hinter, key_model, photo, monkeypatch
):
    def share():
        return visibility(farm.view.state)[0].share_visible

    before, switches = share(), farm.window.pointer.switches
    filled = farm.editor.shot.edited(corrections=[Correction(sky=False, points=[(0.3, 0.1)])])
    farm.editor.edit(farm.editor.scene.with_shot(filled))  # as an earlier release's click did
    farm.settled()
    assert share() == 0
    farm.trigger(farm.window.menus.undo)
    assert 1 > share() == before
    switches[PaintSky].trigger()
    farm.drag(at(farm, 0.5, 0.3), at(farm, 0.5, 0.5), at(farm, 0.5, 0.7))
    assert share() == 1
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(photo.with_suffix(".toml")), "")
    )
    farm.trigger(farm.window.document.save)
    exported(farm, monkeypatch, "Picture at full size", photo.with_name("window.png"))
    farm.until(lambda: "window.png" in farm.message())
    options = ("--scene", photo.with_suffix(".toml"), "--model", key_model, "--caption")
    hinter(
        "render",
        photo,
        "-o",
        photo.with_name("command.png"),
        *options,
        "--table",
        photo.with_name("t.csv"),
    )
    with (
        Image.open(photo.with_name("window.png")) as one,
        Image.open(photo.with_name("command.png")) as other,
    ):
        assert np.array_equal(one, other)
    assert ',1.0,"yes","yes"' in photo.with_name("t.csv").read_text("utf-8")
    farm.window.farm.table.trigger()
    assert farm.window.farm.dialog.table.item(0, 1).text() == "<i>WEA 1"
