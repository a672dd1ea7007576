"""Writes a shot's camera, ground, points and objects as binary glTF, with all motion baked."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from hinter.core import space
from hinter.core.colour import linear_from_srgb
from hinter.loaders.mesh import Material, Part, Placement
from hinter.output.camera_path import CameraPath, add_camera
from hinter.output.gltf_writer import GLTF_AXES, GltfWriter, in_gltf_axes
from hinter.output.handoff.meshes import MeshWriter, baked
from hinter.output.handoff.shot import ObjectTrack, RecordedShot

ROLE = "hinter_role"  # a key among a node's extras, by which the Blender script finds it
AT_REST = np.eye(4)[None]
GLTF_FROM_OWN = space.pose(GLTF_AXES.T)
POINTS = 0  # a primitive's mode
GROUND_LINES = 41
GROUND_REACH = 12  # times the distance to the farthest foot
MOST_FEET = 300
CLEARANCE = 0.0005  # of that distance: what lies on the ground must not sink into it


def write_scene(path: Path, shot: RecordedShot) -> None:
    gltf = GltfWriter(shot.times_s)
    meshes = MeshWriter(gltf)
    for name, track in shot.objects.items():
        gltf.roots.append(_add_object(gltf, meshes, name, track, len(shot.poses)))

    def own(name: str, **more: object) -> int:
        title = _unused(name, shot.objects)
        return gltf.node(title, AT_REST, extras={ROLE: name.lower()}, **more)

    camera = add_camera(gltf, CameraPath(shot.times_s, np.array(shot.poses), shot.lenses[0]))
    gltf.lists["nodes"][camera] |= {
        "name": _unused("Camera", shot.objects),
        "extras": {ROLE: "camera"},
    }
    gltf.roots += [camera, own("Ground", mesh=meshes.mesh("Ground", [_ground(shot)]))]
    if len(shot.points_m):
        attributes = {
            "POSITION": gltf.accessor(shot.points_m @ GLTF_AXES, bounded=True),
            "COLOR_0": gltf.accessor(linear_from_srgb(shot.point_colours / 255)),
        }
        primitive = {"attributes": attributes, "mode": POINTS}
        cloud = gltf.add("meshes", name="Points", primitives=[primitive])
        gltf.roots.append(own("Points", mesh=cloud))
    gltf.write(path)


def _unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _add_object(
    gltf: GltfWriter, meshes: MeshWriter, name: str, track: ObjectTrack, count: int
) -> int:
    """A rigid object is one mesh. In a frame that does not show it, an object has no size."""
    latest = np.maximum(np.searchsorted(track.frames, np.arange(count), "right") - 1, 0)
    poses = in_gltf_axes(np.array(track.poses)[latest])
    poses[~np.isin(np.arange(count), track.frames), :3, :3] *= 1e-9
    by_part = [[series[i] for i in latest] for series in zip(*track.placements, strict=True)]
    if all(map(_is_rigid, by_part)):
        firsts = (series[0] for series in by_part)
        placed = (one._replace(mesh_from_part=GLTF_FROM_OWN @ one.mesh_from_part) for one in firsts)
        return gltf.node(name, poses, mesh=meshes.mesh(name, [baked(one) for one in placed]))

    children: list[int] = []
    skins: dict[bytes, int] = {}
    for number, series in enumerate(by_part, 1):
        first = series[0]
        own = GLTF_FROM_OWN @ np.array([one.mesh_from_part for one in series])
        mesh = meshes.mesh(name, [first.part], is_skinned=first.joints is not None)
        if first.joints is None:
            node = gltf.node(f"{name} {number}", own, mesh=mesh)
        else:
            # Each joint's matrix has its bind pose in it, so the joints need no tree.
            joints = own[:, None] @ np.array([one.joints for one in series])
            if (key := joints.tobytes()) not in skins:
                each = enumerate(joints.swapaxes(0, 1))
                members = [gltf.node(f"Joint {index}", series) for index, series in each]
                children.append(gltf.node(f"{name} rig", AT_REST, children=members))
                skins[key] = gltf.add("skins", joints=members, name=f"{name} rig")
            node = gltf.add("nodes", name=f"{name} {number}", mesh=mesh, skin=skins[key])
        if first.morph_weights is not None:
            gltf.animate(node, "weights", np.array([one.morph_weights for one in series]))
        children.append(node)
    return gltf.node(name, poses, children=children)


def _is_rigid(series: Sequence[Placement]) -> bool:
    first = series[0]
    if first.joints is not None or first.morph_weights is not None:
        return False
    return all(np.allclose(one.mesh_from_part, first.mesh_from_part) for one in series)


def _ground(shot: RecordedShot) -> Part:
    """A wide sheet that passes under every foot, and is finest around them."""
    eye_m = shot.poses[0][:3, 3]
    feet_m = np.unique(np.round(shot.feet_m or [eye_m * (1, 1, 0)], 3), axis=0)
    feet_m = feet_m[:: 1 + len(feet_m) // MOST_FEET]
    distance_m = max(np.linalg.norm(feet_m - eye_m, axis=1).max(), 0.1)
    steps = np.sinh(np.linspace(-5, 5, GROUND_LINES)) / np.sinh(5) * GROUND_REACH * distance_m
    level_m = np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2) + feet_m[:, :2].mean(axis=0)
    apart = np.linalg.norm(level_m[:, None] - feet_m[:, :2], axis=2) / distance_m
    weights = (apart + 0.01) ** -6
    heights_m = weights @ feet_m[:, 2] / weights.sum(axis=1) - CLEARANCE * distance_m
    corners = np.arange(GROUND_LINES**2).reshape(GROUND_LINES, -1)[:-1, :-1].reshape(-1, 1)
    cell = np.array([0, 1, GROUND_LINES + 1, 0, GROUND_LINES + 1, GROUND_LINES])
    return Part(
        vertices={"position": np.c_[level_m, heights_m] @ GLTF_AXES},
        triangles=(corners + cell).reshape(-1, 3),
        material=Material(colour=(0.2, 0.2, 0.2, 1.0), roughness=1.0),
    )
