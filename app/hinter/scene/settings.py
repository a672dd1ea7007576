"""Every setting, declared once for the panel, `--set`, the saved file and the manual."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import Annotated, Any, ClassVar, Literal, cast

from pydantic import AfterValidator, Field, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from hinter.core.errors import HinterError
from hinter.core.files import Record, validated
from hinter.core.layers import PERSON, LayerName
from hinter.core.runtimes import BackendName
from hinter.scene import typed
from hinter.scene.background import fill_of
from hinter.scene.edges import edges_of
from hinter.scene.objects.farm import GROUND_LIMITS_M, MAX_SIZE_M

AUTO = "auto"  # how None is typed and saved
# The steps between the model and the shader, and the changes that switch them all off.
STEPS = ("teach", "carry", "panorama", "extend", "steady", "refine")
RAW = {f"occlusion.{step}": False for step in STEPS}
ViewMode = Literal["composite", "objects", "mask", "ghost", "classes", "depth"]
Quality = Literal["low", "medium", "high", "best"]
Framing = Literal["source", "landscape", "square", "vertical"]
# Hub height and rotor diameter, in metres.
TURBINE_TYPES = {
    "onshore-2mw": (80.0, 82.0),
    "onshore-4mw": (110.0, 140.0),
    "onshore-7mw": (165.0, 170.0),
    "nrel-5mw": (90.0, 126.0),
    "iea-15mw": (150.0, 240.0),
}


class Home(Enum):
    """Where a setting is kept. Opening a scene sets all of the project's and the shot's."""

    MACHINE = "this machine"  # in settings.toml
    PROJECT = "the project"  # in the scene file
    SHOT = "the shot"  # in the scene file, for each source


def setting(
    default: Any,
    title: str,
    description: str,
    limits: tuple[float, float] | None = None,
    unit: str = "",
    home: Home | None = None,
) -> Any:
    """Declares a setting. Unless it names a `home`, it has its group's."""
    low, high = limits or (None, None)
    extra: dict[str, Any] = {"limits": limits, "unit": unit, "home": home}
    return Field(
        default, title=title, description=description, ge=low, le=high, json_schema_extra=extra
    )


class Group(Record):
    home: ClassVar[Home]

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


def _readable_by(reader: Callable[[str], object]) -> AfterValidator:
    """For text that is kept as it was typed. Empty means that it is not given."""

    def check(text: str) -> str:
        if text.strip().lower() in ("", AUTO):
            return ""
        reader(text)
        return text.strip()

    return AfterValidator(check)


class SourceSettings(Group):
    home = Home.MACHINE

    name: str = setting(
        AUTO, "Source", "A camera number, stream URL, video, photo, folder of frames, or a demo."
    )
    mirror: bool | None = setting(
        None, "Mirror", "Flips the picture left to right. Auto mirrors a camera in the window."
    )
    loop: bool = setting(True, "Loop", "Starts a video again when it ends.")
    camera_size: Literal["640x480", "960x540", "1280x720", "1920x1080", "3840x2160"] = setting(
        "1280x720", "Camera size", "The size to ask a camera for. It may grant another."
    )
    camera_fps: int = setting(30, "Camera rate", "The rate to ask a camera for.", (5, 120), "fps")
    verify_certificate: bool = setting(
        True, "Verify certificates", "Refuses an encrypted stream whose server is not trusted."
    )
    crop_bars: bool = setting(
        True,
        "Leave bars out",
        "Works inside black bars, or a blurred or plain fill. An export keeps them.",
        home=Home.SHOT,
    )
    long_side_lens: bool = setting(
        True,
        "Lens by the long side",
        "An upright picture's assumed 65° are its height's. If off, they are its width's.",
        home=Home.SHOT,
    )


class CameraSettings(Group):
    home = Home.SHOT

    fov_deg: float | None = setting(
        None,
        "Field of view",
        "Horizontal. Auto is the file's own, else 65° on the long side.",
        (1, 170),
        "°",
    )
    heading_deg: float | None = setting(
        None,
        "Heading",
        "Where the first frame looks, to the right of true north. "
        "Auto is 0, or with a real farm the file's own.",
        (-360, 360),
        "°",
    )
    pitch_deg: float | None = setting(
        None, "Pitch", "How far up the first frame looks. Auto uses the skyline.", (-90, 90), "°"
    )
    roll_deg: float = setting(0.0, "Roll", "Clockwise, as seen from behind.", (-45, 45), "°")
    viewpoint: Annotated[str, _readable_by(typed.place_deg)] = setting(
        "", "Viewpoint", "Latitude and longitude. If empty, the file's own."
    )
    eye_height_m: float = setting(
        1.5, "Eye height", "Above the ground. With nobody near, it scales depth.", (0.1, 1000), "m"
    )
    ground_m: float | None = setting(
        None,
        "Ground here",
        "The viewpoint's ground above the sea. Auto reads the terrain file.",
        GROUND_LIMITS_M,
        "m",
    )


class FarmSettings(Group):
    home = Home.PROJECT

    turbine_type: Literal["onshore-2mw", "onshore-4mw", "onshore-7mw", "nrel-5mw", "iea-15mw"] = (
        setting("onshore-4mw", "Turbine type", "Gives the sizes that a layout lacks.")
    )
    hub_height_m: float | None = setting(
        None, "Hub height", "For rows that lack it. Auto is the type's.", (5, MAX_SIZE_M), "m"
    )
    rotor_diameter_m: float | None = setting(
        None, "Rotor diameter", "For rows that lack it. Auto is the type's.", (2, MAX_SIZE_M), "m"
    )
    ground_m: float | None = setting(
        None,
        "Ground there",
        "Above the sea, for turbines whose row lacks it: 0 offshore. Auto reads the terrain file.",
        GROUND_LIMITS_M,
        "m",
    )
    terrain: str = setting(
        "", "Terrain", "Bare-earth heights: a GeoTIFF, .asc or .hgt file, or a folder of those."
    )
    terrain_crs: str = setting(
        "", "Terrain's system", "For a file that declares none, such as EPSG:27700."
    )
    terrain_unit: Literal["auto", "m", "ft", "us-ft"] = setting(
        "auto", "Terrain's unit", "Of its heights. Auto is what the file declares."
    )
    below_sea_level: Literal["auto", "sea", "land"] = setting(
        "auto",
        "Below sea level",
        "What terrain under 0 m is. Auto takes it for sea bed, except in polders and dry basins.",
    )
    foreground: bool = setting(
        True, "Find the foreground", "With terrain, what looks clearly nearer than it hides too."
    )
    foreground_m: float = setting(
        0.0,
        "Foreground to",
        "Land that the depth network puts nearer hides every turbine. 0 is off.",
        (0, 100),
        "m",
    )
    wind_from_deg: float | None = setting(
        None, "Wind from", "Rotors face it. Auto turns them to the viewpoint.", (0, 360), "°"
    )
    range_km: float = setting(60.0, "Range", "Farther turbines are not drawn.", (1, 200), "km")
    lights: bool | None = setting(
        None, "Aviation lights", "Red, on each nacelle. Auto is from sunset to sunrise."
    )
    worst_case: bool = setting(
        False, "Lit to stand out", "The worst case: no haze, and light on dark or dark on light."
    )
    title: str = setting("", "Project title", "For the sheets and the visibility map.")
    viewpoint_name: str = setting(
        "", "Viewpoint's name", "For its sheets. If empty, the photo's.", home=Home.SHOT
    )
    viewpoint_number: int | None = setting(
        None,
        "Viewpoint's number",
        "For its sheets. Auto counts the photos as they were added.",
        (1, 999),
        home=Home.SHOT,
    )
    sheet_view: Literal["flat", "cylindrical", "photo"] = setting(
        "flat", "Sheet's view", "53.5° flat, 90° cylindrical, or the photo's whole width."
    )
    paper: Literal["a3", "a1"] = setting(
        "a3", "Paper", "Of the sheets. A1 is as wide as that, 841 mm, and as high as A3."
    )


class SceneSettings(Group):
    home = Home.PROJECT

    name: str = setting(
        AUTO,
        "Scene",
        "A bundled scene or a scene file. Auto suits what the first masks find.",
        home=Home.MACHINE,
    )
    marker_size_m: float = setting(
        0.15, "Marker size", "The side of the printed marker's black square.", (0.01, 2), "m"
    )
    background: Annotated[str, _readable_by(fill_of)] = setting(
        "", "Background", "For all that is not a person: blur, #RRGGBB, a picture or a video."
    )
    blur: float = setting(
        1.6, "Blur", "Of a blurred background, by the picture's size.", (0.3, 5), "%"
    )


class ViewSettings(Group):
    home = Home.MACHINE

    mode: ViewMode = setting(
        "composite",
        "View",
        "Mask is white where layers hide, ghost shows hidden parts, classes colours a network's, "
        "and depth is brighter where nearer.",
    )
    overlay: bool = setting(
        False, "Boxes", "Draws the boxes, ids, scores and skeletons that a network finds."
    )
    compare: bool = setting(
        False, "Compare", "Shows the stale, bilinear mask left of a divider, and Hinter's right."
    )
    tint: bool = setting(True, "Tint", "Colours and outlines each side's mask when comparing.")
    divider: float = setting(0.5, "Divider", "Where the compare view is split.", (0, 1))


class ModelSettings(Group):
    home = Home.MACHINE

    names: tuple[str, ...] = setting(
        ("fast",), "Network", "Names or files. The last to give a layer wins."
    )
    backend: BackendName = setting("auto", "Backend", "The runtime that executes the network.")
    device: Literal["auto", "cpu", "cuda", "directml", "coreml"] = setting(
        "auto", "Device", "Auto tries CUDA and DirectML, except for the bundled network."
    )
    mode: Literal["async", "sync", "async,sync", "sync,async"] = setting(
        "async",
        "Mode",
        "Sync makes the picture wait. Of two words, the first is for the first network.",
    )
    on_boxes: bool = setting(
        False, "On boxes", "Runs later networks on each person that the first one finds."
    )
    slow_s: float = setting(
        0.0,
        "Slow the network",
        "In the window, each mask after the first takes this long.",
        (0, 7),
        "s",
    )


class OcclusionSettings(Group):
    home = Home.MACHINE

    enabled: bool = setting(True, "Occlusion", "Lets real things hide virtual ones.")
    timing: Literal["auto", "live", "synced"] = setting(
        "auto",
        "Timing",
        "Live never delays the picture. Synced holds it back to meet its mask. "
        "Auto is synced while that costs about a frame or less.",
    )
    threshold: float = setting(
        0.5, "Threshold", "The confidence at which a layer hides half.", (0.01, 0.99)
    )
    softness: float = setting(
        0.5, "Softness", "The span of confidence over which hiding fades in.", (0, 1)
    )
    skyline_distance_m: float = setting(
        200.0,
        "Skyline distance",
        "The land hides only what is farther.",
        (0.1, 50_000),
        "m",
        home=Home.PROJECT,
    )
    skyline_by_bearing: Annotated[str, _readable_by(typed.sectors)] = setting(
        "",
        "Skyline by bearing",
        "Other distances for some bearings, as in 40-75:8000; 90-99:3 km.",
        home=Home.SHOT,
    )
    person_distance_m: float | None = setting(
        None,
        "Person distance",
        "Auto estimates it from the head's size.",
        (0.1, 100),
        "m",
        home=Home.PROJECT,
    )
    depth_scale: float = setting(
        1.0, "Depth scale", "Multiplies all of depth's distances.", (0.01, 100), home=Home.SHOT
    )
    teach: bool = setting(
        True,
        "Teach",
        "A slow network teaches a fast one, which then gives its mask on every frame.",
    )
    carry: bool = setting(True, "Carry", "Moves a late mask along the motion since its frame.")
    panorama: bool = setting(True, "Panorama", "Remembers sky that has left the view.")
    extend: bool = setting(
        True, "Extend", "Continues known sky into newly seen picture of the same colour."
    )
    steady: bool = setting(True, "Steady", "Damps flicker where the network is unsure.")
    refine: bool = setting(True, "Refine", "Gives the mask the picture's own edges.")
    unmix: bool = setting(True, "Unmix", "Replaces only the background's share of a mixed pixel.")
    edges: Annotated[str, _readable_by(edges_of)] = setting(
        "",
        "Edges",
        "For each layer, the pixels by which it grows and is feathered: person: -1.5, 2; sky: 1.",
        home=Home.SHOT,
    )
    final_when_paused: bool = setting(
        True, "Final when paused", "A paused frame gets the edges of a final export."
    )

    @property
    def teaches(self) -> bool:
        """Synced timing waits for the model's own masks, and so has no use for a student's."""
        return self.teach and self.timing != "synced"


class TrackingSettings(Group):
    home = Home.MACHINE

    enabled: bool = setting(
        True, "Pin to the world", "Keeps world objects on the land while the camera turns."
    )
    distortion: bool = setting(
        True,
        "Find lens distortion",
        "A file's solve looks for it, and objects are then drawn through it.",
        home=Home.SHOT,
    )
    max_rate_hz: float = setting(
        60.0, "Rate limit", "Faster frames reuse the last motion and masks.", (5, 240), "Hz"
    )


class LightSettings(Group):
    home = Home.PROJECT

    time: Annotated[str, _readable_by(typed.moment)] = setting(
        "",
        "Date and time",
        "For the sun at the viewpoint: 2026-06-21 18:30+01:00. If empty, the file's.",
        home=Home.SHOT,
    )
    sun_azimuth_deg: float | None = setting(
        None,
        "Sun bearing",
        "To the right of north. Auto is a panorama's, by place and time, or by real shadows.",
        (0, 360),
        "°",
    )
    sun_elevation_deg: float | None = setting(
        None,
        "Sun height",
        "Above the horizon. While both are on Auto and no sun is found, objects get soft light.",
        (-90, 90),
        "°",
    )
    sun_strength: float | None = setting(
        None, "Sun strength", "Its light over the sky's. 0 leaves only soft light.", (0, 20)
    )
    sun_size_deg: float | None = setting(
        None, "Sun size", "A larger light casts softer shadows.", (0.5, 90), "°"
    )
    sun_warmth: float | None = setting(
        None, "Sun warmth", "How much redder it is than the sky. More gives bluer shadows.", (-1, 2)
    )
    environment: str = setting(
        "", "Environment", "A panorama that lights the objects: .exr, .hdr or a picture."
    )
    match: bool = setting(
        True, "Match the picture", "Takes the light, and black and white, from it."
    )
    grain: bool = setting(True, "Grain", "Gives objects as much noise as the picture has.")
    shadows: bool = setting(
        True, "Shadows", "On the ground, on a marker, and on a 3D object itself."
    )
    brightness: float = setting(1.0, "Brightness", "Scales all light on the objects.", (0, 3))
    visibility_km: float = setting(
        40.0, "Visibility", "The distance at which haze leaves 2% of contrast.", (1, 300), "km"
    )


class EffectSettings(Group):
    home = Home.SHOT

    shutter_ms: float | None = setting(
        None, "Motion blur", "How long the shutter is open. Auto measures it.", (0, 100), "ms"
    )
    softness_px: float | None = setting(
        None, "Softness", "The blur of the lens. Auto measures the sharpest edges.", (0, 8), "px"
    )
    grain_levels: float | None = setting(
        None, "Grain amount", "Its deviation, in levels of 255. Auto measures it.", (0, 30)
    )


class OutputSettings(Group):
    home = Home.MACHINE

    folder: str = setting(
        AUTO, "Folder", "For snapshots and recordings. Auto is Hinter in your videos folder."
    )
    framing: Framing = setting(
        "source",
        "Shape",
        "Crops to 16:9, 1:1 or 9:16, in the window and all that is written. The window keeps a "
        "file's subject in view, and otherwise the crop is the middle.",
        home=Home.PROJECT,
    )
    crop_follows: LayerName = setting(
        PERSON,
        "Crop follows",
        "What an export of another shape keeps in view: person, or the name of a pick.",
        home=Home.PROJECT,
    )
    in_s: float | None = setting(
        None, "In mark", "Where an export begins. Auto is the start.", (0, 1e6), "s", Home.SHOT
    )
    out_s: float | None = setting(
        None, "Out mark", "An export stops before it. Auto is the end.", (0, 1e6), "s", Home.SHOT
    )
    sound: Literal["auto", "microphone", "source", "none"] = setting(
        "auto", "Sound", "Auto is the source's if it has any, else in a recording the microphone."
    )
    content: Literal["picture", "window"] = setting(
        "picture", "Record", "The clean picture, or the whole window with its panel."
    )
    mirror: bool | None = setting(
        None, "Mirror output", "For snapshots, recordings and the virtual camera. Auto is as shown."
    )
    quality: Quality = setting(
        "high", "Quality", "Of an exported video. Lower makes a smaller file."
    )
    countdown_s: int = setting(3, "Countdown", "Before a recording starts.", (0, 10), "s")


class WindowSettings(Group):
    home = Home.MACHINE

    theme: Literal["auto", "light", "dark"] = setting(
        "auto", "Theme", "Auto is dark, unless the desktop is light."
    )
    presentation_size: Literal["1280x720", "1920x1080", "960x540", "1080x1080", "720x1280"] = (
        setting("1280x720", "Presentation size", "Of the bare window, in the screen's own pixels.")
    )
    sound: bool = setting(True, "Play sound", "Plays a video's own sound in the window.")
    adaptive: bool = setting(
        True, "Adapt quality", "When the machine falls behind, lowers mask rate, then resolution."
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
    effects: EffectSettings = EffectSettings()
    farm: FarmSettings = FarmSettings()
    output: OutputSettings = OutputSettings()
    window: WindowSettings = WindowSettings()

    def get(self, key: str) -> Any:
        group, name = key.split(".")
        return getattr(getattr(self, group), name)

    def held_by(self, home: Home) -> dict[str, Any]:
        """Returns the value of every setting with that home."""
        return {key: self.get(key) for key in DEFAULTS[home]}

    def given(self, home: Home) -> dict[str, Any]:
        """Returns those with that home that differ from their defaults."""
        values = self.held_by(home)
        return {key: value for key, value in values.items() if value != DEFAULTS[home][key]}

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


def home_of(key: str) -> Home:
    own: Home | None = cast(dict[str, Any], DECLARED[key].json_schema_extra)["home"]
    return own or Settings.model_fields[key.partition(".")[0]].default.home


DEFAULTS: dict[Home, dict[str, Any]] = {
    home: {key: declared.default for key, declared in DECLARED.items() if home_of(key) is home}
    for home in Home
}
IN_A_SCENE = DEFAULTS[Home.PROJECT] | DEFAULTS[Home.SHOT]
