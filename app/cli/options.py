"""Options that several commands share. Each is a short way to change a setting."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Argument, Option

from app.errors import HinterError
from app.scene.settings import Settings

SOURCE_HELP = "A camera number, stream URL, video, photo, folder of frames, or demo."
SourceName = Annotated[str, Argument(metavar="SOURCE", help=SOURCE_HELP)]
Frames = Annotated[
    int | None, Option(min=1, metavar="N", help="Stop after N frames, or make N from a photo.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Changes = dict[str, Any]


def output(help_text: str) -> Any:
    return Option("--output", "-o", help=help_text)


def _changes(
    scene: Annotated[
        str | None, Option(metavar="NAME|FILE", help="wind-farm, orbit, empty, another, or a file.")
    ] = None,
    model: Annotated[
        list[str] | None, Option(metavar="NAME|FILE", help="Replaces the default. May repeat.")
    ] = None,
    backend: Annotated[
        str | None, Option(metavar="NAME", help="auto, onnxruntime, opencv, litert or openvino.")
    ] = None,
    fov: Annotated[float | None, Option(metavar="DEG", help="Horizontal field of view.")] = None,
    heading: Annotated[float | None, Option(metavar="DEG", help="Of the first frame.")] = None,
    pitch: Annotated[float | None, Option(metavar="DEG", help="Of the first frame.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting. May repeat.")
    ] = None,
) -> Changes:
    changes: Changes = {}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise HinterError(f"Bad --set {assignment}: it must be KEY=VALUE")
        changes[key.strip().lower()] = value.strip()
    flags = {
        "scene.name": scene,
        "model.names": model or None,
        "model.backend": backend,
        "camera.fov_deg": fov,
        "camera.heading_deg": heading,
        "camera.pitch_deg": pitch,
    }
    changes |= {key: value for key, value in flags.items() if value is not None}
    Settings().changed(changes)
    return changes


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the shared options, and hands them over as its first argument."""
    shared = inspect.signature(_changes).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(_changes(**{name: arguments.pop(name) for name in shared}), **arguments)

    run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in (*own, *shared.values())}
    return run
