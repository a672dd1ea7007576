"""Builds one of Hinter's models from labelled photos. Run it again to resume."""

import argparse
import shutil
from pathlib import Path

import cv2
import torch

from models.training import fast, photos, precise
from models.training.depth import fast as fast_depth
from models.training.depth import precise as precise_depth
from models.training.depth.lessons import Lessons
from models.training.views import Views

SHIPPED = Path(__file__).parents[1]


def build_masks(asked: argparse.Namespace) -> Path:
    views = Views(photos.listed(asked.photos, asked.more), asked.work / "views")
    is_warm = asked.fine_tune or asked.warm_start
    start_from = SHIPPED / f"{asked.model}.onnx" if is_warm else None
    if asked.model == "precise":
        precise.train(views, asked.work, asked.steps, start_from)
    else:
        teacher = asked.work / "precise.onnx"
        teacher = teacher if teacher.exists() else SHIPPED / teacher.name
        fast.train(views, asked.work, teacher, asked.steps, start_from, asked.fine_tune)
    return Path(shutil.copy(SHIPPED / f"{asked.model}.toml", asked.work))


def build_depth(asked: argparse.Namespace) -> Path:
    lessons = Lessons(asked.photos, asked.work / "depth", masks=SHIPPED / "precise.onnx")
    if asked.model == "depth/precise":
        precise_depth.train(lessons, asked.steps)
    else:
        fast_depth.train(lessons, asked.steps, masks=SHIPPED / "fast.onnx")
    return Path(shutil.copy(SHIPPED / f"{asked.model}.toml", lessons.work))


parser = argparse.ArgumentParser("python -m models.training", description=__doc__)
parser.add_argument("model", choices=("fast", "precise", "depth/fast", "depth/precise"))
parser.add_argument(
    "photos",
    type=Path,
    help="folder with train.txt and the photos it names; for depth, with stills, depth and more",
)
parser.add_argument("work", type=Path, help="folder for features, checkpoints and the model")
parser.add_argument("--more", type=Path, help="folders of .webp photos, some with a label .png")
start = parser.add_mutually_exclusive_group()
start.add_argument("--fine-tune", action="store_true", help="adjust the shipped masks briefly")
start.add_argument("--warm-start", action="store_true", help="train the shipped fast on, in full")
parser.add_argument("--steps", type=int)
asked = parser.parse_args()
is_depth = asked.model.startswith("depth/")
if is_depth and (asked.fine_tune or asked.more):
    parser.error("--fine-tune and --more are for the masks only")
if asked.warm_start and asked.model != "fast":
    parser.error("--warm-start is for fast only")
for folder in (asked.photos / "stills", asked.photos / "depth") if is_depth else (asked.photos,):
    if not (folder / "train.txt").is_file():
        parser.error(f"{folder} has no train.txt")

torch.manual_seed(0)
torch.set_flush_denormal(True)  # the momentum of a dead channel decays into them, and they are slow
cv2.setNumThreads(1)  # its pool would fight torch's
manifest = build_depth(asked) if is_depth else build_masks(asked)
print(f"Use it with: hinter --model {manifest}")
