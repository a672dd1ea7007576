"""The side panel's smaller pages: the foreground, the look, and the network."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from hinter.editing.editor import Editor
from hinter.scene.settings import DECLARED, STEPS
from hinter.ui.actions import remark, row_of
from hinter.ui.controllers.model_help import ModelHelp
from hinter.ui.controllers.picking import Picking
from hinter.ui.panels.edges import EdgeRows
from hinter.ui.panels.page import PanelPage
from hinter.ui.panels.picks import PickList
from hinter.ui.panels.rows import Rows
from hinter.ui.view.view import View

ABOUT_PICKS = (
    "Hinter finds people and the skyline by itself. Pick anything else that is to be in front."
)
ABOUT_LAG = "Slow the network, and press Compare to see what Hinter does about its lag."


def _keys_in(group: str) -> list[str]:
    return [key for key in DECLARED if key.startswith(f"{group}.")]


class SettingsPage(PanelPage):
    """A page whose sections hold settings."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.rows: list[Rows] = []

    def add_settings(self, title: str, keys: Sequence[str], *more: QWidget) -> None:
        self.rows.append(Rows(self._editor, keys))
        self.add_section(title, self.rows[-1], *more, opened=True)

    def refresh(self, in_effect: Mapping[str, Any], everything: bool = False) -> None:
        for rows in self.rows:
            rows.refresh(in_effect, everything)


class ForegroundPage(SettingsPage):
    def __init__(self, editor: Editor, view: View, picking: Picking) -> None:
        super().__init__(editor)
        self._view = view
        self.picks = PickList(editor, picking)
        self.edges = EdgeRows(editor)
        self.add_section("Picks", remark(ABOUT_PICKS), self.picks, opened=True)
        self.add_section("Edges", self.edges, opened=True)
        distances = "occlusion.person_distance_m", "occlusion.skyline_distance_m"
        self.add_settings("Distances", distances)
        self.column.addStretch()

    def refresh(self, in_effect: Mapping[str, Any], everything: bool = False) -> None:
        super().refresh(in_effect, everything)
        self.picks.refresh()
        self.edges.refresh(self._view.state)


class LookPage(SettingsPage):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.add_settings("Background", ("scene.background", "scene.blur"))
        self.add_settings("Light", [key for key in _keys_in("light") if key != "light.time"])
        self.add_settings("Camera", ("camera.fov_deg", "source.mirror", *_keys_in("effects")))
        self.column.addStretch()


class NetworkPage(SettingsPage):
    def __init__(self, editor: Editor, helps: ModelHelp) -> None:
        super().__init__(editor)
        self.add_settings(
            "Network",
            [key for key in _keys_in("model") if key != "model.slow_s"],
            row_of(helps.compare, helps.choose_classes, helps.set_up, None),
        )
        self.add_settings(
            "Lag", ("model.slow_s", "occlusion.timing", "view.tint"), remark(ABOUT_LAG)
        )
        steps = "enabled", "threshold", "softness", *STEPS, "unmix"
        self.add_settings("From its result to a pixel", [f"occlusion.{name}" for name in steps])
        self.column.addStretch()
