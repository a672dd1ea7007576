"""Hiera (Ryali and others, 2023) and its feature pyramid: a picture to three feature maps."""

from typing import NamedTuple

import numpy as np
import onnx
from onnx import TensorProto

from models.training.sam2.layers import CELLS, GRID, SIDE_PX, WIDTH, Sam2Graph

BACKBONE = "vision_encoder.backbone"
NECK = "vision_encoder.neck.convs"
HEAD_WIDTH = 96
GLOBAL_BLOCKS = (5, 7, 9)
MEAN = np.array([123.675, 116.28, 103.53])
STD = np.array([58.395, 57.12, 57.375])


class Stage(NamedTuple):
    blocks: int
    width: int
    side: int
    window: int


STAGES = (
    Stage(blocks=1, width=96, side=GRID * 4, window=8),
    Stage(blocks=2, width=192, side=GRID * 2, window=4),
    Stage(blocks=7, width=384, side=GRID, window=14),
    Stage(blocks=2, width=768, side=GRID // 2, window=7),
)


def build(add: Sam2Graph) -> onnx.ModelProto:
    image = add.input("image", [1, SIDE_PX, SIDE_PX, 3], TensorProto.UINT8)
    image = add("Div", add("Sub", add("Cast", image, to=TensorProto.FLOAT), MEAN), STD)
    x = add.convolution(image, f"{BACKBONE}.patch_embed.projection", stride=4, pad=3)
    x = add("Add", x, _positions(add))
    maps = []
    index = 0
    before = STAGES[0]
    for stage in STAGES:
        for _ in range(stage.blocks):
            x = _block(add, x, index, before, stage)
            before = stage
            index += 1
        maps.append(x)
    top = add.linear(maps[3], f"{NECK}.0", exact=True)
    top = add("Resize", top, "", [1.0, 2.0, 2.0, 1.0], mode="nearest")
    coarse = add("Add", add.linear(maps[2], f"{NECK}.1", exact=True), top)
    coarse = add("Reshape", coarse, [1, CELLS, WIDTH])
    return add.finished(
        coarse=coarse,
        without_memory=add("Add", coarse, add.published("no_memory_embedding")),
        middle=add.project(maps[1], *add.composed(f"{NECK}.2", "mask_decoder.conv_s1"), exact=True),
        fine=add.project(maps[0], *add.composed(f"{NECK}.3", "mask_decoder.conv_s0"), exact=True),
    )


def _positions(add: Sam2Graph) -> str:
    first = STAGES[0]
    size = [1, first.width, first.side, first.side]
    whole = add("Resize", add.published(f"{BACKBONE}.pos_embed"), "", "", size, mode="cubic")
    repeats = first.side // first.window
    tiles = add("Tile", add.published(f"{BACKBONE}.pos_embed_window"), [1, 1, repeats, repeats])
    return add("Transpose", add("Add", whole, tiles), perm=[0, 2, 3, 1])


def _block(add: Sam2Graph, x: str, index: int, before: Stage, stage: Stage) -> str:
    """A stage's first block pools its queries, and still has the window of the stage before."""
    name = f"{BACKBONE}.blocks.{index}"
    normal = add.norm(x, f"{name}.layer_norm1")
    window = stage.side if index in GLOBAL_BLOCKS else before.window
    weight, bias = add.parameters(f"{name}.attn.qkv")
    query, key, value = (
        [add.part(values, first, first + stage.width, -1) for values in (weight, bias)]
        for first in range(0, 3 * stage.width, stage.width)
    )
    queries = add.project(normal, query[0], query[1])
    query_window = window
    if stage != before:
        x = _pooled(add, add.linear(normal, f"{name}.proj"), stage)
        queries = _pooled(add, queries, stage)
        query_window = window // 2
    # The published model pads with zeros before it projects, which leaves the bias there. A bias
    # on all keys changes no softmax, and one on all values comes through it whole.
    no_bias = add("Mul", key[1], 0.0)
    keys = add.project(normal, key[0], no_bias)
    values = add.project(normal, value[0], no_bias)
    mixed = add.attention(
        _windows(add, queries, stage.side, query_window, stage.width),
        _windows(add, keys, before.side, window, stage.width),
        _windows(add, values, before.side, window, stage.width),
        heads=stage.width // HEAD_WIDTH,
    )
    mixed = _joined(add, mixed, stage.side, query_window, stage.width)
    weight, bias = add.parameters(f"{name}.attn.proj")
    bias = add.affine(value[1], weight, bias, exact=True)
    x = add("Add", x, add.project(mixed, weight, bias))
    wide = add.gelu(add.linear(add.norm(x, f"{name}.layer_norm2"), f"{name}.mlp.proj_in"))
    return add("Add", x, add.linear(wide, f"{name}.mlp.proj_out"))


def _pooled(add: Sam2Graph, x: str, stage: Stage) -> str:
    pairs = add("Reshape", x, [stage.side, 2, stage.side, 2, stage.width])
    for axis in (1, 3):
        pairs = add("Max", add.part(pairs, 0, 1, axis), add.part(pairs, 1, 2, axis))
    return add("Reshape", pairs, [1, stage.side, stage.side, stage.width])


def _windows(add: Sam2Graph, x: str, side: int, window: int, width: int) -> str:
    """A map as a batch of windows, padded with zeros to a whole number of them."""
    if pad := -side % window:
        x = add("Pad", x, [0, 0, 0, 0, 0, pad, pad, 0])
    count = (side + pad) // window
    rows = add("Reshape", x, [count, window, count, window * width])
    return add("Reshape", add("Transpose", rows, perm=[0, 2, 1, 3]), [count**2, window**2, width])


def _joined(add: Sam2Graph, x: str, side: int, window: int, width: int) -> str:
    pad = -side % window
    count = (side + pad) // window
    rows = add("Transpose", add("Reshape", x, [count, count, window, -1]), perm=[0, 2, 1, 3])
    x = add("Reshape", rows, [1, side + pad, side + pad, width])
    return add("Slice", x, [0, 0], [side, side], [1, 2]) if pad else x
