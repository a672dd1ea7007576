"""glTF's tree of nodes, posed by its animations and skins."""

from collections.abc import Callable, Sequence

import numpy as np

from hinter.loaders.gltf_animation import played_together, read_clips
from hinter.loaders.gltf_file import Gltf
from hinter.loaders.mesh import Part, Placement

MAX_NODES = 20_000
MAX_JOINTS = 1024
AT_REST = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def shown_nodes(gltf: Gltf) -> list[int]:
    """Those of the file's default scene."""
    parents = _parents(gltf)
    roots = [node for node, parent in enumerate(parents) if parent < 0]
    if gltf.json.get("scenes"):
        roots = gltf.item("scenes", gltf.json.get("scene", 0)).get("nodes", ())
    return _descending(gltf, list(dict.fromkeys(roots)))


def _parents(gltf: Gltf) -> list[int]:
    nodes = gltf.json.get("nodes", ())
    if len(nodes) > MAX_NODES:
        raise ValueError(f"it has over the limit of {MAX_NODES:,} nodes")
    parents = [-1] * len(nodes)
    for parent, node in enumerate(nodes):
        for child in node.get("children", ()):
            gltf.item("nodes", child)
            parents[child] = parent
    return parents


def _descending(gltf: Gltf, roots: list[int]) -> list[int]:
    """Parents come before their children."""
    order = list(roots)
    for node in order:
        order += gltf.item("nodes", node).get("children", ())
        if len(order) > len(gltf.json["nodes"]):
            raise ValueError("its nodes form a loop, or one has two parents")
    return order


class Nodes:
    def __init__(self, gltf: Gltf, shown: list[int], parts_of: Callable[[int], list[Part]]) -> None:
        nodes = gltf.json.get("nodes", ())
        self.clips, self._parents = read_clips(gltf), _parents(gltf)
        self._usual = played_together(self.clips)
        self._order = _descending(gltf, [n for n, parent in enumerate(self._parents) if parent < 0])
        if len(self._order) != len(nodes):
            raise ValueError("its nodes form a loop, or one has two parents")
        self._rest = {
            path: np.array([n.get(path, usual) for n in nodes], float).reshape(
                len(nodes), len(usual)
            )
            for path, usual in AT_REST.items()
        }
        self._fixed = {
            index: np.array(node["matrix"], float).reshape(4, 4).T
            for index, node in enumerate(nodes)
            if "matrix" in node
        }
        self._drawn = [
            (n, part) for n in shown if "mesh" in nodes[n] for part in parts_of(nodes[n]["mesh"])
        ]
        self._skins: dict[int, tuple[list[int], np.ndarray]] = {}
        self._weights: dict[int, np.ndarray] = {}
        for index, part in self._drawn:
            node = nodes[index]
            if "skin" in node and "joints" in part.vertices:
                self._skins[index] = skin = self._skins.get(index) or _skin(gltf, node["skin"])
                if (
                    not 0
                    <= part.vertices["joints"].min()
                    <= part.vertices["joints"].max()
                    < len(skin[0])
                ):
                    raise ValueError("a vertex names a joint that its skin lacks")
            given = node.get("weights") or gltf.item("meshes", node["mesh"]).get("weights") or ()
            self._weights[index] = np.array(given, float).ravel()
        self._still = self._placed({})

    def posed(self, clip: str | None, time_s: float) -> Sequence[Placement]:
        clips = self._usual if clip is None else [self.clips[clip]] if clip in self.clips else []
        moved = {target: value for c in clips for target, value in c.at(time_s).items()}
        return self._placed(moved) if moved else self._still

    def _placed(self, moved: dict[tuple[int, str], np.ndarray]) -> list[Placement]:
        values = {path: rows.copy() for path, rows in self._rest.items()}
        for (node, path), value in moved.items():
            if path in values:
                values[path][node] = value
        world = _matrices(**values)
        for node in self._order:
            own, parent = self._fixed.get(node, world[node]), self._parents[node]
            world[node] = own if parent < 0 else world[parent] @ own
        joints = {node: world[members] @ binds for node, (members, binds) in self._skins.items()}
        placements = []
        for node, part in self._drawn:
            weights = None
            if part.morphs:
                count = len(next(iter(part.morphs.values())))
                given = moved.get((node, "weights"), self._weights[node])[:count]
                weights = np.pad(given, (0, count - len(given))).astype(np.float32)
            if node in joints and "joints" in part.vertices:  # a skin ignores its node's place
                placements.append(Placement(part, np.eye(4), joints[node], weights))
            else:
                placements.append(Placement(part, world[node], None, weights))
        return placements


def _skin(gltf: Gltf, index: int) -> tuple[list[int], np.ndarray]:
    skin = gltf.item("skins", index)
    members = list(skin["joints"])
    if len(members) > MAX_JOINTS:
        raise ValueError(f"a skin has over the limit of {MAX_JOINTS} joints")
    for member in members:
        gltf.item("nodes", member)
    if "inverseBindMatrices" not in skin:
        return members, np.eye(4)
    binds = gltf.rows(skin["inverseBindMatrices"])[: len(members)]
    return members, binds.reshape(len(members), 4, 4).transpose(0, 2, 1)


def _matrices(translation: np.ndarray, rotation: np.ndarray, scale: np.ndarray) -> np.ndarray:
    x, y, z, w = (rotation / np.maximum(np.linalg.norm(rotation, axis=1), 1e-30)[:, None]).T
    halves = [
        [-y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, -x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, -x * x - y * y],
    ]
    matrices = np.tile(np.eye(4), (len(x), 1, 1))
    matrices[:, :3, :3] = (np.eye(3) + 2 * np.transpose(halves, (2, 0, 1))) * scale[:, None]
    matrices[:, :3, 3] = translation
    return matrices
