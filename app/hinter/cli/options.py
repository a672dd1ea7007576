"""Options that several commands share. Each is a short way to change a setting."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from hinter.cli.additions import Additions, PathText
from hinter.core.errors import HinterError
from hinter.core.runtimes import RUNTIMES
from hinter.scene.settings import Settings

SOURCE_HELP = "A camera number, stream URL, video, photo, folder of frames, demo or demo-walk."
SourceName = Annotated[str, Argument(metavar="SOURCE", help=SOURCE_HELP)]
Final = Annotated[
    bool, Option("--final", help="The best edges, at the source's size. It takes far longer.")
]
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
        str | None, Option(metavar="NAME", help=f"auto, {', '.join(RUNTIMES)}.")
    ] = None,
    fov: Annotated[float | None, Option(metavar="DEG", help="Horizontal field of view.")] = None,
    heading: Annotated[float | None, Option(metavar="DEG", help="Of the first frame.")] = None,
    pitch: Annotated[float | None, Option(metavar="DEG", help="Of the first frame.")] = None,
    viewpoint: Annotated[str | None, Option(metavar="LAT,LON", help="For a real farm.")] = None,
    terrain: Annotated[
        str | None, Option(metavar="FILE", help="Bare-earth heights, or a folder of tiles.")
    ] = None,
    terrain_crs: Annotated[
        str | None, Option(metavar="EPSG:N", help="The system of terrain that declares none.")
    ] = None,
    terrain_unit: Annotated[
        str | None, Option(metavar="m|ft|us-ft", help="The unit of the terrain's heights.")
    ] = None,
    background: Annotated[
        str | None, Option(metavar="blur|#RRGGBB|FILE", help="For all that is not a person.")
    ] = None,
    environment: Annotated[
        str | None, Option(metavar="FILE", help="A panorama that lights the objects.")
    ] = None,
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
        "camera.viewpoint": viewpoint,
        "scene.background": background,
        "light.environment": environment,
        "farm.terrain": terrain,
        "farm.terrain_crs": terrain_crs,
        "farm.terrain_unit": terrain_unit,
    }
    changes |= {key: value for key, value in flags.items() if value is not None}
    Settings().changed(changes)
    return changes


def _additions(
    objects: Annotated[
        list[Path] | None,
        Option(
            "--object",
            metavar="FILE|NAME",
            help="Add a 3D object, picture or video, or the shelf's, such as robot. May repeat.",
        ),
    ] = None,
    places: Annotated[
        list[str] | None,
        Option("--at", metavar="X,Y[,FRAME]", help="Stand or hang the nth object there."),
    ] = None,
    paths: Annotated[
        list[str] | None,
        Option(
            "--path",
            metavar='"X,Y[,FRAME];…"',
            help="In the place of an --at: it walks along the ground through those pixels.",
        ),
    ] = None,
    lie_flat: Annotated[
        bool, Option("--flat", help="Pictures and videos lie flat on a floor, as on a wall.")
    ] = False,
    sizes_m: Annotated[
        list[float] | None,
        Option("--object-size", metavar="M", help="The nth object's longest side, in metres."),
    ] = None,
    layouts: Annotated[
        list[Path] | None,
        Option("--layout", metavar="FILE", help="A real wind farm's turbines. May repeat."),
    ] = None,
    crs: Annotated[
        list[str] | None, Option(metavar="EPSG:N", help="The layout's coordinate system.")
    ] = None,
    layout_layers: Annotated[
        list[str] | None,
        Option("--layout-layer", metavar="NAME", help="The layer or sheet with the turbines."),
    ] = None,
    statuses: Annotated[
        list[str] | None,
        Option("--status", metavar="WORD", help="The farm's: built, consented or proposed."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option("--column", metavar="ROLE=NAME", help="Which column holds what. May repeat."),
    ] = None,
) -> Additions:
    """`SharedCommand` has put the `paths` among the `places`."""
    return Additions(
        objects=objects or (),
        layouts=layouts or (),
        crs=crs or (),
        columns=columns or (),
        places=places or (),
        sizes_m=sizes_m or (),
        statuses=statuses or (),
        layout_layers=layout_layers or (),
        lie_flat=lie_flat,
    )


class SharedCommand(TyperCommand):
    """Keeps `--at` and `--path` in one list, since the nth of either goes with the nth object."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, order = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        if paths := ctx.params.get("paths"):
            given = {"places": iter(ctx.params["places"] or ()), "paths": map(PathText, paths)}
            ctx.params["places"] = [next(given[one.name]) for one in order if one.name in given]
        return rest


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the shared options, as `changes`, and as `additions` if it takes those."""
    makers: dict[str, Callable[..., Any]] = {"changes": _changes, "additions": _additions}
    asked = inspect.signature(command).parameters
    own = [parameter for name, parameter in asked.items() if name not in makers]
    groups = {name: inspect.signature(make).parameters for name, make in makers.items()}
    shared = [parameter for group in groups.values() for parameter in group.values()]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, make in makers.items():
            made = make(**{option: arguments.pop(option) for option in groups[name]})
            arguments |= {name: made} if name in asked else {}
        command(**arguments)

    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in (*own, *shared)}
    return run
