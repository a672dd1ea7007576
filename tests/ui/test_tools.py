import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from hinter.core.marks import line
from hinter.editing.editor import Edit
from hinter.ui.tools.tool import TOOLS, Tool


@pytest.fixture
def dimmer():
    class Dimmer(Tool):
        title, point = "Dim", None

        def press(self, event):
            self.point = event.point
            return Edit(changes={"light.brightness": event.place[0]})

        def marks(self, packet, state):
            return [] if self.point is None else [line(self.point, self.point, 9, (1, 0, 1))]

    yield Dimmer
    TOOLS.remove(Dimmer)


def test_a_new_tool_gets_a_switch_and_events_and_its_edit_and_marks_take_effect(start, dimmer):
    app = start(scene_name="empty").ready()

    def item(menu, text):
        return next(action for action in menu.actions() if action.text() == text)

    def marked():
        return np.argwhere((app.screen() == (255, 0, 255)).all(axis=2))[:, ::-1]

    item(item(item(app.window.menus.bar, "&Edit").menu(), "&Tool").menu(), "Dim").trigger()
    app.click(point := app.view.rect().center() + QPoint(0, 40))
    assert app.view.state.settings.light.brightness == pytest.approx(0.5, abs=0.01)
    assert marked().mean(axis=0) == pytest.approx(point.toTuple(), abs=1)
    assert app.view.cursor().shape() == Qt.CursorShape.CrossCursor
    app.window.escape()
    assert not len(marked())
    app.trigger(app.window.menus.undo)
    assert app.view.state.settings.light.brightness == 1
