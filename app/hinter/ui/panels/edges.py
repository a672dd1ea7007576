"""Shrinks or grows one layer's outline at a time, and feathers it."""

from functools import partial

from PySide6.QtWidgets import QComboBox

from hinter.compose.state import FrameState
from hinter.editing.editor import Editor
from hinter.scene.edges import MOST_PX, Edge, edges_of, text_of
from hinter.scene.settings import setting
from hinter.ui.editors import Number
from hinter.ui.panels.rows import Grid

KEY = "occlusion.edges"
FIELDS = {
    "grow_px": setting(
        0.0, "Grow", "Moves its outline outward. Below 0, it shrinks.", (-MOST_PX, MOST_PX), "px"
    ),
    "feather_px": setting(0.0, "Feather", "Softens its outline.", (0, MOST_PX), "px"),
}


class EdgeRows(Grid):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self._names: list[str] = []
        self._shown: Edge | None = None
        self.layer = QComboBox()
        self.layer.activated.connect(self._show_edge)
        self.numbers = {key: Number(partial(self._set, key), one) for key, one in FIELDS.items()}
        self.add("layer", "Edge of", "The real thing whose outline is changed.", self.layer)
        for key, number in self.numbers.items():
            self.add_declared(key, FIELDS[key], number)

    def refresh(self, state: FrameState | None) -> None:
        """Offers the layers that are in use."""
        layers = state.analysis.layers if state else None
        names = [name for name in layers.table.hiders if name in layers.masks] if layers else []
        if layers and names != self._names:
            chosen = self._chosen
            self._names = names
            self.layer.clear()
            self.layer.addItems([layers.table.title(name) for name in names])
            self.layer.setCurrentIndex(names.index(chosen) if chosen in names else 0)
        self.setEnabled(bool(names))
        self._show_edge()

    @property
    def _chosen(self) -> str:
        return self._names[self.layer.currentIndex()] if self._names else ""

    def _show_edge(self) -> None:
        edge = edges_of(self._editor.settings.get(KEY)).get(self._chosen, Edge())
        if edge != self._shown:
            self._shown = edge
            for key, number in self.numbers.items():
                number.show_value(getattr(edge, key))

    def _set(self, key: str, value: float) -> None:
        edges = edges_of(self._editor.settings.get(KEY))
        edges[self._chosen] = edges.get(self._chosen, Edge())._replace(**{key: value})
        self._editor.change({KEY: text_of(edges)})
