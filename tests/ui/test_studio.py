import os
import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from hinter.core import resources
from hinter.editing.gizmo import handles_of
from hinter.scene.objects.model import Balloon
from hinter.scene.scene_file import bundled_scenes, load_scene
from hinter.ui.dialogs.gallery import ORDER
from tests.footage import figure, textured, with_person
from tests.gltf import Builder, unlit
from tests.networks import LAND

LEFT = Qt.MouseButton.LeftButton
Answer = QMessageBox.StandardButton


@pytest.fixture
def red(odd_folder):
    (builder := Builder()).square(
        unlit(1, 0, 0, 1, doubleSided=True),
        points=np.float32([(-2, -1, 0), (2, -1, 0), (2, 1, 0), (-2, 1, 0)]),
    )
    return builder.write(odd_folder / "red.glb")


@pytest.fixture
def studio(start, red):
    app = start(scene_name="empty").ready()
    app.drop(red)
    app.until(lambda: len(reds(app)))
    return app


def reds(app):
    """In pixels of the widget, x first."""
    screen = app.screen().astype(int)
    return (
        np.argwhere(screen[..., 0] > 2 * screen[..., 1:].max(axis=2) + 40)[:, ::-1]
        / app.view.devicePixelRatioF()
    )


def handle(app, name):
    point = handles_of(app.view.widget_packet(), app.editor.selected)[name]
    return (app.view.picture_rect().topLeft() + QPointF(*point)).toPoint()


def test_a_dropped_model_is_picked_dragged_and_the_drag_is_one_undo(studio):
    before = reds(studio).mean(axis=0)
    middle = QPoint(*before.astype(int).tolist())
    studio.click(QPoint(middle.x(), studio.view.height() // 2 + 150))
    assert studio.editor.selected is None
    studio.drag(middle, middle + QPoint(20, 5), middle + QPoint(60, 10))
    assert studio.editor.selected == "red"
    assert reds(studio).mean(axis=0) - before == pytest.approx((60, 10), abs=3)
    studio.trigger(studio.window.menus.undo)
    assert reds(studio).mean(axis=0) == pytest.approx(before, abs=0.5)
    studio.trigger(studio.window.menus.undo)
    assert not len(reds(studio))
    assert not studio.editor.unsaved
    for _ in range(2):
        studio.trigger(studio.window.menus.redo)
    studio.until(lambda: len(reds(studio)))
    assert reds(studio).mean(axis=0) - before == pytest.approx((60, 10), abs=3)


def test_handles_scale_and_turn_and_the_wheel_pushes(studio):
    area, corner = len(reds(studio)), handle(studio, "corner 1")
    middle = (handle(studio, "corner 0") + handle(studio, "corner 2")) / 2
    studio.drag(corner, middle + (corner - middle) / 2)
    assert len(reds(studio)) / area == pytest.approx(0.25, abs=0.04)
    top = handle(studio, "roll")
    studio.drag(top, middle + QPoint(60, 0))
    width, height = np.ptp(reds(studio), axis=0)
    assert height > 1.5 * width
    studio.drag(low := handle(studio, "turn"), low + QPoint(50, 0))
    assert abs(studio.editor.scene.objects[0].rotation_deg[0]) > 10
    before_m = np.linalg.norm(studio.editor.scene.objects[0].position_m)
    wheel = QWheelEvent(
        QPointF(middle),
        QPointF(),
        QPoint(),
        QPoint(0, 240),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.NoModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(studio.view, wheel)
    assert np.linalg.norm(studio.editor.scene.objects[0].position_m) / before_m == pytest.approx(
        1.08**2, rel=0.001
    )


def test_the_list_hides_duplicates_and_deletes_and_the_inspector_edits(studio):
    objects, area = studio.window.objects, len(reds(studio))
    studio.until(objects.duplicate.isEnabled)
    studio.trigger(objects.duplicate)
    studio.until(lambda: objects.list.count() == 2 and len(reds(studio)) > 1.2 * area)
    objects.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    studio.until(lambda: not studio.view.state.scene.objects[0].visible)
    objects.list.setCurrentRow(1)
    editors = objects.inspector.editors
    for motion in ("spin", "bob", "orbit", "fly_by"):
        editors[motion].box.click()
        editors[f"{motion} period_s"].spin.setValue(3.5)
    editors["fly_by path_m"].spin.setValue(40)
    obj = studio.editor.scene.objects[1]
    assert {m.period_s for m in (obj.spin, obj.bob, obj.orbit, obj.fly_by)} == {3.5}
    assert np.linalg.norm(obj.fly_by.path_m) == pytest.approx(40, abs=0.01)
    studio.trigger(objects.delete)
    assert [obj.id for obj in studio.editor.scene.objects] == ["red"]
    assert (len(reds(studio)), studio.message()) == (0, "")


def test_choosing_the_anchor_that_it_has_changes_nothing(studio):
    studio.editor.edit_object("red", studio.editor.scene.find("red").edited(scale=3))
    studio.window.objects.refresh()
    before = studio.editor.state
    box = studio.window.objects.inspector.editors["anchor"].box
    box.activated.emit(box.currentIndex())
    assert studio.editor.state == before


def test_saving_takes_a_number_and_a_name_that_are_still_being_typed(studio, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "a.toml"), ""))
    objects = studio.window.objects
    spin = objects.inspector.editors["scale"].spin
    objects.list.editItem(objects.list.item(0))
    for field, typed in ((objects.list.findChild(QLineEdit), "sign"), (spin, "2.5")):
        field.setFocus()
        field.selectAll()
        studio.qtbot.keyClicks(field, typed)
        studio.window.document.save.trigger()
        assert load_scene(tmp_path / "a.toml").find("sign")
    assert load_scene(tmp_path / "a.toml").find("sign").scale == 2.5


def test_undo_takes_back_settings_scenes_and_sources(start, tmp_path):
    app = start().ready()
    before = app.editor.settings
    Image.fromarray(textured((64, 48), LAND)).save(tmp_path / "other.png")
    app.set(scene_name="orbit")
    app.set(camera_heading_deg=7)
    app.editor.change({"source.name": str(tmp_path / "other.png")})
    app.until(lambda: app.view.state.frame.size == (64, 48))
    app.editor.step(back=True)
    app.until(
        lambda: (
            app.view.state.frame.size == (960, 540) and app.editor.settings.camera.heading_deg == 7
        )
    )
    for _ in range(2):
        app.editor.step(back=True)
    app.until(
        lambda: (
            app.view.state.settings == before and app.view.state.scene == load_scene("wind-farm")
        )
    )


def test_beside_a_speaker_a_model_circles_the_head_and_a_title_goes_behind(start, red, tmp_path):
    person = figure((640, 360), 320, 120, 45)
    Image.fromarray(with_person(textured((640, 360), LAND), person)).save(tmp_path / "me.png")
    app = start(source_name=str(tmp_path / "me.png"), scene_name="empty").ready()
    app.drop(red)
    app.add_title()
    app.qtbot.keyClicks(app.window.objects.inspector.editors["text"].text, "MMMMMM")
    model, title = app.editor.scene.objects
    assert (model.anchor, bool(model.orbit), title.text) == ("head", True, "MMMMMM")
    app.window.escape()
    app.until(lambda: (app.picture().min(axis=2) > 240).sum() > 3000)
    assert (app.picture().min(axis=2) > 240)[person].mean() < 0.01


def test_a_broken_model_is_named_and_leaves_no_trace(start, tmp_path):
    app = start().ready()
    (tmp_path / "bad.glb").write_text("no")
    app.drop(tmp_path / "bad.glb")
    app.until(lambda: "bad.glb" in app.message())
    assert (app.bridge.session.scene, app.editor.unsaved) == (None, False)


def test_a_saved_scene_opens_with_its_missing_file_named_and_relinked(
    studio, start, red, monkeypatch
):
    path = red.with_name("mine.toml")
    studio.window.adding.add(Balloon(id="balloon", kind="balloon"))
    studio.until(lambda: studio.editor.scene.find("balloon"))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(red.with_name("mine")), ""))
    studio.trigger(studio.window.document.save)
    assert (studio.editor.scene_file, studio.editor.unsaved) == (path, False)
    studio.close()
    moved = shutil.move(red, red.parent.parent / "moved.glb")
    app = start(scene_name=str(path)).ready()
    app.until(
        lambda: (
            "red.glb: No such file" in app.message() and "balloon" in app.view.state.assets.ready
        )
    )
    assert str(path) in app.window.document.recent
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(moved), ""))
    app.window.overlay.message.button.click()
    app.until(lambda: "red" in app.view.state.assets.ready)


def test_unsaved_work_is_asked_about(studio, monkeypatch):
    answers = [Answer.Cancel, Answer.Cancel, Answer.Discard]
    monkeypatch.setattr(QMessageBox, "question", lambda *_: answers.pop(0))
    studio.editor.change({"scene.name": "orbit"})
    studio.window.menus.quit.trigger()
    assert studio.window.isVisible()
    assert studio.editor.scene.find("red")
    studio.window.menus.quit.trigger()
    assert not studio.window.isVisible()
    assert not list(resources.recovery_folder().glob("*"))


def test_unsaved_work_is_kept_as_it_goes_and_recovered_after_a_crash(studio, start):
    kept = resources.recovery_folder() / f"{os.getpid()}.toml"
    studio.until(lambda: kept.exists() and load_scene(kept).find("red"))
    assert not start().window.document.recover.isEnabled()  # while its own window still runs
    shutil.copy(kept, kept.with_stem("1"))
    shutil.copy(kept, kept.with_stem("2"))
    app = start().ready()
    app.window.greet()
    app.window.document.discard.click()
    assert app.window.overlay.offer.isVisible()
    app.window.overlay.offer.button.click()
    app.until(lambda: len(reds(app)))
    assert app.editor.unsaved
    assert not app.window.document.recover.isEnabled()


def test_the_gallery_draws_each_scene_on_the_source(start):
    app = start().ready()
    app.window.opening.scenes.trigger()
    gallery = app.window.opening.gallery
    app.until(lambda: gallery.drawn == len(ORDER))
    thumbnails = [tile.picture.toImage() for tile in gallery.tiles.values()]
    assert sorted(ORDER) == bundled_scenes()
    assert all(image != thumbnails[-1] for image in thumbnails[:-1])
    assert gallery.tiles["wind-farm"].caption == "Wind farm\n", "it has the picture's own masks"
    assert gallery.tiles["room"].caption == "Room\nNeeds a network that gives depth"
    gallery.tiles["moonrise"].click()
    assert app.editor.scene.find("moon")


def test_search_themes_and_presentation(start):
    app = start(window_presentation_size="960x540").ready()
    window, panel = app.window, app.window.panel
    window.find_setting()
    app.qtbot.keyClicks(panel.search, "haze")
    assert [key for key, editor in panel.editors.items() if editor.isVisible()] == [
        "light.visibility_km",
        "farm.worst_case",
    ]
    for theme, is_dark in (("dark", True), ("light", False)):
        app.set(window_theme=theme)
        app.until(
            lambda is_dark=is_dark: (
                (window.status_line.grab().toImage().pixelColor(2, 2).lightness() < 100) == is_dark
            )
        )
    window.menus.present.trigger()
    app.until(lambda: app.screen().shape == (540, 960, 3) and app.view.size() == window.size())
    assert np.abs(app.screen() - app.view.state.frame.image.astype(int)).mean() < 3
    window.escape()
    app.until(window.header.isVisible)
