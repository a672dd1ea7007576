"""Builds fusion.onnx. It needs Hinter itself on the path, and about a quarter of an hour."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from hinter.inference.distillation.features import FeatureExtractor
from models.training.fusion import fit
from models.training.fusion.clips import Photos
from models.training.fusion.examples import example
from models.training.fusion.network import Fusion

parser = argparse.ArgumentParser("python -m models.training.fusion", description=__doc__)
parser.add_argument("photos", type=Path, help="folder with train.txt and the photos it names")
parser.add_argument("output", type=Path, help="the ONNX file to write")
parser.add_argument("--clips", type=int, default=900, help="each takes 3 MB of memory")
parser.add_argument("--steps", type=int, default=5000)
asked = parser.parse_args()

torch.manual_seed(0)
torch.set_flush_denormal(True)
cv2.setNumThreads(1)  # its pool would fight torch's
rng = np.random.default_rng(0)
photos = Photos(asked.photos / "train.txt")
extractor = FeatureExtractor()
network = Fusion()
fit.train(network, [example(photos, extractor, rng) for _ in range(asked.clips)], asked.steps, rng)
fit.export(network, asked.output)
