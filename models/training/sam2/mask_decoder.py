"""The prompt encoder and the two-way transformer: features and prompts to four masks."""

import math

import numpy as np
import onnx
from onnx import TensorProto

from models.training.sam2.layers import CELLS, GRID, TORCH_EPSILON, WIDTH, Sam2Graph

HEADS = 8
MASKS = 4
PADDING = 4  # the label after outside, inside, and a box's two corners


def build(add: Sam2Graph) -> onnx.ModelProto:
    image = add("Add", add.input("coarse", [1, CELLS, WIDTH]), _mask_prompt(add))
    names = ("obj_score_token", "iou_token", "mask_tokens")
    outputs = [add.published(f"mask_decoder.{name}.weight") for name in names]
    prompts = add("Unsqueeze", add("Concat", *outputs, _point_prompts(add), axis=0), [0])
    tokens, image = _transformer(add, prompts, image)
    tokens = add("Squeeze", tokens, [0])

    middle = add.input("middle", [1, 2 * GRID, 2 * GRID, 64])
    fine = add.input("fine", [1, 4 * GRID, 4 * GRID, 32])
    pixels = add("Add", _doubled(add, image, "mask_decoder.upscale_conv1", GRID), middle)
    pixels = add.gelu(add.norm(pixels, "mask_decoder.upscale_layer_norm"))
    pixels = add("Add", _doubled(add, pixels, "mask_decoder.upscale_conv2", 2 * GRID), fine)
    pixels = add("Reshape", add.gelu(pixels), [16 * CELLS, -1])

    mask_tokens = add.part(tokens, 2, 2 + MASKS, 0)
    filters = [
        _mlp(add, add.part(mask_tokens, i, i + 1, 0), f"mask_decoder.output_hypernetworks_mlps.{i}")
        for i in range(MASKS)
    ]
    logits = add("Gemm", add("Concat", *filters, axis=0), pixels, transB=1)
    ious = _mlp(add, add.part(tokens, 1, 2, 0), "mask_decoder.iou_prediction_head")
    return add.finished(
        logits=add("Reshape", logits, [MASKS, 4 * GRID, 4 * GRID]),
        ious=add("Reshape", add("Sigmoid", ious), [MASKS]),
        presence=_mlp(add, add.part(tokens, 0, 1, 0), "mask_decoder.pred_obj_score_head"),
        pointers=_mlp(add, mask_tokens, "object_pointer_proj"),
    )


def _fourier(add: Sam2Graph, uv: str | np.ndarray, name: str) -> str:
    centred = add("Mul", add("Sub", uv, 0.5), 4 * math.pi)
    angles = add("MatMul", centred, add.published(f"{name}.positional_embedding"))
    return add("Concat", add("Sin", angles), add("Cos", angles), axis=-1)


def _point_prompts(add: Sam2Graph) -> str:
    labels = add.input("labels", ["points"], TensorProto.INT64)
    places = _fourier(add, add.input("uv", ["points", 2]), "prompt_encoder.shared_embedding")
    is_point = add("Cast", add("Less", labels, PADDING), to=TensorProto.FLOAT)
    names = ("point_embed", "not_a_point_embed")
    table = add("Concat", *(add.published(f"prompt_encoder.{n}.weight") for n in names), axis=0)
    places = add("Mul", places, add("Unsqueeze", is_point, [1]))
    return add("Add", places, add("Gather", table, labels))


def _mask_prompt(add: Sam2Graph) -> str:
    name = "prompt_encoder.mask_embed"
    x = add("Unsqueeze", add.input("prior", [4 * GRID, 4 * GRID]), [0, 3])
    for index in (1, 2):
        x = add.convolution(x, f"{name}.conv{index}", stride=2)
        x = add.gelu(add.norm(x, f"{name}.layer_norm{index}"))
    x = add("Reshape", add.linear(x, f"{name}.conv3", exact=True), [1, CELLS, WIDTH])
    nothing = add.published("prompt_encoder.no_mask_embed.weight")
    return add("Where", add.input("has_prior", [1], TensorProto.BOOL), x, nothing)


def _transformer(add: Sam2Graph, prompts: str, image: str) -> tuple[str, str]:
    centres = (np.arange(GRID) + 0.5) / GRID
    uv = np.stack(np.meshgrid(centres, centres), axis=-1).reshape(1, CELLS, 2)
    places = _fourier(add, uv, "shared_image_embedding")

    def attended(query: str, key: str, value: str, name: str) -> str:
        inputs = {"q": query, "k": key, "v": value}
        q, k, v = (add.linear(x, f"{name}.{part}_proj") for part, x in inputs.items())
        return add.linear(add.attention(q, k, v, heads=HEADS), f"{name}.o_proj")

    def plus(x: str, change: str, norm: str) -> str:
        return add.norm(add("Add", x, change), norm, TORCH_EPSILON)

    tokens = prompts
    for index in range(2):
        name = f"mask_decoder.transformer.layers.{index}"
        if index == 0:
            change = attended(tokens, tokens, tokens, f"{name}.self_attn")
            tokens = add.norm(change, f"{name}.layer_norm1", TORCH_EPSILON)
        else:
            asking = add("Add", tokens, prompts)
            change = attended(asking, asking, tokens, f"{name}.self_attn")
            tokens = plus(tokens, change, f"{name}.layer_norm1")
        placed = add("Add", image, places)
        asking = add("Add", tokens, prompts)
        change = attended(asking, placed, image, f"{name}.cross_attn_token_to_image")
        tokens = plus(tokens, change, f"{name}.layer_norm2")
        wide = add("Relu", add.linear(tokens, f"{name}.mlp.proj_in"))
        tokens = plus(tokens, add.linear(wide, f"{name}.mlp.proj_out"), f"{name}.layer_norm3")
        asking = add("Add", tokens, prompts)
        change = attended(placed, asking, tokens, f"{name}.cross_attn_image_to_token")
        image = plus(image, change, f"{name}.layer_norm4")
    name = "mask_decoder.transformer"
    asking = add("Add", tokens, prompts)
    change = attended(asking, add("Add", image, places), image, f"{name}.final_attn_token_to_image")
    return plus(tokens, change, f"{name}.layer_norm_final_attn"), image


def _doubled(add: Sam2Graph, x: str, name: str, side: int) -> str:
    """A transposed 2 × 2 convolution with a stride of 2, as one matrix product."""
    weight = add("Flatten", add("Transpose", add.published(f"{name}.weight"), perm=[0, 2, 3, 1]))
    x = add.project(x, weight, add("Tile", add.published(f"{name}.bias"), [4]))
    rows = add("Transpose", add("Reshape", x, [side, side, 2, -1]), perm=[0, 2, 1, 3])
    return add("Reshape", rows, [1, 2 * side, 2 * side, -1])


def _mlp(add: Sam2Graph, x: str, name: str) -> str:
    for layer in ("proj_in", "layers.0"):
        x = add("Relu", add.linear(x, f"{name}.{layer}"))
    return add.linear(x, f"{name}.proj_out")
