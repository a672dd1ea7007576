"""The three workspaces, and which of them what is opened leads to."""

from enum import Enum
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QActionGroup

from hinter.inference.catalogue import DEFAULT_MODEL
from hinter.ui.actions import action
from hinter.ui.bridge import SessionBridge

OWN_NETWORKS = {DEFAULT_MODEL, "precise"}  # Choosing one of these is part of making a video.


class Workspace(Enum):
    CREATE = "Create", "create", "Put titles and 3D objects behind real things"
    FARM = "Wind farm", "turbine", "See a planned wind farm from a real viewpoint"
    MODELS = "Models", "network", "Try a network, and see its masks and timings"

    def __init__(self, title: str, icon: str, tip: str) -> None:
        self.title = title
        self.icon = icon
        self.tip = tip


class Workspaces(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, bridge: SessionBridge) -> None:
        super().__init__(parent)
        self._editor = bridge.editor
        self._settings = self._editor.settings
        self._objects = self._editor.scene.objects
        self.current = Workspace.CREATE
        self.switches = {}
        group = QActionGroup(self)
        for number, one in enumerate(Workspace, 1):
            show = partial(self.show, one)
            made = action(self, one.title, show, f"Alt+{number}", one.icon, one.tip)
            made.setCheckable(True)
            self.switches[one] = group.addAction(made)
        self.switches[self.current].setChecked(True)
        bridge.settings_changed.connect(self._follow, Qt.ConnectionType.QueuedConnection)

    def show(self, workspace: Workspace) -> None:
        self.switches[workspace].setChecked(True)
        if workspace is not self.current:
            self.current = workspace
            self.changed.emit()

    def begin(self) -> None:
        """Shows the one that suits what Hinter starts with."""
        self._settings = self._editor.settings
        self._objects = self._editor.scene.objects
        if self._editor.scene.farm:
            self.show(Workspace.FARM)
        elif set(self._settings.model.names) - OWN_NETWORKS and not self._editor.scene_file:
            self.show(Workspace.MODELS)

    def _follow(self) -> None:
        """A video or a photo leads nowhere, since each workspace has a use for one."""
        before, objects_before = self._settings, self._objects
        self._settings = now = self._editor.settings
        self._objects = self._editor.scene.objects
        is_another_scene = now.scene.name != before.scene.name and self._objects != objects_before
        has_new_terrain = now.farm.terrain not in ("", before.farm.terrain)
        if has_new_terrain or (is_another_scene and self._editor.scene.farm):
            self.show(Workspace.FARM)
        elif is_another_scene and (self._editor.scene_file or self.current is Workspace.FARM):
            self.show(Workspace.CREATE)
        elif set(now.model.names) - set(before.model.names) - OWN_NETWORKS:
            self.show(Workspace.MODELS)
