import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication


@pytest.mark.parametrize("key", [Qt.Key.Key_Delete, Qt.Key.Key_Backspace])
def test_either_delete_key_deletes_the_selected_object(start, key):
    app = start(scene_name="orbit").ready()
    objects, before = app.window.objects, app.editor.scene.objects
    app.editor.select(before[0].id)
    app.window.activateWindow()
    app.until(lambda: objects.delete.isEnabled() and QApplication.activeWindow())
    app.qtbot.keyClick(objects.list, key)
    assert app.editor.scene.objects == before[1:]
