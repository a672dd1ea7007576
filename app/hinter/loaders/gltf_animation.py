"""glTF's animations: keyed values for nodes, as functions of time."""

from typing import Any

import numpy as np

from hinter.loaders.gltf_file import Gltf

WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "weights": -1}


class Channel:
    """Follows appendix C of the glTF 2.0 specification."""

    def __init__(self, gltf: Gltf, sampler: dict[str, Any], path: str) -> None:
        self._kind = sampler.get("interpolation", "LINEAR")
        self._turns = path == "rotation"
        if self._kind not in ("LINEAR", "STEP", "CUBICSPLINE"):
            raise ValueError(f"an animation has the unknown interpolation {self._kind}")
        self.times_s = gltf.rows(sampler["input"]).astype(float).ravel()
        values = gltf.rows(sampler["output"]).astype(float)
        if not (np.isfinite(self.times_s).all() and np.isfinite(values).all()):
            raise ValueError("an animation holds values that are not numbers")
        if not len(self.times_s) or (np.diff(self.times_s) < 0).any():
            raise ValueError("an animation has no keys, or its times run backward")
        try:
            per_key = 3 if self._kind == "CUBICSPLINE" else 1
            self._keys = values.reshape(len(self.times_s), per_key, WIDTHS[path])
        except ValueError:
            raise ValueError("an animation's values do not match its times") from None

    def at(self, time_s: float) -> np.ndarray:
        times_s, middle = self.times_s, self._keys.shape[1] // 2
        after = int(np.searchsorted(times_s, time_s, "right"))
        before = max(after - 1, 0)
        if after in (0, len(times_s)) or self._kind == "STEP":
            return self._keys[before, middle]
        span_s = times_s[after] - times_s[before]
        t = (time_s - times_s[before]) / span_s
        start, end = self._keys[before, middle], self._keys[after, middle]
        if self._kind == "CUBICSPLINE":
            leaving, arriving = self._keys[before, 2], self._keys[after, 0]
            slopes = span_s * t * (1 - t) * ((1 - t) * leaving - t * arriving)
            return start + (end - start) * t * t * (3 - 2 * t) + slopes
        if self._turns:
            cosine = float(start @ end)
            end = -end if cosine < 0 else end
            if (angle := np.arccos(min(abs(cosine), 1))) > 1e-3:
                return (np.sin((1 - t) * angle) * start + np.sin(t * angle) * end) / np.sin(angle)
        return start + (end - start) * t


class Clip:
    def __init__(self, gltf: Gltf, animation: dict[str, Any]) -> None:
        self.channels: dict[tuple[int, str], Channel] = {}
        for channel in animation["channels"]:
            node, path = channel["target"].get("node"), channel["target"]["path"]
            if node is not None and path in WIDTHS:
                gltf.item("nodes", node)
                self.channels[node, path] = Channel(
                    gltf, animation["samplers"][channel["sampler"]], path
                )
        self.length_s = max((float(c.times_s[-1]) for c in self.channels.values()), default=0.0)

    def at(self, time_s: float) -> dict[tuple[int, str], np.ndarray]:
        """By node and property. The clip loops."""
        time_s = time_s % self.length_s if self.length_s > 0 else 0.0
        return {target: channel.at(time_s) for target, channel in self.channels.items()}


def read_clips(gltf: Gltf) -> dict[str, Clip]:
    clips: dict[str, Clip] = {}
    for number, animation in enumerate(gltf.json.get("animations", ()), 1):
        name = str(animation.get("name") or f"Clip {number}")
        clips[f"{name} ({number})" if name in clips else name] = Clip(gltf, animation)
    return clips


def played_together(clips: dict[str, Clip]) -> list[Clip]:
    """The first clip, and each later one that moves other nodes: exporters give each its own."""
    chosen: list[Clip] = []
    taken: set[int] = set()
    for clip in clips.values():
        if taken.isdisjoint(nodes := {node for node, _ in clip.channels}):
            chosen.append(clip)
            taken |= nodes
    return chosen
