"""Which passes a scene needs. The window runs them behind the picture, and a command first."""

from hinter.clip.clip_analysis import Pass
from hinter.clip.picks.pick_pass import PickPass
from hinter.clip.rotation import RotationPass
from hinter.clip.solve import SolvePass
from hinter.clip.stereo import StereoPass
from hinter.pipeline.requests import can_be_solved
from hinter.scene.picks import picked_layers
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.source import Source


def passes_for(
    scene: Scene, settings: Settings, source: Source, follows_travel: bool = False
) -> list[Pass]:
    """Where two give a matte of the same name, the later wins."""
    passes: list[Pass] = []
    if can_be_solved(source, settings):
        if "world" in scene.anchors:
            passes.append(RotationPass.of(settings))
        if follows_travel:
            passes.append(StereoPass(SolvePass.of(settings)))
    if not source.live:
        picked = picked_layers(scene.shot(settings.source.name).picks)
        passes += [PickPass(name, layer.prompts) for name, layer in picked.items()]
    return passes
