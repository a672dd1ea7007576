"""Compares the graphs with the published model, as transformers runs it, on two frames."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnx
import onnxruntime
import torch
from transformers import Sam2VideoConfig, Sam2VideoInferenceSession, Sam2VideoModel

from models.training.sam2.graphs import graphs
from models.training.sam2.image_encoder import MEAN, STD
from models.training.sam2.layers import GRID, SIDE_PX
from models.training.sam2.mask_decoder import PADDING

CLICK_PX = (SIDE_PX // 2, SIDE_PX // 2)
SHIFT_PX = 12
# The published code rounds its memories to 16 bits, so the second frame cannot be equal.
MOST_ERROR = 0.1


def check(weights: Path, picture: Path) -> None:
    """Clicks the picture's middle, and follows that thing into a shifted copy."""
    if (image := cv2.imread(str(picture), cv2.IMREAD_COLOR_RGB)) is None:
        raise SystemExit(f"Cannot read {picture}")
    first = cv2.resize(image, (SIDE_PX, SIDE_PX))
    images = [first, np.roll(first, SHIFT_PX, axis=1)]
    published = _published_logits(weights, images)
    for exact in (True, False):
        runners = {name: _runner(graph, weights) for name, graph in graphs(weights, exact).items()}
        for index, ours in enumerate(_our_logits(runners, images)):
            theirs = published[index]
            error = np.abs(ours - theirs).max()
            iou = np.sum((ours > 0) & (theirs > 0)) / np.sum((ours > 0) | (theirs > 0))
            print(f"exact={exact}, frame {index}: logits within {error:.4f}, IoU {iou:.4f}")
            if exact and error > MOST_ERROR:
                raise SystemExit("The graphs differ from the published model")


def _published_logits(weights: Path, images: list[np.ndarray]) -> list[np.ndarray]:
    config = Sam2VideoConfig.from_pretrained(weights.parent)
    config.image_size = config.prompt_encoder_config.image_size = SIDE_PX
    config.memory_attention_rope_feat_sizes = [GRID, GRID]
    config.vision_config.backbone_feature_sizes = [[GRID * scale] * 2 for scale in (4, 2, 1)]
    model = Sam2VideoModel.from_pretrained(weights.parent, config=config).eval()
    video = torch.from_numpy((np.stack(images) - MEAN) / STD).float().permute(0, 3, 1, 2)
    session = Sam2VideoInferenceSession(video, SIDE_PX, SIDE_PX, dtype=torch.float32)
    click = {
        "point_coords": torch.tensor([[[CLICK_PX]]], dtype=torch.float32),
        "point_labels": torch.tensor([[[1]]]),
    }
    session.add_point_inputs(session.obj_id_to_idx(1), 0, click)
    session.obj_with_new_inputs = [1]
    return [model(session, frame_idx=index).pred_masks[0, 0].numpy() for index in range(2)]


def _our_logits(run: dict[str, Callable[..., Any]], images: list[np.ndarray]) -> list[np.ndarray]:
    def decoded(coarse: np.ndarray, maps: list[np.ndarray], labels: list[int]) -> Any:
        logits, ious, _, pointers = run["mask_decoder"](
            coarse=coarse,
            middle=maps[2],
            fine=maps[3],
            uv=np.array([np.add(CLICK_PX, 0.5) / SIDE_PX] * 2, np.float32),
            labels=np.array(labels),
            prior=np.zeros((4 * GRID, 4 * GRID), np.float32),
            has_prior=np.array([False]),
        )
        best = 1 + ious[1:].argmax()
        return logits[best], pointers[best]

    first, second = (run["image_encoder"](image=image[None]) for image in images)
    clicked, pointer = decoded(first[1], first, [1, PADDING])
    mask = (cv2.resize(clicked, (SIDE_PX, SIDE_PX)) > 0).astype(np.float32)
    (memory,) = run["memory_encoder"](coarse=first[0], mask=mask)
    (conditioned,) = run["memory_attention"](
        coarse=second[0],
        memories=memory[None],
        slots=np.array([6]),
        pointers=pointer[None],
        ages=np.array([15], np.float32),  # ages are scaled so that a short clip's oldest is 15
    )
    return [clicked, decoded(conditioned, second, [PADDING, PADDING])[0]]


def _runner(graph: onnx.ModelProto, weights: Path) -> Callable[..., Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    published = np.fromfile(weights, np.uint8)
    options.add_external_initializers_from_files_in_memory(
        [weights.name], [published], [len(published)]
    )
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    return lambda **feeds: session.run(None, feeds)
