"""The properties of the selected object."""

from collections.abc import Callable

from PySide6.QtWidgets import QVBoxLayout, QWidget

from hinter.editing.editor import Editor
from hinter.scene.scene_object import AnchorName, Placed, SceneObject
from hinter.ui.editors import ValueEditor
from hinter.ui.panels.object_rows import HIDDEN, Inspected, rows_of
from hinter.ui.panels.rows import Grid
from hinter.ui.view.view import View


class _Form(Grid):
    """The rows of one kind of object."""

    def __init__(self, kind: type[SceneObject], inspected: Inspected) -> None:
        super().__init__()
        self.rows = list(rows_of(kind, inspected))
        for row in self.rows:
            self.add(row.key, row.title, row.tip, row.editor)

    def show_object(self, obj: SceneObject) -> None:
        for row in self.rows:
            value = row.read(obj)
            self.show_row(row.key, value is not HIDDEN)
            if value is not HIDDEN:
                row.editor.show_value(value)


class Inspector(QWidget):
    def __init__(
        self, editor: Editor, view: View, place_again: Callable[[Placed, AnchorName], None]
    ) -> None:
        super().__init__()
        self._inspected = Inspected(editor, view, place_again)
        self._forms: dict[type[SceneObject], _Form] = {}
        self._shown: object = None
        self.editors: dict[str, ValueEditor] = {}  # those of the selected object's kind
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)

    def refresh(self) -> None:
        inspected = self._inspected
        obj = inspected.selected
        posed = obj and obj.at(inspected.now_s)
        distance_m = inspected.distance_m()
        shown = (
            posed,
            inspected.has_key_now(),
            inspected.clips(),
            inspected.hiders(),
            distance_m and round(distance_m, 2),
        )
        if shown == self._shown:
            return
        self._shown = shown
        if obj and type(obj) not in self._forms:
            self._forms[type(obj)] = _Form(type(obj), inspected)
            self._column.addWidget(self._forms[type(obj)])
        for kind, form in self._forms.items():
            form.setVisible(kind is type(obj))
        if posed:
            form = self._forms[type(posed)]
            form.show_object(posed)
            self.editors = {row.key: row.editor for row in form.rows}
