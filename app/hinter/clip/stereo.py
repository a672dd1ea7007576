"""The pass that gives keyframes depth from parallax, and the reader of it and the solve."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from hinter.analysis.camera.keyframe_depth import KeyframeDepth
from hinter.analysis.camera.pose_estimate import AnchorPose, PoseEstimate, SolvedPose
from hinter.analysis.camera.stereo.densify import densified
from hinter.analysis.camera.trajectory import Trajectory
from hinter.analysis.stored import StoredFrame
from hinter.clip.clip_analysis import ClipAnalysis, Pass, Work
from hinter.clip.solve import SolvePass, trajectory_in
from hinter.clip.stretch import Stretch
from hinter.core.camera import Camera, Projection
from hinter.core.frame import Frame
from hinter.core.images import size_of
from hinter.core.surface_anchor import SurfaceAnchor

REMEMBERED_ANCHORS = 4000  # a drag leaves many behind


@dataclass(frozen=True)
class StereoPass(Pass):
    solve: SolvePass
    title = "Finding depth from parallax"
    version = 2
    stretch_s = SolvePass.stretch_s

    def needs(self) -> list[Pass]:
        return [self.solve]

    def run(self, work: Work) -> None:
        def frames_at(times_s: Collection[float]) -> Iterator[Frame]:
            with work.progress(self.title, len(times_s)) as advance:
                for frame in work.source.frames_at(times_s):
                    yield frame
                    advance()

        for number in work.missing():
            if not (solved := work.clip.stretch(self.solve, number)):
                continue  # the store has just been emptied, which `complete` reports
            shots = densified(trajectory_in(solved), frames_at).shots
            depths = [(i, depth) for i, shot in enumerate(shots) for depth in shot.keyframe_depths]
            with work.writing(number) as out:
                out.keep(
                    keyframes=[(shot, depth.time_s, depth.median) for shot, depth in depths],
                    poses=[depth.camera.world_from_camera for _, depth in depths],
                    lenses=[depth.camera.projection.pixel_from_ray for _, depth in depths],
                    levels=[depth.levels for _, depth in depths],
                )

    def read(self, clip: ClipAnalysis, time_s: float, frame: StoredFrame) -> StoredFrame | None:
        if not (part := _part_at(clip, self, time_s)):
            return None
        track = part.trajectory
        return replace(
            frame, solved=StoredCamera(clip, self, track.found_fov_deg, track.distortion)
        )


@dataclass(frozen=True)
class StoredCamera:
    """Reads a solve by time, from whichever stretch holds that time."""

    clip: ClipAnalysis
    of: StereoPass
    found_fov_deg: float | None = field(compare=False)
    distortion: float = field(compare=False)

    def pose_at(self, time_s: float) -> SolvedPose | None:
        if not (part := _part_at(self.clip, self.of, time_s)):
            return None
        found = part.trajectory.pose_at(time_s)
        return found._replace(shot=part.shot_ids[found.shot])

    def at(
        self, time_s: float, lens: Projection, anchors: Collection[SurfaceAnchor] = ()
    ) -> PoseEstimate | None:
        if not (part := _part_at(self.clip, self.of, time_s)):
            return None
        estimate = part.trajectory.at(time_s, lens)
        poses = {anchor: self._pose_of(anchor, lens) for anchor in anchors}
        return replace(
            estimate,
            shot=part.shot_ids[estimate.shot],
            anchor_poses={anchor: pose for anchor, pose in poses.items() if pose},
        )

    def _pose_of(self, anchor: SurfaceAnchor, lens: Projection) -> AnchorPose | None:
        if not (part := _part_at(self.clip, self.of, anchor.time_s)):
            return None
        if len(part.anchor_poses) > REMEMBERED_ANCHORS:
            part.anchor_poses.clear()
        key = anchor, lens.focal_px, lens.distortion
        if key not in part.anchor_poses:
            pose = part.trajectory.at(anchor.time_s, lens, [anchor]).anchor_poses.get(anchor)
            part.anchor_poses[key] = pose and pose._replace(shot=part.shot_ids[pose.shot])
        return part.anchor_poses[key]


@dataclass
class _Part:
    """One stretch of both passes, unpacked."""

    trajectory: Trajectory
    shot_ids: list[int]  # for each of its shots: the number that it has in the whole file
    # By the anchor, and the lens's focal length and distortion.
    anchor_poses: dict[object, AnchorPose | None] = field(default_factory=dict)


def _part_at(clip: ClipAnalysis, of: StereoPass, time_s: float) -> _Part | None:
    number = clip.number_at(of, time_s)
    stereo = clip.stretch(of, number)
    solved = stereo and clip.stretch(of.solve, number)
    return _unpacked(solved, stereo) if solved and stereo else None


@lru_cache(maxsize=4)
def _unpacked(solved: Stretch, stereo: Stretch) -> _Part:
    sparse = trajectory_in(solved)
    depths: list[list[KeyframeDepth]] = [[] for _ in sparse.shots]
    for i, (shot, time_s, median) in enumerate(stereo["keyframes"].tolist()):
        levels = stereo["levels"][i]
        lens = Projection(stereo["lenses"][i], size_of(levels), distortion=sparse.distortion)
        camera = Camera(lens, stereo["poses"][i])
        depths[int(shot)].append(KeyframeDepth(time_s, camera, levels, median))
    shots = [
        shot._replace(keyframe_depths=own) for shot, own in zip(sparse.shots, depths, strict=True)
    ]
    return _Part(replace(sparse, shots=shots), solved["shot_ids"].tolist())
