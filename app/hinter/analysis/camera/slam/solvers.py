"""Poses and bundle adjustment, by COLMAP. It is large, so it loads when it is first needed."""

import ctypes
import signal
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from hinter.core import space
from hinter.core.camera import Camera, Projection

VISION_FROM_CAMERA = space.pose(np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]))  # y down, z ahead
ROBUST_PX = 1.0
RANSAC_PX = 3.0
_REAL_VIEW = 1
_VIRTUAL_VIEW = 2


class Bundle(NamedTuple):
    """Each observation is of one point from one pose.

    The depth prior counts as a virtual stereo view, `baseline` to the right of the real one. So
    points with no parallax keep the prior's distances, and those with parallax soon forget them.
    """

    lens: Projection
    poses: Sequence[np.ndarray]  # world-from-camera
    fixed: Sequence[bool]
    points: np.ndarray
    seen_from: np.ndarray
    seen_point: np.ndarray
    pixels: np.ndarray
    inverse_depths: np.ndarray  # along the axis. NaN where the observation has no prior
    baseline: float


class Effort(NamedTuple):
    iterations: int
    tolerance: float  # the share by which the cost must fall, to go on
    drops_priors: bool = False  # of points with parallax. In a short bundle they hold the scale
    finds_focal: bool = False
    finds_distortion: bool = False

    @property
    def finds_lens(self) -> bool:
        return self.finds_focal or self.finds_distortion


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


def reprojection_errors_px(camera: Camera, points: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    return np.linalg.norm(camera.pixels(points) - pixels, axis=1)


def refine_pose(guess: Camera, points: np.ndarray, pixels: np.ndarray) -> Camera:
    """The camera near the guess that sees the points at those pixels, outliers apart."""
    options = colmap().AbsolutePoseRefinementOptions()
    options.max_num_iterations = 8
    options.loss_function_scale = ROBUST_PX
    start = _rigid(guess.world_from_camera)
    every = np.ones(len(points), bool)
    lens = _colmap_camera(guess.projection)
    found = colmap().refine_absolute_pose(start, pixels, points, every, lens, options)
    return Camera(guess.projection, _pose(found["cam_from_world"])) if found else guess


def estimate_pose(lens: Projection, points: np.ndarray, pixels: np.ndarray) -> Camera | None:
    """The camera that sees the points at those pixels, with no guess: PnP in RANSAC."""
    options = colmap().AbsolutePoseEstimationOptions()
    options.ransac.max_error = RANSAC_PX
    options.ransac.max_num_trials = 300
    options.ransac.min_num_trials = 30
    colmap().set_random_seed(0)
    found = colmap().estimate_and_refine_absolute_pose(
        pixels, points, _colmap_camera(lens), options
    )
    return Camera(lens, _pose(found["cam_from_world"])) if found else None


def adjust_bundle(bundle: Bundle, effort: Effort) -> Bundle:
    """With the poses, points and perhaps the lens that fit the observations best."""
    model, point_ids = _model_of(bundle, effort.finds_distortion)
    config = colmap().BundleAdjustmentConfig()
    for image_id in model.images:
        config.add_image(image_id)
    for frame_id in np.flatnonzero(bundle.fixed) + 1:
        config.set_constant_rig_from_world_pose(frame_id)
    options = colmap().BundleAdjustmentOptions()
    options.refine_focal_length = effort.finds_focal
    options.refine_extra_params = effort.finds_distortion
    options.refine_sensor_from_rig = options.print_summary = False
    ceres = getattr(options, "ceres", options)  # 3.12, the last for Intel Macs, has them at the top
    ceres.loss_function_type = colmap().LossFunctionType.CAUCHY
    ceres.loss_function_scale = ROBUST_PX
    solver = ceres.solver_options
    solver.max_num_iterations = effort.iterations
    solver.function_tolerance = effort.tolerance
    solver.num_threads = 1
    colmap().create_default_bundle_adjuster(options, config, model).solve()
    focal_px, _, _, *extra = model.camera(_REAL_VIEW).params.tolist()
    return bundle._replace(
        lens=replace(bundle.lens.with_focal(focal_px), distortion=extra[0] if extra else 0.0),
        poses=[_pose(model.frame(i + 1).rig_from_world) for i in range(len(bundle.poses))],
        points=np.array([model.point3D(point_id).xyz for point_id in point_ids]),
    )


def _model_of(bundle: Bundle, may_distort: bool) -> tuple[Any, list[int]]:
    """A rig of the two views, a frame for each pose, and the ids that COLMAP gave the points."""
    pycolmap = colmap()
    model = pycolmap.Reconstruction()
    rig = pycolmap.Rig(rig_id=1)
    views = [_colmap_camera(bundle.lens, one, may_distort) for one in (_REAL_VIEW, _VIRTUAL_VIEW)]
    rig.add_ref_sensor(views[0].sensor_id)
    rig.add_sensor(views[1].sensor_id, pycolmap.Rigid3d(np.c_[np.eye(3), (-bundle.baseline, 0, 0)]))
    for view in views:
        model.add_camera(view)
    model.add_rig(rig)

    disparities_px = bundle.lens.focal_px * bundle.baseline * bundle.inverse_depths
    ideal_pixels = bundle.pixels
    if bundle.lens.distortion:
        ideal_pixels = bundle.lens.ideal.pixels(bundle.lens.rays(bundle.pixels))
    x, y = (ideal_pixels - disparities_px[:, None] * (1, 0)).T
    virtual_pixels = np.column_stack(bundle.lens.distorted(x, y))
    tracks = [pycolmap.Track() for _ in bundle.points]
    for index, pose in enumerate(bundle.poses):
        frame = pycolmap.Frame(frame_id=index + 1, rig_id=1, rig_from_world=_rigid(pose))
        images = []
        for view, pixels in zip(views, (bundle.pixels, virtual_pixels), strict=True):
            own = (bundle.seen_from == index) & np.isfinite(pixels[:, 0])
            image_id = 2 * index + view.camera_id
            image = pycolmap.Image(str(image_id), pixels[own], view.camera_id, image_id)
            image.frame_id = frame.frame_id
            frame.add_data_id(image.data_id)
            images.append(image)
            for place, point in enumerate(bundle.seen_point[own].tolist()):
                tracks[point].add_element(image_id, place)
        model.add_frame(frame)
        for image in images:
            model.add_image(image)
    return model, [model.add_point3D(*both) for both in zip(bundle.points, tracks, strict=True)]


def _colmap_camera(lens: Projection, camera_id: int = _REAL_VIEW, may_distort: bool = False) -> Any:
    """This is the one place that names COLMAP's camera model."""
    width, height = lens.size
    values = [lens.focal_px, *lens.pixel_from_ray[:2, 1]]
    model = "SIMPLE_PINHOLE"
    if lens.distortion or may_distort:
        model = "SIMPLE_RADIAL"
        values.append(lens.distortion)
    return colmap().Camera(
        camera_id=camera_id, model=model, width=width, height=height, params=values
    )


def _rigid(world_from_camera: np.ndarray) -> Any:
    return colmap().Rigid3d((VISION_FROM_CAMERA @ space.inverse(world_from_camera))[:3])


def _pose(vision_from_world: Any) -> np.ndarray:
    matrix = vision_from_world.matrix()
    return space.inverse(space.pose(matrix[:, :3], matrix[:, 3])) @ VISION_FROM_CAMERA
