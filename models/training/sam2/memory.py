"""The video memory: one graph encodes a frame with its mask, and one attends to such memories."""

import math

import numpy as np
import onnx
from onnx import TensorProto

from models.training.published_graph import MICROSOFT
from models.training.sam2.layers import CELLS, GRID, SIDE_PX, TORCH_EPSILON, WIDTH, Sam2Graph

MEMORY_WIDTH = 64
TOKENS_PER_POINTER = WIDTH // MEMORY_WIDTH
OLDEST_POINTER = 15.0
TEMPERATURE = 10_000.0


def build_encoder(add: Sam2Graph) -> onnx.ModelProto:
    """`mask` runs from 0 to 1."""
    name = "memory_encoder"
    mask = add("Unsqueeze", add.input("mask", [SIDE_PX, SIDE_PX]), [0, 3])
    mask = add("Sub", add("Mul", mask, 20.0), 10.0)
    for index in range(4):
        layer = f"{name}.mask_downsampler.layers.{index}"
        mask = add.convolution(mask, f"{layer}.conv", stride=2, pad=1)
        mask = add.gelu(add.norm(mask, f"{layer}.layer_norm"))
    image = add("Reshape", add.input("coarse", [1, CELLS, WIDTH]), [1, GRID, GRID, WIDTH])
    image = add.linear(image, f"{name}.feature_projection", exact=True)
    x = add("Add", image, add.linear(mask, f"{name}.mask_downsampler.final_conv", exact=True))
    for index in range(2):
        layer = f"{name}.memory_fuser.layers.{index}"
        near = add.convolution(x, f"{layer}.depthwise_conv", stride=1, pad=3, group=WIDTH)
        wide = add.linear(add.norm(near, f"{layer}.layer_norm"), f"{layer}.pointwise_conv1")
        change = add.linear(add.gelu(wide), f"{layer}.pointwise_conv2")
        x = add("Add", x, add("Mul", change, add.published(f"{layer}.scale")))
    memory = add.linear(x, f"{name}.projection", exact=True)
    return add.finished(memory=add("Reshape", memory, [CELLS, MEMORY_WIDTH]))


def build_attention(add: Sam2Graph) -> onnx.ModelProto:
    """`slots` are 0 for the latest memory, up to 5 for older ones, and 6 for a prompted frame's."""
    keys, values, key_cells = _memory_tokens(add)
    of_image = _rotations(add)
    of_memory = [add("Gather", table, key_cells) for table in of_image]

    def rotated(x: str, name: str, rotations: list[str]) -> str:
        x = add.linear(x, name)
        return add("RotaryEmbedding", x, [0], *rotations, interleaved=1, domain=MICROSOFT)

    x = add.input("coarse", [1, CELLS, WIDTH])
    x = add("Add", x, add("Mul", _sine_positions(add, WIDTH), 0.1))
    for index in range(4):
        name = f"memory_attention.layers.{index}"
        normal = add.norm(x, f"{name}.layer_norm1", TORCH_EPSILON)
        query = rotated(normal, f"{name}.self_attn.q_proj", of_image)
        key = rotated(normal, f"{name}.self_attn.k_proj", of_image)
        mixed = add.attention(query, key, add.linear(normal, f"{name}.self_attn.v_proj"), heads=1)
        x = add("Add", x, add.linear(mixed, f"{name}.self_attn.o_proj"))

        cross = f"{name}.cross_attn_image"
        normal = add.norm(x, f"{name}.layer_norm2", TORCH_EPSILON)
        query = rotated(normal, f"{cross}.q_proj", of_image)
        key = rotated(keys, f"{cross}.k_proj", of_memory)
        # With one head, the narrow values can be mixed first and widened after, for far less work.
        mixed = add.attention(query, key, values, heads=1)
        widening = add.composed(f"{cross}.v_proj", f"{cross}.o_proj")
        x = add("Add", x, add.project(mixed, *widening, exact=True))

        wide = add.linear(add.norm(x, f"{name}.layer_norm3", TORCH_EPSILON), f"{name}.linear1")
        x = add("Add", x, add.linear(add("Relu", wide), f"{name}.linear2"))
    return add.finished(conditioned=add.norm(x, "memory_attention.layer_norm", TORCH_EPSILON))


def _memory_tokens(add: Sam2Graph) -> tuple[str, str, str]:
    """The keys and values of all memories and object pointers, and each one's cell."""
    memories = add.input("memories", ["memories", CELLS, MEMORY_WIDTH])
    slots = add.input("slots", ["memories"], TensorProto.INT64)
    times = add("Squeeze", add.published("memory_temporal_positional_encoding"), [1])
    placed = add("Add", memories, _sine_positions(add, MEMORY_WIDTH))
    placed = add("Add", placed, add("Gather", times, slots))

    pointers = add.input("pointers", ["pointers", WIDTH])
    pointers = add("Reshape", pointers, [-1, TOKENS_PER_POINTER, MEMORY_WIDTH])
    ages = add("Unsqueeze", add.input("ages", ["pointers"]), [1, 2])
    angles = add("Mul", ages, np.repeat(_frequencies(WIDTH // 4), 2) / OLDEST_POINTER)
    waves = add("Concat", add("Sin", angles), add("Cos", angles), axis=-1)
    timing = add.linear(waves, "temporal_positional_encoding_projection_layer", exact=True)

    def joined(*parts: str) -> str:
        return add("Concat", *(add("Reshape", x, [1, -1, MEMORY_WIDTH]) for x in parts), axis=1)

    cells = add("Tile", np.arange(CELLS), add("Shape", slots))
    unrotated = add("Tile", [0] * TOKENS_PER_POINTER, add("Shape", "ages"))
    cells = add("Concat", cells, unrotated, axis=0)
    return joined(placed, add("Add", pointers, timing)), joined(memories, pointers), cells


def _frequencies(count: int) -> np.ndarray:
    return TEMPERATURE ** -(np.arange(count) / count)


def _over_grid(add: Sam2Graph, table: np.ndarray) -> tuple[str, str]:
    """The table's row for each cell's column, and the one for each cell's row."""
    rows, columns = np.divmod(np.arange(CELLS), GRID)
    return add("Gather", table, columns), add("Gather", table, rows)


def _sine_positions(add: Sam2Graph, width: int) -> str:
    angles = np.outer(np.arange(1, GRID + 1) / GRID * 2 * math.pi, _frequencies(width // 4))
    waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(GRID, -1)
    across, down = _over_grid(add, waves)
    return add("Concat", down, across, axis=-1)


def _rotations(add: Sam2Graph) -> list[str]:
    """The cosines and sines of the axial rotary embedding. Cell 0 is not rotated."""
    angles = np.outer(np.arange(GRID), _frequencies(WIDTH // 4))
    angles_by_cell = add("Concat", *_over_grid(add, angles), axis=-1)
    return [add("Cos", angles_by_cell), add("Sin", angles_by_cell)]
