import cv2
import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt

from hinter.scene.objects.card import Text
from hinter.scene.scene import Scene
from hinter.ui.tools.pick import PickTool
from tests import toys

LEFT = Qt.MouseButton.LeftButton
TITLE = Text(
    id="title", kind="text", anchor="screen", text="MMM", position_m=(0, 0.6, 0), fit_width=0.9
)


@pytest.fixture
def two_toys(odd_folder):
    image, red = toys.with_toy(toys.lawn(), 160)
    image, blue = toys.with_toy(image, 260, colour=(250, 200, 40))
    Image.fromarray(image).save(odd_folder / "toys.png")
    return odd_folder / "toys.png", red, blue


def at(app, x, y):
    rect = app.view.picture_rect()
    place = QPointF(x / toys.SIZE[0] * rect.width(), y / toys.SIZE[1] * rect.height())
    return (rect.topLeft() + place).toPoint()


def answered(app):
    app.until(lambda: not app.window.picking.busy)
    app.settled()


def shows(app, name, truth):
    mask = app.masks().get(name)
    return mask and mask.alpha.shape == truth.shape and toys.iou(mask.alpha > 127, truth) > 0.85


def test_a_thing_is_picked_corrected_renamed_and_undone(pick_weights, start, two_toys):
    photo, red, yellow = two_toys
    app = start(source_name=str(photo)).ready()
    app.bridge.session.passes.stop()
    app.editor.edit(Scene(objects=(TITLE.edited(hidden_by=["person"]),)))
    inner = cv2.erode(red.view(np.uint8), np.ones((7, 7))).view(bool)
    inner[102:119, 152:169] = False  # where the click is marked
    app.settled()
    assert (app.ready().picture()[inner][:, 1] > 200).any()
    app.window.pointer.switches[PickTool].trigger()
    app.click(QPoint(at(app, 160, 0).x(), 1) if app.view.picture_rect().top() > 2 else QPoint())
    assert "outside the picture" in app.message()

    app.click(at(app, 160, 110))
    answered(app)
    app.until(lambda: shows(app, "pick-1", red))
    assert app.editor.scene.objects[0].hidden_by == ("person", "pick-1")
    assert (app.picture()[inner][:, 1] < 120).all(), "the title lies over the toy"

    app.click(at(app, 260, 110))
    answered(app)
    app.until(lambda: shows(app, "pick-1", red | yellow))
    app.window.picking.bar.take_away.click()
    app.click(at(app, 160, 110))
    answered(app)
    app.until(lambda: shows(app, "pick-1", yellow))
    app.trigger(app.window.menus.undo)
    app.until(lambda: shows(app, "pick-1", red | yellow))

    picks = app.window.foreground.picks
    picks.list.item(0).setText("Bears")
    app.until(lambda: app.editor.shot.pick("bears"))
    assert app.editor.scene.objects[0].hidden_by == ("person", "bears")
    picks.switches["in_front"].click()
    assert not app.editor.shot.pick("bears").in_front
    picks.delete.trigger()
    assert app.editor.scene.objects[0].hidden_by == ("person",)
    app.until(lambda: "bears" not in app.masks())


def test_without_the_weights_it_offers_them_and_changes_nothing(start):
    app = start().ready()
    app.window.pointer.switches[PickTool].trigger()
    app.click(at(app, 160, 110))
    answered(app)
    assert "pick needs 155.9 MB" in app.window.overlay.offer.label.text()
    assert not app.editor.shot.picks
    assert not app.editor.unsaved
