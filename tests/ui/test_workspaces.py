"""The window as a whole: workspaces, the first minute, the shelf, the shape and the keyboard."""

import re

import cv2
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QDropEvent, QImageReader
from PySide6.QtWidgets import QAbstractButton, QLabel

from hinter.core import resources
from hinter.editing.gizmo import outline
from hinter.runtime.offline.export import run
from hinter.scene.scene import Scene
from hinter.scene.scene_file import save_scene
from hinter.scene.shelf import SHELF
from hinter.ui import choices
from hinter.ui.controllers.adding import SHELF_TYPE
from hinter.ui.panels.examples import EXAMPLES
from hinter.ui.tools.brush import PaintLand
from hinter.ui.workspaces import Workspace
from tests import walks
from tests.footage import figure, textured, with_person
from tests.networks import LAND, write_model
from tests.standins import FakeCapture
from tests.terrains import VIEWPOINT, write_layout

SIZE = (640, 360)
SPEAKER = with_person(textured(SIZE, LAND), figure(SIZE, 200, 200, 40))
TITLE = next(item for item in SHELF if item.group == "Titles")


@pytest.fixture
def speaker(start, tmp_path):
    Image.fromarray(SPEAKER).save(tmp_path / "speaker.png")
    return start(source_name=str(tmp_path / "speaker.png"), scene_name="empty").ready()


def drop_from_the_shelf(app, name, across, down):
    rect = app.view.output_rect()
    point = rect.topLeft() + QPointF(across * rect.width(), down * rect.height())
    data = QMimeData()
    data.setData(*app.window.library.shelf.page.tiles[name].payload)
    assert data.hasFormat(SHELF_TYPE)
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    app.window.dropEvent(QDropEvent(app.view.mapTo(app.window, point), *how))
    app.until(lambda: app.view.newest.packet.item_of(app.editor.selected))
    return point


def middle_of_the_selected(app):
    packet = app.view.widget_packet()
    hull = outline(packet.item_of(app.editor.selected), packet.projection)
    middle = (hull.min(axis=0) + hull.max(axis=0)) / 2
    return middle + app.view.picture_rect().topLeft().toTuple()


def test_what_is_opened_leads_to_its_workspace_and_each_shows_only_its_own(start, tmp_path):
    app = start(scene_name="empty", camera_viewpoint=VIEWPOINT).ready()
    window = app.window

    def shows(workspace, *tabs):
        app.until(lambda: window.workspaces.current is workspace)
        side = window.side
        assert [side.tabText(i) for i in range(side.count()) if side.isTabVisible(i)] == [*tabs]
        assert window.library.isVisible() == (workspace is Workspace.CREATE)
        has_figures = workspace is Workspace.MODELS
        app.until(lambda: ("fps" in window.status_line.figures.text()) == has_figures)

    app.drop(write_layout(tmp_path / "a.csv", (0, 2000)))
    shows(Workspace.FARM, "Wind farm", "Foreground", "Settings")
    window.pointer.switches[PaintLand].trigger()
    app.press("Return")
    assert app.editor.shot.corrections[0].points[0] == pytest.approx((0.5, 0.5), abs=0.01)
    app.drop(write_model(tmp_path / "other.onnx"))
    shows(Workspace.MODELS, "Network", "Settings")
    assert window.pointer.select.isChecked()
    save_scene(Scene(objects=[TITLE.obj]), tmp_path / "title.toml")
    app.drop(tmp_path / "title.toml")
    shows(Workspace.CREATE, "Objects", "Foreground", "Look", "Settings")

    window.greet()
    for tab in window.side.tabs:
        tab.page.ensurePolished()
    parts = [
        one for kind in (QAction, QAbstractButton, QLabel) for one in window.findChildren(kind)
    ]
    texts = {re.sub("<code>.*</code>", "", text) for p in parts for text in (p.text(), p.toolTip())}
    assert not {text for text in texts if re.search(r"\bmodels?\b", text.replace("&", ""))}
    keys = [key.toString() for one in window.findChildren(QAction) for key in one.shortcuts()]
    assert not {key for key in keys if keys.count(key) > 1}


def test_examples_move_beside_the_picture_and_two_clicks_record_the_camera(start, monkeypatch):
    monkeypatch.setattr(cv2, "VideoCapture", FakeCapture(SPEAKER))
    monkeypatch.setattr(choices, "camera_names", lambda: {2: "Desk"})
    for example in EXAMPLES:
        assert QImageReader(str(resources.EXAMPLES / f"{example.scene}.webp")).imageCount() > 20
    app = start(scene_name="empty").ready()
    app.window.greet()
    examples = app.window.library.examples.page
    tile = examples.tiles["orbit"]
    app.until(lambda: not tile.picture.isNull())
    first = tile.picture.toImage()
    app.until(lambda: tile.picture.toImage() != first)
    assert (
        tile.mapTo(app.window, tile.rect().topRight()).x()
        < app.view.mapTo(app.window, QPoint()).x()
    )

    tile.click()
    app.until(lambda: "camera is on" in examples.said.text() and app.view.newest.packet.items)
    assert app.editor.scene.anchors == {"head"}
    app.window.overlay.message.button.click()
    app.until(lambda: app.window.recording.recorder and app.window.recording.recorder.written)


def test_a_vertical_picture_is_edited_as_it_will_be_exported(speaker, tmp_path):
    app = speaker
    app.trigger(app.window.shape.choices["vertical"])
    app.until(lambda: "head" in app.view.state.analysis.people.parts)
    rect = app.view.output_rect()
    assert rect.width() / rect.height() == pytest.approx(9 / 16, abs=0.01)
    left, _, width, _ = app.view.newest.packet.crop
    assert left + width / 2 == pytest.approx(200, abs=12), "it keeps the speaker in view"

    point = drop_from_the_shelf(app, TITLE.name, 0.5, 0.25)
    app.until(lambda: middle_of_the_selected(app) == pytest.approx(point.toTuple(), abs=3))
    before = middle_of_the_selected(app)
    start = QPoint(*before.round().astype(int).tolist())
    app.drag(start, start + QPoint(4, 10), start + QPoint(10, -30))
    assert middle_of_the_selected(app) - before == pytest.approx((10, -30), abs=2)

    app.window.escape()
    app.window.exporting.export.trigger()
    dialog = app.window.exporting.dialog
    run(dialog.job(tmp_path / "out.png"), walks.no_progress)
    dialog.reject()
    shown = app.view.image(app.view.newest.packet).astype(int)
    with Image.open(tmp_path / "out.png") as exported:
        assert np.abs(shown - np.asarray(exported)[..., :3]).mean() < 2
    assert np.abs(shown - SPEAKER[:, round(left) :][:, : shown.shape[1]])[:120].mean() > 5


def test_the_inspector_begins_with_what_hides_and_never_scrolls_by_itself(speaker):
    app = speaker
    objects = app.window.objects
    inspector = objects.inspector
    point = drop_from_the_shelf(app, TITLE.name, 0.7, 0.3)
    assert middle_of_the_selected(app) == pytest.approx(point.toTuple(), abs=3)
    app.qtbot.keyClicks(inspector.editors["text"].text, "<b>Jo & Kil")
    app.until(lambda: objects.list.item(0).text() == "<b>Jo & Kil")
    assert next(iter(inspector.form.sections)) == "Hidden behind"
    assert inspector.form.sentence.text() == "It goes behind people."
    inspector.editors["place"].spins[0].setValue(0)
    assert app.editor.scene.objects[0].position_m[0] == 0
    app.settled()

    right = Qt.MouseButton.RightButton
    on_it = QPoint(*middle_of_the_selected(app).astype(int).tolist())
    app.window.escape()
    app.qtbot.mouseClick(app.view, right, pos=on_it)
    menu = app.window.context_menus.menu
    hiders = next(one.menu() for one in menu.actions() if one.text() == "Hidden &behind")
    next(one for one in hiders.actions() if one.text() == "People").trigger()
    menu.close()
    app.until(lambda: inspector.form.sentence.text().startswith("Nothing hides it"))

    inspector.editors["spin"].box.click()
    app.until(inspector.editors["spin period_s"].isVisible)
    app.window.activateWindow()
    inspector.editors["spin period_s"].setFocus()
    app.until(inspector.editors["spin period_s"].hasFocus)
    app.editor.step(back=True)  # which takes the focused row away
    app.until(inspector.editors["spin period_s"].isHidden)
    assert inspector.verticalScrollBar().value() == 0 < inspector.verticalScrollBar().maximum()


def test_the_keyboard_reaches_the_shelf_and_all_that_shows(speaker):
    app = speaker
    window = app.window
    app.press("Shift+F6")
    app.press("Tab")
    app.press("Space")
    app.until(lambda: app.editor.scene.objects)
    app.press("Esc")
    app.press("F6")
    app.editor.select(app.editor.scene.objects[0].id)
    app.until(window.objects.duplicate.isEnabled)
    reached = set()
    while window.focusWidget() not in reached:
        reached.add(window.focusWidget())
        window.focusNextChild()
    buttons = {one for one in window.findChildren(QAbstractButton) if one.isVisible()}
    assert {one.text() for one in buttons - reached if one.isEnabled()} == set()
