"""Which passes a scene needs. The window runs them behind the picture, and a command first."""

from hinter.clip.clip_analysis import Pass
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.source import Source


def passes_for(scene: Scene, settings: Settings, source: Source) -> list[Pass]:
    """Where two give a matte of the same name, the later wins."""
    passes: list[Pass] = []
    return passes
