"""Faces of more than three corners as triangles."""

import mapbox_earcut
import numpy as np

BATCH = 200_000  # corners


def fans(polygons: np.ndarray) -> np.ndarray:
    """From N × corners to N × triangles × 3."""
    firsts = np.broadcast_to(polygons[:, :1], polygons[:, 2:].shape)
    return np.stack([firsts, polygons[:, 1:-1], polygons[:, 2:]], axis=2)


def triangulated(points: np.ndarray, polygons: np.ndarray) -> np.ndarray:
    """As `fans`, but a face that its fan would spill over is cut up properly."""
    triangles, step = fans(polygons), 1 + BATCH // polygons.shape[1]
    for start in range(0, len(polygons), step) if polygons.shape[1] > 3 else ():
        corners = points[polygons[start : start + step]]
        spokes = corners[:, 1:] - corners[:, :1]
        areas = np.cross(spokes[:, :-1], spokes[:, 1:])
        normals = areas.sum(axis=1)
        for index in np.flatnonzero((np.einsum("nta,na->nt", areas, normals) < 0).any(axis=1)):
            cut = polygons[start + index][_ears(corners[index], normals[index])]
            triangles[start + index] = polygons[start + index, 0]  # any spare ones have no area
            triangles[start + index, : len(cut)] = cut
    return triangles


def _ears(corners: np.ndarray, normal: np.ndarray) -> np.ndarray:
    flat = np.delete(corners, np.abs(normal).argmax(), axis=1).astype(np.float64)
    ends = np.array([len(flat)], np.uint32)
    ears = mapbox_earcut.triangulate_float64(np.ascontiguousarray(flat), ends).reshape(-1, 3)
    first, second, third = corners[ears.T]
    is_reversed = np.cross(second - first, third - first).sum(axis=0) @ normal < 0
    return ears[:, ::-1] if is_reversed else ears
