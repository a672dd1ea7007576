"""Poses and bundle adjustment, by COLMAP. It is large, so it loads when it is first needed."""

import ctypes
import signal
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from hinter.core import space
from hinter.core.camera import Camera, Projection

VISION_FROM_CAMERA = space.pose(np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]))  # y down, z ahead
ROBUST_PX = 1.0
RANSAC_PX = 3.0
_EYE, _SECOND_EYE = 1, 2


class Bundle(NamedTuple):
    """Each sighting is of one point from one pose.

    A network's depth counts as the view of a second eye, `baseline` to the right of the first. So
    points with no parallax keep their guessed distances, and those with parallax soon forget them.
    """

    lens: Projection
    poses: Sequence[np.ndarray]  # world-from-camera
    fixed: Sequence[bool]
    points: np.ndarray
    seen_from: np.ndarray
    seen_point: np.ndarray
    pixels: np.ndarray
    inverse_depths: np.ndarray  # along the axis. NaN where the sighting has no guess
    baseline: float


# Unlike the signal module, these work on any thread.
_get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
_set_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    ("PyOS_setsig", ctypes.pythonapi)
)


@cache
def colmap() -> Any:
    """Its logger would take SIGTERM over, and end Hinter with a file half written."""
    handler = _get_handler(signal.SIGTERM)
    import pycolmap

    _set_handler(signal.SIGTERM, handler)
    pycolmap.logging.minloglevel = pycolmap.logging.FATAL
    return pycolmap


def errors_px(camera: Camera, points: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return np.linalg.norm(camera.pixels(points) - pixels, axis=1)


def refined(guess: Camera, points: np.ndarray, pixels: np.ndarray) -> Camera:
    """The camera near the guess that sees the points at those pixels, outliers apart."""
    options = colmap().AbsolutePoseRefinementOptions()
    options.max_num_iterations, options.loss_function_scale = 8, ROBUST_PX
    start, every = _rigid(guess.world_from_camera), np.ones(len(points), bool)
    lens = _pinhole(guess.projection)
    found = colmap().refine_absolute_pose(start, pixels, points, every, lens, options)
    return Camera(guess.projection, _pose(found["cam_from_world"])) if found else guess


def located(lens: Projection, points: np.ndarray, pixels: np.ndarray) -> Camera | None:
    """The same with no guess, by RANSAC."""
    options = colmap().AbsolutePoseEstimationOptions()
    options.ransac.max_error, options.ransac.max_num_trials = RANSAC_PX, 300
    options.ransac.min_num_trials = 30
    colmap().set_random_seed(0)
    found = colmap().estimate_and_refine_absolute_pose(pixels, points, _pinhole(lens), options)
    return Camera(lens, _pose(found["cam_from_world"])) if found else None


def adjusted(bundle: Bundle, iterations: int, tolerance: float, finds_lens: bool) -> Bundle:
    """With the poses, points and perhaps the focal length that fit the sightings best."""
    model, point_ids = _model_of(bundle)
    config = colmap().BundleAdjustmentConfig()
    for image_id in model.images:
        config.add_image(image_id)
    for frame_id in np.flatnonzero(bundle.fixed) + 1:
        config.set_constant_rig_from_world_pose(frame_id)
    options = colmap().BundleAdjustmentOptions()
    options.refine_focal_length, options.refine_sensor_from_rig = finds_lens, False
    options.refine_extra_params = options.print_summary = False
    ceres = getattr(options, "ceres", options)  # 3.12, the last for Intel Macs, has them at the top
    ceres.loss_function_type = colmap().LossFunctionType.CAUCHY
    ceres.loss_function_scale = ROBUST_PX
    solver = ceres.solver_options
    solver.max_num_iterations, solver.function_tolerance = iterations, tolerance
    solver.num_threads = 1
    colmap().create_default_bundle_adjuster(options, config, model).solve()
    return bundle._replace(
        lens=bundle.lens.with_focal(model.camera(_EYE).focal_length),
        poses=[_pose(model.frame(i + 1).rig_from_world) for i in range(len(bundle.poses))],
        points=np.array([model.point3D(point_id).xyz for point_id in point_ids]),
    )


def _model_of(bundle: Bundle) -> tuple[Any, list[int]]:
    """A rig of two eyes, a frame for each pose, and the ids that COLMAP gave the points."""
    pycolmap = colmap()
    model, rig = pycolmap.Reconstruction(), pycolmap.Rig(rig_id=1)
    eyes = [_pinhole(bundle.lens, camera_id) for camera_id in (_EYE, _SECOND_EYE)]
    rig.add_ref_sensor(eyes[0].sensor_id)
    rig.add_sensor(eyes[1].sensor_id, pycolmap.Rigid3d(np.c_[np.eye(3), (-bundle.baseline, 0, 0)]))
    for eye in eyes:
        model.add_camera(eye)
    model.add_rig(rig)

    disparities_px = bundle.lens.focal_px * bundle.baseline * bundle.inverse_depths
    second_pixels = bundle.pixels - disparities_px[:, None] * (1, 0)
    tracks = [pycolmap.Track() for _ in bundle.points]
    for index, pose in enumerate(bundle.poses):
        frame = pycolmap.Frame(frame_id=index + 1, rig_id=1, rig_from_world=_rigid(pose))
        images = []
        for eye, pixels in zip(eyes, (bundle.pixels, second_pixels), strict=True):
            own = (bundle.seen_from == index) & np.isfinite(pixels[:, 0])
            image_id = 2 * index + eye.camera_id
            image = pycolmap.Image(str(image_id), pixels[own], eye.camera_id, image_id)
            image.frame_id = frame.frame_id
            frame.add_data_id(image.data_id)
            images.append(image)
            for place, point in enumerate(bundle.seen_point[own].tolist()):
                tracks[point].add_element(image_id, place)
        model.add_frame(frame)
        for image in images:
            model.add_image(image)
    return model, [model.add_point3D(*both) for both in zip(bundle.points, tracks, strict=True)]


def _pinhole(lens: Projection, camera_id: int = _EYE) -> Any:
    width, height = lens.size
    values = [lens.focal_px, *lens.pixel_from_ray[:2, 1]]
    return colmap().Camera(
        camera_id=camera_id, model="SIMPLE_PINHOLE", width=width, height=height, params=values
    )


def _rigid(world_from_camera: np.ndarray) -> Any:
    return colmap().Rigid3d((VISION_FROM_CAMERA @ space.inverse(world_from_camera))[:3])


def _pose(vision_from_world: Any) -> np.ndarray:
    matrix = vision_from_world.matrix()
    return space.inverse(space.pose(matrix[:, :3], matrix[:, 3])) @ VISION_FROM_CAMERA
