"""What a scene needs of the analysis, and which scene suits a picture."""

from collections.abc import Collection, Mapping

import numpy as np

from hinter.analysis.camera.pose_estimate import GivenTilt
from hinter.analysis.layers.steps import MaskSteps
from hinter.analysis.people.people import PARTS
from hinter.analysis.request import AnalysisRequest, SlamRequest
from hinter.core.layers import DEPTH, LAYERS, PERSON, SKY, WATER, LayerTable
from hinter.editing.placement import is_of_a_person, share_of
from hinter.scene.background import fill_of
from hinter.scene.scene import Scene
from hinter.scene.settings import Settings
from hinter.sources.source import Source

INDOOR_SKY = 0.005  # of the frame
NOBODY = 0.002  # of the frame
FOR_TRAVEL = (DEPTH, SKY, PERSON)  # first distances, and what may move by itself


def can_be_solved(source: Source | None, settings: Settings) -> bool:
    """Whether it is a file whose camera is followed, so that it can be tracked ahead."""
    return bool(source and settings.tracking.enabled and not (source.live or source.still))


def layers_for(
    scene: Scene,
    settings: Settings,
    table: LayerTable,
    more: Collection[str] = (),
    named: Collection[str] = (),
) -> set[str]:
    """`named` are the layers that are made anyway."""
    layers = {*scene.layers_in(table), *more}
    if settings.view.mode == "depth":
        layers.add(DEPTH)
    if DEPTH in layers:  # which takes its outlines from the masks
        layers.update(name for name in table.hiders if name in named)
    if any(table[name].needs_depth for name in scene.layers_in(table) & table.keys()):
        layers.add(DEPTH)
    if scene.farm:  # the sea hides nothing before its horizon
        layers.add(WATER)
    finds_foreground = settings.farm.terrain and settings.farm.foreground
    if scene.farm and (finds_foreground or settings.farm.foreground_m):
        layers.add(DEPTH)
    if scene.anchors.intersection(PARTS) or fill_of(settings.scene.background):
        layers.add(PERSON)
    if settings.output.framing != "source" and settings.output.crop_follows == PERSON:
        layers.update({PERSON}.intersection(named))
    return layers


def request_for(
    scene: Scene,
    settings: Settings,
    layers: Collection[str],
    scales_depth: bool,
    travel: SlamRequest | None,
    table: LayerTable = LAYERS,
) -> AnalysisRequest:
    wanted = settings.occlusion
    found_fov_deg = travel.solved.found_fov_deg if travel and travel.solved else None
    return AnalysisRequest(
        frozenset(layers),
        MaskSteps(wanted.carry, wanted.panorama, wanted.extend, wanted.steady, wanted.refine),
        settings.camera.fov_deg or found_fov_deg,
        follows_camera=settings.tracking.enabled,
        marker_size_m=settings.scene.marker_size_m if "marker" in scene.anchors else None,
        eye_height_m=settings.camera.eye_height_m if scales_depth else None,
        light=any(obj.lit_by_picture for obj in scene.objects),
        slam=travel,
        layer_table=table,
        tilt=given_tilt(settings),
        distortion=travel.solved.distortion if travel and travel.solved else 0.0,
    )


def given_tilt(settings: Settings) -> GivenTilt | None:
    camera = settings.camera
    return None if camera.pitch_deg is None else GivenTilt(camera.pitch_deg, camera.roll_deg)


def suited_scene(found: Mapping[str, np.ndarray], given: Collection[str], is_live: bool) -> str:
    """`found` are the first masks, and `given` are all the layers that the models can give."""
    if DEPTH in found:
        return "room"
    if is_of_a_person(found):
        return "orbit"
    if SKY in found and (PERSON not in found or share_of(found, SKY) >= INDOOR_SKY):
        return "wind-farm"
    # There is no sky, and nobody. Before a camera, a person is likely to come.
    is_deserted = not is_live and share_of(found, PERSON) < NOBODY
    return "room" if is_deserted and DEPTH in given and PERSON in found else "orbit"
