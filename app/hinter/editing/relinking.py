"""Points a scene's objects at files that have moved."""

from pathlib import Path

from hinter.scene.scene import Scene
from hinter.scene.scene_object import SceneObject


def relinked(scene: Scene, name: str, found: Path) -> Scene:
    """Other missing files are looked for beside the one that was found."""

    def mended(obj: SceneObject) -> SceneObject:
        if obj.id == name:
            return obj.edited(file=found)
        file: Path | None = getattr(obj, "file", None)
        if file and not file.exists() and found.with_name(file.name).exists():
            return obj.edited(file=found.with_name(file.name))
        return obj

    return scene.holding(map(mended, scene.objects))
