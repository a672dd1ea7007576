"""Lays the selected picture, video or text flat on the wall, floor or screen under the pointer."""

from PySide6.QtCore import Qt

from hinter.core.errors import HinterError
from hinter.editing import standing
from hinter.editing.editor import Edit
from hinter.editing.placement import placed_in_view
from hinter.editing.surfaces import laid_flat
from hinter.scene.objects.card import Card
from hinter.ui.tools.tool import Outcome, PointerEvent, Tool


class LayFlatTool(Tool):
    title = "Lay flat on a surface"
    tip = "Click a wall, a floor or a screen. A picture, a video or text then lies flat on it"
    icon = "wall"
    label = "Lay flat"
    keys = "W"
    places_objects = True
    needs_ground = True

    def hover(self, event: PointerEvent) -> Qt.CursorShape:
        is_surface = standing.can_stand_at(event.state, event.place)
        return Qt.CursorShape.CrossCursor if is_surface else Qt.CursorShape.ForbiddenCursor

    def press(self, event: PointerEvent) -> Outcome:
        self.check_depth(event.state)
        if not standing.can_stand_at(event.state, event.place):
            raise HinterError("Nothing can lie on the sky")
        scene = self.editor.scene
        card = self._chosen()
        if card.anchor != "ground":
            card = placed_in_view(card, event.state, "ground", scene, event.place)
        self.editor.select(card.id)
        laid = laid_flat(card, event.state, event.place)
        return Edit(scene.replaced(card.id, laid), gesture=object())

    def _chosen(self) -> Card:
        """The selected card, or with nothing selected the newest."""
        scene = self.editor.scene
        cards = [obj for obj in scene.objects if isinstance(obj, Card)]
        chosen = scene.find(self.editor.selected) or next(reversed(cards), None)
        if not isinstance(chosen, Card):
            raise HinterError("Only a picture, a video or text can lie flat. Add or select one")
        return chosen
