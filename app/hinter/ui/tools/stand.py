"""Click to place: stands the selected object on what is under the pointer."""

from collections.abc import Sequence

from PySide6.QtCore import Qt

from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.errors import HinterError
from hinter.core.marks import Mark
from hinter.editing import standing
from hinter.editing.editor import Edit, Editor
from hinter.editing.gizmo import ring_at
from hinter.editing.placement import placed_in_view
from hinter.editing.surfaces import laid_flat, stood_up, surface_at
from hinter.scene.objects.card import Card
from hinter.scene.scene_object import Placed
from hinter.ui.tools.tool import Outcome, PointerEvent, Tool


class StandTool(Tool):
    title = "Stand on the ground"
    tip = "Click the ground or a table. The object stays there as the camera walks around it"
    icon, keys = "stand", "Ctrl+K"
    label = "Stand"
    places_objects = True
    needs_ground = True
    _place: standing.Place | None = None
    _gesture: object = None

    def hover(self, event: PointerEvent) -> Qt.CursorShape:
        self._place = event.place
        can_stand = standing.can_stand_at(event.state, event.place)
        return Qt.CursorShape.CrossCursor if can_stand else Qt.CursorShape.ForbiddenCursor

    def press(self, event: PointerEvent) -> Outcome:
        self.check_depth(event.state)
        if not standing.can_stand_at(event.state, event.place):
            raise HinterError("Nothing can stand on the sky")
        object_to_place(self.editor)
        self._gesture = object()
        return self.drag(event)

    def drag(self, event: PointerEvent) -> Outcome:
        self._place, state, scene = event.place, event.state, self.editor.scene
        if not (self._gesture and standing.can_stand_at(state, event.place)):
            return None
        obj = object_to_place(self.editor)
        if obj.anchor == "ground":
            stood = standing.moved_to(stood_up(obj), state, event.place)
        else:
            stood = placed_in_view(obj, state, "ground", scene, event.place)
        if isinstance(stood, Card) and surface_at(state, event.place, by_lines=False).is_a_wall:
            stood = laid_flat(stood, state, event.place)
        self.editor.select(obj.id)
        return Edit(scene.replaced(obj.id, stood), gesture=self._gesture)

    def release(self) -> None:
        self._gesture = None

    def marks(self, packet: RenderPacket, state: FrameState) -> Sequence[Mark]:
        return ring_at(packet, state, self._place, self.editor.selected) if self._place else ()


def object_to_place(editor: Editor) -> Placed:
    """Returns the selected object, or else the newest."""
    placed = [obj for obj in editor.scene.objects if isinstance(obj, Placed)]
    if not placed:
        raise HinterError("There is nothing to stand there yet. Choose an object under Add")
    return editor.scene.find_placed(editor.selected) or placed[-1]
