"""Builds one of Hinter's models from labelled photos. Run it again to resume."""

import argparse
import shutil
from pathlib import Path

import cv2
import torch

from models.training import fast, precise
from models.training.views import Views

SHIPPED = Path(__file__).parents[1]

parser = argparse.ArgumentParser("python -m models.training", description=__doc__)
parser.add_argument("model", choices=("fast", "precise"))
parser.add_argument("stills", type=Path, help="folder with train.txt and the photos it names")
parser.add_argument("work", type=Path, help="folder for features, checkpoints and the model")
parser.add_argument("--fine-tune", action="store_true", help="start from the shipped weights")
parser.add_argument("--steps", type=int)
asked = parser.parse_args()
if not (asked.stills / "train.txt").is_file():
    parser.error(f"{asked.stills} has no train.txt")

torch.manual_seed(0)
cv2.setNumThreads(1)  # its pool would fight torch's
views = Views(asked.stills, asked.work / "views")
start_from = SHIPPED / f"{asked.model}.onnx" if asked.fine_tune else None
if asked.model == "precise":
    precise.train(views, asked.work, asked.steps, start_from)
else:
    teacher = asked.work / "precise.onnx"
    teacher = teacher if teacher.exists() else SHIPPED / teacher.name
    fast.train(views, asked.work, teacher, asked.steps, start_from)
manifest = shutil.copy(SHIPPED / f"{asked.model}.toml", asked.work)
print(f"Use it with: hinter --model {manifest}")
