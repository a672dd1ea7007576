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
from models.training.fit import Length
from models.training.matting import train as matting
from models.training.views import Views

SHIPPED = Path(__file__).parents[1]


def newest(name: str, work: Path) -> Path:
    return work / name if (work / name).exists() else SHIPPED / name


def build_masks(asked: argparse.Namespace, length: Length) -> Path:
    files = photos.listed(asked.photos, asked.more)
    is_warm = asked.fine_tune or asked.warm_start
    start_from = SHIPPED / f"{asked.model}.onnx" if is_warm else None
    if asked.model == "matting":
        matting.train(files, asked.work, newest("precise.onnx", asked.work), length, start_from)
        return asked.work / "matting.onnx"
    if asked.model == "precise":
        precise.train(Views(files, asked.work / "views"), asked.work, length, start_from)
    else:
        teacher = newest("precise.onnx", asked.work)
        mattes = newest("matting.onnx", asked.work)
        fast.train(files, asked.work, teacher, mattes, length, start_from, asked.fine_tune)
    return Path(shutil.copy(SHIPPED / f"{asked.model}.toml", asked.work))


def build_depth(asked: argparse.Namespace, length: Length) -> Path:
    lessons = Lessons(asked.photos, asked.work, masks=newest("precise.onnx", asked.work))
    if asked.model == "depth/precise":
        precise_depth.train(lessons, length)
    else:
        fast_depth.train(lessons, newest("depth/precise.onnx", asked.work), length)
    return Path(shutil.copy(SHIPPED / f"{asked.model}.toml", lessons.work))


parser = argparse.ArgumentParser("python -m models.training", description=__doc__)
parser.add_argument("model", choices=("fast", "precise", "depth/fast", "depth/precise", "matting"))
parser.add_argument(
    "photos",
    type=Path,
    help="folder with train.txt and the photos it names; for depth, with stills, depth and more",
)
parser.add_argument("work", type=Path, help="folder for features, checkpoints and the model")
parser.add_argument("--more", type=Path, help="folders of .webp photos, some with a label .png")
start = parser.add_mutually_exclusive_group()
start.add_argument("--fine-tune", action="store_true", help="adjust the shipped masks briefly")
start.add_argument("--warm-start", action="store_true", help="train the shipped weights on")
duration = parser.add_mutually_exclusive_group()
duration.add_argument("--steps", type=int)
duration.add_argument("--minutes", type=float, help="of training, after the photos are made ready")
asked = parser.parse_args()
is_depth = asked.model.startswith("depth/")
if is_depth and (asked.fine_tune or asked.more):
    parser.error("--fine-tune and --more are for the masks only")
if asked.model == "matting" and asked.fine_tune:
    parser.error("--fine-tune is for the masks only")
if asked.warm_start and asked.model not in ("fast", "matting"):
    parser.error("--warm-start is for fast and matting only")
for folder in (asked.photos / "stills", asked.photos / "depth") if is_depth else (asked.photos,):
    if not (folder / "train.txt").is_file():
        parser.error(f"{folder} has no train.txt")

torch.manual_seed(0)
torch.set_flush_denormal(True)  # the momentum of a dead channel decays into them, and they are slow
cv2.setNumThreads(1)  # its pool would fight torch's
made = (build_depth if is_depth else build_masks)(asked, Length(asked.steps, asked.minutes))
print(f"Made {made}")
