"""Every setting, declared once for the panel, `--set`, the saved file and the manual."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from app.errors import HinterError
from app.files import Record, validated

AUTO = "auto"  # how None is typed and saved
# The changes that switch off every stage between the model and the shader.
RAW = {f"occlusion.{stage}": False for stage in ("carry", "panorama", "extend", "steady", "refine")}
# Heading and pitch belong to one source's view, so another source starts with these.
UNAIMED = {"camera.heading_deg": 0, "camera.pitch_deg": None}
ViewMode = Literal["composite", "objects", "mask", "ghost", "classes"]


def setting(
    default: Any,
    title: str,
    description: str,
    limits: tuple[float, float] | None = None,
    unit: str = "",
) -> Any:
    low, high = limits or (None, None)
    extra: dict[str, Any] = {"limits": limits, "unit": unit}
    return Field(
        default, title=title, description=description, ge=low, le=high, json_schema_extra=extra
    )


class Group(Record):
    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, about: ValidationInfo) -> Any:
        declared = cls.model_fields[str(about.field_name)]
        if not isinstance(value, str) or declared.annotation is str:
            return value
        if isinstance(declared.default, tuple):
            return (value,)
        word = value.strip().lower()
        return None if declared.default is None and word == AUTO else word


class SourceSettings(Group):
    name: str = setting(
        AUTO, "Source", "A camera number, stream URL, video, photo, folder of frames, or demo."
    )
    mirror: bool | None = setting(
        None, "Mirror", "Flips the picture left to right. Auto mirrors a camera in the window."
    )
    loop: bool = setting(True, "Loop", "Starts a video again when it ends.")
    camera_size: Literal["640x480", "960x540", "1280x720", "1920x1080", "3840x2160"] = setting(
        "1280x720", "Camera size", "The size to ask a camera for. It may grant another."
    )
    camera_fps: int = setting(30, "Camera rate", "The rate to ask a camera for.", (5, 120), "fps")


class CameraSettings(Group):
    fov_deg: float | None = setting(
        None, "Field of view", "Horizontal. Auto is the file's own, else 65°.", (1, 170), "°"
    )
    heading_deg: float = setting(
        0.0, "Heading", "Where the first frame looks, to the right of north.", (-360, 360), "°"
    )
    pitch_deg: float | None = setting(
        None, "Pitch", "How far up the first frame looks. Auto uses the skyline.", (-90, 90), "°"
    )


class SceneSettings(Group):
    name: str = setting(
        AUTO, "Scene", "A bundled scene or a scene file. Auto suits what the first masks find."
    )
    marker_size_m: float = setting(
        0.15, "Marker size", "The side of the printed marker's black square.", (0.01, 2), "m"
    )


class ViewSettings(Group):
    mode: ViewMode = setting(
        "composite",
        "View",
        "Mask is white where layers hide, ghost shows hidden parts, and classes colours a model's.",
    )
    overlay: bool = setting(
        False, "Boxes", "Draws the boxes, ids, scores and skeletons that a model finds."
    )
    compare: bool = setting(
        False, "Compare", "Shows the stale, bilinear mask left of a divider, and Hinter's right."
    )
    tint: bool = setting(True, "Tint", "Colours and outlines each side's mask when comparing.")
    divider: float = setting(0.5, "Divider", "Where the compare view is split.", (0, 1))


class ModelSettings(Group):
    names: tuple[str, ...] = setting(
        ("fast",), "Model", "Names or files. The last to give a layer wins."
    )
    backend: Literal["auto", "onnxruntime", "opencv", "litert", "openvino"] = setting(
        "auto", "Backend", "The runtime that executes the model."
    )
    device: Literal["auto", "cpu", "cuda", "directml", "coreml"] = setting(
        "auto", "Device", "Auto tries onnxruntime's GPU providers, except for the bundled model."
    )
    mode: Literal["async", "sync", "async,sync", "sync,async"] = setting(
        "async",
        "Mode",
        "Sync makes the picture wait. Of two words, the first is for the first model.",
    )
    on_boxes: bool = setting(
        False, "On boxes", "Runs later models on each person that the first one finds."
    )
    slow_s: float = setting(
        0.0,
        "Slow the model",
        "In the window, each mask after the first takes this long.",
        (0, 7),
        "s",
    )


class OcclusionSettings(Group):
    enabled: bool = setting(True, "Enabled", "Lets real things hide virtual ones.")
    timing: Literal["auto", "live", "synced"] = setting(
        "auto",
        "Timing",
        "Live never delays the picture. Synced holds it back to meet its mask. "
        "Auto is synced while that costs about two frames or less.",
    )
    threshold: float = setting(
        0.5, "Threshold", "The confidence at which a layer hides half.", (0.01, 0.99)
    )
    softness: float = setting(
        0.5, "Softness", "The span of confidence over which hiding fades in.", (0, 1)
    )
    skyline_distance_m: float = setting(
        200.0, "Skyline distance", "The land hides only what is farther.", (0.1, 50_000), "m"
    )
    person_distance_m: float | None = setting(
        None, "Person distance", "Auto estimates it from the head's size.", (0.1, 100), "m"
    )
    depth_scale: float = setting(
        1.0, "Depth scale", "Multiplies a depth model's distances.", (0.01, 100)
    )
    carry: bool = setting(True, "Carry", "Moves a late mask along the motion since its frame.")
    panorama: bool = setting(True, "Panorama", "Remembers sky that has left the view.")
    extend: bool = setting(
        True, "Extend", "Continues known sky into newly seen picture of the same colour."
    )
    steady: bool = setting(True, "Steady", "Damps flicker where the network is unsure.")
    refine: bool = setting(True, "Refine", "Gives the mask the picture's own edges.")
    unmix: bool = setting(True, "Unmix", "Replaces only the sky's share of a mixed pixel.")


class TrackingSettings(Group):
    enabled: bool = setting(
        True, "Pin to the world", "Keeps world objects on the land while the camera turns."
    )
    max_rate_hz: float = setting(
        60.0, "Rate limit", "Faster frames reuse the last motion and masks.", (5, 240), "Hz"
    )


class LightSettings(Group):
    sun_azimuth_deg: float = setting(
        235.0, "Sun bearing", "Where the sun stands, to the right of north.", (0, 360), "°"
    )
    sun_elevation_deg: float = setting(
        30.0, "Sun height", "The sun's angle above the horizon.", (-10, 90), "°"
    )
    brightness: float = setting(1.0, "Brightness", "Scales all light on the objects.", (0, 3))
    visibility_km: float = setting(
        40.0, "Visibility", "The distance at which haze leaves 2% of contrast.", (1, 300), "km"
    )


class OutputSettings(Group):
    folder: str = setting(
        AUTO, "Folder", "For snapshots and recordings. Auto is Hinter in your videos folder."
    )


class Settings(Record):
    """An immutable snapshot. `changed` is the one way to make another."""

    source: SourceSettings = SourceSettings()
    scene: SceneSettings = SceneSettings()
    view: ViewSettings = ViewSettings()
    model: ModelSettings = ModelSettings()
    occlusion: OcclusionSettings = OcclusionSettings()
    camera: CameraSettings = CameraSettings()
    tracking: TrackingSettings = TrackingSettings()
    light: LightSettings = LightSettings()
    output: OutputSettings = OutputSettings()

    def get(self, key: str) -> Any:
        group, name = key.split(".")
        return getattr(getattr(self, group), name)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        values = self.model_dump()
        for key, value in changes.items():
            if key not in DECLARED:
                raise HinterError(f"Unknown setting {key}: the settings are {', '.join(DECLARED)}")
            group, name = key.split(".")
            values[group][name] = value
        return validated(Settings, values, "Bad setting")


DECLARED: dict[str, FieldInfo] = {
    f"{group}.{name}": declared
    for group, members in Settings()
    for name, declared in type(members).model_fields.items()
}
