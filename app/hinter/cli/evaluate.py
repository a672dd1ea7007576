"""`hinter evaluate`."""

import logging
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Annotated, Any

from typer import Argument, Option

from hinter.cli.console import print_json, print_table, progress
from hinter.cli.options import AsJson, Changes, Final
from hinter.clip.final.choice import final_models
from hinter.core.errors import HinterError
from hinter.inference.catalogue import NotFetchedError
from hinter.inference.sam2 import weights
from hinter.measure import late_masks, mattes, paths, picks, things
from hinter.measure.depths import count_depths, score_depths, score_final_depths
from hinter.measure.labelled import Labelled, find_labelled, sequence_labels
from hinter.measure.plates import score_plates
from hinter.measure.scores import KINDS
from hinter.measure.sequences import lags_played, score_sequence
from hinter.measure.stills import score_stills
from hinter.render.renderer import offscreen_renderer
from hinter.scene.settings import RAW, Settings

LAGS = [0, 1, 3, 10, 20]
THINGS_LAGS = [24]
CLIP_LAGS = [20, 210]
log = logging.getLogger(__name__)


def evaluate(
    changes: Changes,
    data: Annotated[Path, Argument(help="A list of stills, a sequence, a video, or a folder.")],
    lag: Annotated[
        list[int] | None,
        Option(
            min=0,
            metavar="N",
            help="May repeat. Default: 0, 1, 3, 10, 20; for things 24; for a video 20, 210.",
        ),
    ] = None,
    raw: Annotated[bool, Option("--raw", help="Score the model's output alone.")] = False,
    robustness: Annotated[
        bool, Option("--robustness", help="Also darkened, zoomed, rolled and cropped stills.")
    ] = False,
    colmap: Annotated[
        bool, Option(help="Score COLMAP too on clips with poses. It takes a minute a clip.")
    ] = True,
    final: Final = False,
    as_json: AsJson = False,
) -> None:
    """Score each model's masks, depth and camera paths against the truth."""
    settings = Settings().changed(changes | {"scene.name": "empty"})
    if raw:
        settings = settings.changed(RAW)
    labelled, lags = find_labelled(data), lag or LAGS
    if final:
        _print_edges(_score_final(labelled, settings), as_json)
        return
    frames = sum(
        len(sequence_labels(folder)) * len(lags_played(folder, lags))
        for folder in labelled.sequences
    )
    frames += late_masks.MAX_FRAMES * len(labelled.clips)
    pictures = len(labelled.stills) + count_depths(labelled) + len(labelled.plates) + frames
    steps = (pictures + paths.STEPS * len(labelled.moves)) * len(settings.model.names)
    score_colmap = cache(paths.score_colmap)
    late_truth = _score_things(labelled.things, lag or THINGS_LAGS, settings)
    picked = _score_picks(labelled.things, lag or THINGS_LAGS, settings)
    scores: dict[str, Any] = {}
    with offscreen_renderer() as renderer, progress("Scoring", steps) as advance:
        for name in settings.model.names:
            alone = settings.changed({"model.names": [name]})
            scores[name] = {
                **score_stills(labelled.stills, alone, renderer, advance, robustness),
                "sequences": {
                    folder.resolve().name: score_sequence(folder, lags, alone, renderer, advance)
                    for folder in labelled.sequences
                },
                "depth": score_depths(labelled, alone, advance) if count_depths(labelled) else {},
                "mattes": {
                    folder.resolve().name: mattes.score_mattes(
                        folder, alone, False, renderer, progress
                    )
                    for folder in filter(mattes.has_alpha, labelled.sequences)
                },
                "light": score_plates(labelled.plates, alone, renderer, advance),
                "things": late_truth,
                "picks": picked,
                "clips": {
                    clip.name: late_masks.score_clip(clip, lag or CLIP_LAGS, alone, advance)
                    for clip in labelled.clips
                },
            }
            clips = {}
            for clip in labelled.moves:
                if own := paths.score_path(clip, alone, advance):
                    rival = {
                        "colmap": score_colmap(clip) if colmap else {},
                        "travels": paths.travels(clip),
                    }
                    clips[clip.resolve().name] = own | rival
                advance()
            scores[name] |= {"paths": clips, "paths_against_colmap": paths.against_colmap(clips)}
    if as_json:
        print_json(scores)
    else:
        _print_tables(scores)
        _print_edges(scores)
        _print_late_masks(scores, late_truth)
        _print_picks(picked)
        _print_paths(scores)
        _print_light(scores)


def _score_final(labelled: Labelled, settings: Settings) -> dict[str, Any]:
    if not (labelled.sequences or labelled.depth_stills):
        raise HinterError("--final scores only folders of labelled frames, and photos with depth")
    scores = {}
    with offscreen_renderer() as renderer:
        for name in settings.model.names:
            alone = settings.changed({"model.names": [name]})
            (in_its_place,) = final_models([name])
            scores[in_its_place] = {
                "mattes": {
                    folder.resolve().name: mattes.score_mattes(
                        folder, alone, True, renderer, progress
                    )
                    for folder in labelled.sequences
                },
                "depth": score_final_depths(labelled.depth_stills, alone, progress),
            }
    return scores


def _print_edges(scores: dict[str, Any], as_json: bool = False) -> None:
    if as_json:
        print_json(scores)
        return
    keys = ("matte_error", "change_error", "iou", "edge_error")
    rows = [
        [group, Path(name).name, *(row.get(key, "") for key in keys)]
        for name, scored in scores.items()
        for group, row in scored["mattes"].items()
    ]
    if rows:
        titles = ("Matte error, ‰", "Change error, ‰", "IoU, %", "Edge error, %")
        print_table("Mattes", ("Set", "Model", *titles), rows)
    depths = [
        [
            group,
            Path(name).name,
            row["pictures"],
            *(row[kind]["order_error"] for kind in KINDS),
            row["refined"].get("outline_error", ""),
        ]
        for name, scored in scores.items()
        for group, row in scored["depth"].items()
    ]
    if depths:
        columns = ("Set", "Model", "Pictures", "Raw order error", "Order error", "Outline error")
        print_table("Depth, in %", columns, sorted(depths, key=lambda row: row[0]))


def _score_things(clips: list[Path], lags: list[int], settings: Settings) -> dict[str, Any]:
    """The truth plays the model, so these scores are the same for every `--model`."""
    if not clips:
        return {}
    steps = len(lags) * sum(len(things.mask_files(clip)) for clip in clips)
    with progress("Following things", steps) as advance:
        scores = {
            clip.resolve().name: things.score_late_truth(clip, lags, settings, advance)
            for clip in clips
        }
    means = {
        str(lag): {kind: mean(one[str(lag)][kind] for one in scores.values()) for kind in KINDS}
        for lag in lags
    }
    return {"clips": scores, "mean": means}


def _score_picks(clips: list[Path], lags: list[int], settings: Settings) -> dict[str, Any]:
    """Scores SAM 2 on the clips that have a prompt. These too are the same for every `--model`."""
    if not (clips := [clip for clip in clips if (clip / picks.PROMPT_FILE).is_file()]):
        return {}
    try:
        weights.load_sam2()
    except NotFetchedError as error:
        log.warning("Picks are not scored. %s", error)
        return {}
    steps = len({0, *lags}) * sum(len(things.mask_files(clip)) for clip in clips)
    with offscreen_renderer() as renderer, progress("Following picks", steps) as advance:
        scores = {
            clip.resolve().name: picks.score_pick(clip, lags, settings, renderer, advance)
            for clip in clips
        }
    means = {
        way: {key: mean(one[way][key] for one in scores.values()) for key in row}
        for way, row in next(iter(scores.values())).items()
    }
    return {"clips": scores, "mean": means}


def _print_picks(picked: dict[str, Any]) -> None:
    if not picked:
        return
    rows = [
        [
            clip,
            "In a file" if way == picks.IN_A_FILE else f"Live, at lag {way}",
            f"{row['j_and_f']:.1f}",
            *(f"{row[k]:.2f}" if k in row else "" for k in ("cpu_s_a_frame", "share_of_precise")),
        ]
        for clip, ways in [*picked["clips"].items(), ("Mean", picked["mean"])]
        for way, row in ways.items()
    ]
    header = ("Clip", "Followed", "J&F", "CPU s a frame", "Share of precise's")
    print_table("Things: picked by a box", header, rows)


def _print_late_masks(scores: dict[str, Any], late_truth: dict[str, Any]) -> None:
    if late_truth:
        rows = [
            [clip, lag, *(f"{row[kind]:.1f}" for kind in KINDS)]
            for clip, lags in [*late_truth["clips"].items(), ("Mean", late_truth["mean"])]
            for lag, row in lags.items()
        ]
        print_table(
            "Things: J&F with the truth as the model", ("Clip", "Lag", "Stale", "J&F"), rows
        )
    rows = [
        [Path(name).name, clip, layer, lag, *(f"{row[k]:.2f}" for k in (*KINDS, "worse"))]
        for name, scored in scores.items()
        for clip, layers in scored["clips"].items()
        for layer, lags in layers.items()
        for lag, row in lags.items()
    ]
    if rows:
        header = ("Model", "Clip", "Layer", "Lag", "Stale wrong", "Wrong", "Frames worse")
        print_table("Late masks against the model's own prompt ones, in %", header, rows)


def _print_tables(scores: dict[str, Any]) -> None:
    stills = [
        [
            group,
            Path(name).name,
            *(row[k][s] for s in ("iou", "edge_error") for k in KINDS),
            row["ms"],
        ]
        for name, scored in scores.items()
        for group, row in scored["stills"].items()
    ]
    if stills:
        header = ("Group", "Model", "Raw IoU", "IoU", "Raw edge error", "Edge error", "ms")
        print_table("Stills, in %", header, sorted(stills, key=lambda row: row[0]))
    rooms = [
        [Path(name).name, layer, share]
        for name, scored in scores.items()
        for layer, share in scored["empty_rooms"].items()
    ]
    if rooms:
        print_table("Empty rooms: pixels wrongly found, in %", ("Model", "Layer", "Share"), rooms)
    hard = [
        [Path(name).name, group, perturbation, *row.values()]
        for name, scored in scores.items()
        for group, rows in scored["robustness"].items()
        for perturbation, row in rows.items()
    ]
    if hard:
        titles = ("IoU", "Edge error", "IoU's drop", "Drop on the same pixels")
        print_table("Robustness, in %", ("Model", "Group", "Photos", *titles), hard)
    counts = ("wrong", "lag_damage", "flicker")
    sequences = [
        [Path(name).name, sequence, layer, lag, *(row[k][c] for c in counts for k in KINDS)]
        for name, scored in scores.items()
        for sequence, layers in scored["sequences"].items()
        for layer, lags in layers.items()
        for lag, row in lags.items()
    ]
    if sequences:
        kinds = ("Raw wrong", "Wrong", "Raw damage", "Damage", "Raw flicker", "Flicker")
        print_table(
            "Sequences, in pixels", ("Model", "Sequence", "Layer", "Lag", *kinds), sequences
        )


def _print_light(scores: dict[str, Any]) -> None:
    rows = [
        [Path(name).name, f"The {light}", row["ball"], row["ground"]]
        for name, scored in scores.items()
        for light, row in scored["light"].items()
    ]
    if rows:
        print_table("Light error, in sRGB levels", ("Model", "Lit by", "Ball", "Ground"), rows)


def _print_paths(scores: dict[str, Any]) -> None:
    keys = ("path_error", "rotation_error_deg", "lost", "slide_px", "cpu_s", "dense_cpu_s")
    trackers = {
        "solved": "Solved",
        "live": "Live",
        "turning_only": "Turning only",
        "colmap": "COLMAP",
    }
    rows = [
        [
            Path(name).name,
            clip,
            title,
            *(f"{row[kind][k]:.3g}" if k in row[kind] else "" for k in keys),
        ]
        for name, scored in scores.items()
        for clip, row in scored["paths"].items()
        for kind, title in trackers.items()
        if row[kind]
    ]
    if rows:
        titles = (
            "Path error",
            "Rotation error, °",
            "Frames lost",
            "Slide, px",
            "CPU, s",
            "Dense depth, s",
        )
        print_table("Camera paths", ("Model", "Clip", "Tracker", *titles), rows)
    ratios = [
        [
            Path(name).name,
            *(f"{row[k]:.2f}" for k in ("solved_path_error", "live_path_error", "cpu_time")),
        ]
        for name, scored in scores.items()
        if (row := scored["paths_against_colmap"])
    ]
    if ratios:
        header = ("Model", "Path error, solved", "Path error, live", "CPU time")
        print_table("Hinter ÷ COLMAP, on the clips that travel", header, ratios)
