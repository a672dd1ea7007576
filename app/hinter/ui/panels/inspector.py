"""The properties of the selected object, beginning with what hides it."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QVBoxLayout, QWidget

from hinter.editing.editor import Editor
from hinter.scene.scene_object import AnchorName, Placed, SceneObject
from hinter.ui import words
from hinter.ui.actions import remark, row_of
from hinter.ui.editors import ValueEditor
from hinter.ui.panels.object_rows import HIDDEN, HIDING, SECTIONS, Inspected, Row, rows_of
from hinter.ui.panels.page import PanelPage, Section
from hinter.ui.panels.rows import Grid
from hinter.ui.view.view import View

HINT = (
    "Drag a title or a 3D object from the shelf onto the picture, or drop a file of your own "
    "there. Click an object to change it here."
)


class _Form(QWidget):
    """The sections of one kind of object."""

    def __init__(
        self, parent: QWidget | None, kind: type[SceneObject], inspected: Inspected, pick: QAction
    ) -> None:
        super().__init__(parent)
        self.sentence = remark(role="")
        self.sections: dict[str, Section] = {}
        self.rows: dict[str, list[Row]] = {}
        self._grids: dict[str, Grid] = {}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        for title, rows in rows_of(kind, inspected).items():
            if not rows:
                continue
            grid = Grid()
            for row in rows:
                (grid.add_wide if row.is_wide else grid.add)(
                    row.key, row.title, row.tip, row.editor
                )
            parts = (self.sentence, grid, row_of(pick, None)) if title == HIDING else (grid,)
            self.rows[title] = rows
            self._grids[title] = grid
            self.sections[title] = Section(title, *parts)
            column.addWidget(self.sections[title])

    def show_object(self, obj: SceneObject) -> None:
        for title, rows in self.rows.items():
            values = [row.read(obj) for row in rows]
            self.sections[title].setVisible(any(value is not HIDDEN for value in values))
            for row, value in zip(rows, values, strict=True):
                self._grids[title].show_row(row.key, value is not HIDDEN)
                if value is not HIDDEN:
                    row.editor.show_value(value)


class Inspector(PanelPage):
    def __init__(
        self,
        editor: Editor,
        view: View,
        place_again: Callable[[Placed, AnchorName], None],
        pick: QAction,
        relink: QAction,
    ) -> None:
        super().__init__()
        self.inspected = Inspected(editor, view, place_again)
        self._view = view
        self._pick = pick
        self._forms: dict[type[SceneObject], _Form] = {}
        self._shown: object = None
        self._opened = dict.fromkeys(SECTIONS, True)  # for every kind alike
        self.editors: dict[str, ValueEditor] = {}  # those of the selected object's kind
        self.form: _Form | None = None
        self.hint = remark(HINT)
        self._relink = row_of(relink, None)
        self._relink.hide()
        self.column.setContentsMargins(12, 0, 8, 8)
        self.column.addWidget(self.hint)
        self.column.addWidget(self._relink)
        self.column.addStretch()

    def refresh(self) -> None:
        inspected = self.inspected
        obj = inspected.selected
        posed = obj and obj.at(inspected.now_s)
        state = self._view.state
        failure = state.assets.failures.get(obj.id) if state and obj else None
        distance_m = inspected.distance_m()
        shown = obj and (
            posed,
            str(failure),
            inspected.has_key_now(),
            inspected.clips(),
            inspected.hiders(),
            distance_m and round(distance_m, 2),
        )
        if shown == self._shown:
            return
        self._shown = shown
        self.hint.setText(str(failure or HINT))
        self.hint.setVisible(bool(failure or not obj))
        self._relink.setVisible(bool(failure and getattr(obj, "file", None)))
        self._show_form(self._form_for(type(obj)) if obj else None)
        if posed and (form := self.form):
            form.show_object(posed)
            hidden_by = inspected.hidden_by()
            titles = [title for name, title in inspected.hiders().items() if name in hidden_by]
            form.sentence.setText(words.what_hides(titles))

    def _form_for(self, kind: type[SceneObject]) -> _Form:
        if kind not in self._forms:
            self._forms[kind] = _Form(self.widget(), kind, self.inspected, self._pick)
            self.column.insertWidget(self.column.count() - 1, self._forms[kind])
        return self._forms[kind]

    def _show_form(self, form: _Form | None) -> None:
        if form is self.form:
            return
        if self.form:
            self._opened |= {
                title: one.button.isChecked() for title, one in self.form.sections.items()
            }
            self.form.hide()
        self.form = form
        if form:
            for title, section in form.sections.items():
                section.button.setChecked(self._opened[title])
            self.editors = {row.key: row.editor for rows in form.rows.values() for row in rows}
            form.show()
