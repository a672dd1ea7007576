"""Hands a shot to other programs: `hinter handoff`, and the same in the window's export."""

import logging
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from hinter.compose.packet import RenderPacket
from hinter.compose.probing import distance_map_m
from hinter.compose.state import FrameState
from hinter.core import inputs
from hinter.core.camera import Projection
from hinter.core.colour import linear_from_srgb
from hinter.core.errors import HinterError
from hinter.core.layers import DEPTH, PERSON, SKY
from hinter.core.progress import Progress
from hinter.output.bars import picture_box_in
from hinter.output.handoff.blender import write_blender_script
from hinter.output.handoff.scene_glb import write_scene
from hinter.output.handoff.shot import FIRST_FRAME, RecordedShot
from hinter.output.handoff.usd import write_usda
from hinter.output.stills.exr import write_exr
from hinter.output.stills.frame_folder import FrameFolder
from hinter.render.renderer import Renderer, offscreen_renderer
from hinter.render.triangles import shape_of
from hinter.runtime.offline.export import Job, composed, framed, run
from hinter.runtime.offline.frames import kept_if_cut
from hinter.runtime.offline.mattes import matte_of

FOOTAGE = "footage"
SCENE, CAMERA, SCRIPT = "scene.glb", "camera.usda", "open_in_blender.py"
FRAME_STEM = re.compile(r"shot\.[0-9]{4,}")
SKY_M = 1e10  # as Blender has it, since compositors fail on infinity
LINEAR = linear_from_srgb(np.arange(256) / 255).astype(np.float32)
PLAIN = {"view.mode": "composite", "view.compare": False, "view.overlay": False}
log = logging.getLogger(__name__)


@inputs.guarded()
def run_handoff(job: Job, progress: Progress, cutouts: Sequence[Job] = ()) -> None:
    """The job's output is a folder. `cutouts` are run after it."""
    folder = job.out
    if folder.exists() and not folder.is_dir():
        raise HinterError(f"Cannot write in {folder}: it is a file, not a folder")
    layers = [one.cutout for one in cutouts if one.cutout]
    job = replace(job, settings=job.settings.changed(PLAIN), layers=(DEPTH, SKY, PERSON, *layers))
    with ExitStack() as stack:
        files = [folder / name for name in (SCENE, CAMERA, SCRIPT, FOOTAGE)]
        played = stack.enter_context(composed(job, progress, "Handing off", files, layers))
        if played.first.frame.intrinsics.spherical:
            raise HinterError("A panorama cannot be handed off: glTF and USD have no such camera")
        _tell_of_the_camera(played.first)
        renderer = stack.enter_context(offscreen_renderer())
        exrs = stack.enter_context(_frame_folder(folder, ".exr"))
        plates = stack.enter_context(_frame_folder(folder / FOOTAGE, ".png"))
        shot = RecordedShot(played.source.rate_hz, shape_of)
        packets = stack.enter_context(kept_if_cut(played.source, played.packets))
        for number, (state, packet) in enumerate(packets, FIRST_FRAME):
            plate = renderer.image(replace(packet, items=()))
            plates.write(f"shot.{number}", framed(job, state, plate))
            write_exr(exrs.path_for(f"shot.{number}"), _channels(job, renderer, state, packet))
            shot.add(state, packet, _lens_of(job, state, packet))
            played.advance()
        write_scene(folder / SCENE, shot)
        write_usda(folder / CAMERA, shot)
        write_blender_script(folder / SCRIPT, shot)
    for cutout in cutouts:
        run(cutout, progress)


def _frame_folder(folder: Path, suffix: str) -> FrameFolder:
    earlier = [path for path in folder.glob(f"*{suffix}") if FRAME_STEM.fullmatch(path.stem)]
    for path in earlier:
        inputs.refuse_to_replace(path)
    return FrameFolder(folder, suffix, [path.stem for path in earlier])


def _tell_of_the_camera(first: FrameState) -> None:
    if not (first.analysis.pose_estimate or first.scene.standing):
        log.info("the camera only turns, as in the export. With a standing object it travels too")
    if DEPTH not in first.analysis.layers.masks:
        log.warning("The model gives no depth, so nothing real is in the EXRs' Z")


def _channels(
    job: Job, renderer: Renderer, state: FrameState, packet: RenderPacket
) -> dict[str, np.ndarray]:
    """In linear light: footage × shadow × (1 − A) + RGB is the export's picture."""

    def fitted(values: np.ndarray) -> np.ndarray:
        return framed(job, state, values, blank=True)

    alone = packet.styled(mode="objects", cast_shadows=False)
    objects = fitted(renderer.image(alone, with_alpha=True))
    alpha = objects[..., 3] / np.float32(255)
    kept = 255 - fitted(255 - renderer.shadows(packet))
    channels = {"A": alpha}
    for index, name in enumerate("RGB"):
        channels[name] = LINEAR[objects[..., index]] * alpha
        channels[f"shadow.{name}"] = LINEAR[kept[..., index]]
    for name in packet.occlusion.layers:
        if packet.occlusion.table.spec(name).is_mask:
            channels[f"{name}.A"] = fitted(matte_of(renderer, packet, name)) / np.float32(255)
    depth_m = fitted(_depth_m(packet))
    halves = {name: values.astype(np.float16) for name, values in channels.items()}
    return halves | {"Z": np.where((depth_m > 0) & (depth_m < SKY_M), depth_m, np.float32(SKY_M))}


def _depth_m(packet: RenderPacket) -> np.ndarray:
    """The real scene's, along the camera's axis, as the packet's output shows it."""
    (left, top, width, height), size, mirrored = packet.view
    distances_m = distance_map_m(packet.at_size(packet.camera.projection.size))
    across, down = width / size[0], height / size[1]
    warp = np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2]])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    shown_m = cv2.warpAffine(distances_m, warp, size, None, flags, cv2.BORDER_REPLICATE)
    # The cosine changes slowly, so a few rays serve the whole picture.
    places = (np.dstack(np.meshgrid(range(256), range(256))).reshape(-1, 2) + 0.5) / 256
    cosines = packet.projection.rays_at(places)[:, 1].reshape(256, 256).astype(np.float32)
    return shown_m[:, :: -1 if mirrored else 1] * cv2.resize(cosines, size)


def _lens_of(job: Job, state: FrameState, packet: RenderPacket) -> Projection:
    """For the picture that `framed` makes."""
    lens = packet.projection
    if not job.size and job.settings.output.framing != "source":
        return lens
    size = job.size or state.frame.file_size
    if not (box := picture_box_in(state.frame, size)):
        return lens
    left = size[0] - box.left - box.width if state.mirrored else box.left
    return lens.cropped((-left, -box.top, *size))
