"""What SAM 2's four graphs share. Feature maps are rows × columns × channels, or tokens."""

from pathlib import Path

from models.training.published_graph import MICROSOFT, PublishedGraph

SIDE_PX = 512  # a quarter of the published model's pixels, with nearly its accuracy
GRID = SIDE_PX // 16
CELLS = GRID * GRID
WIDTH = 256
TORCH_EPSILON = 1e-5  # of the layer norms for which the model names none


class Sam2Graph(PublishedGraph):
    def __init__(self, weights: Path, name: str, exact: bool) -> None:
        super().__init__(weights, name)
        self._exact = exact

    def parameters(self, name: str) -> tuple[str, str]:
        """The weight, as inputs × outputs, and the bias of a linear layer or 1 × 1 convolution."""
        weight = self("Transpose", self("Flatten", self.published(f"{name}.weight")))
        return weight, self.published(f"{name}.bias")

    def project(self, x: str, weight: str, bias: str, exact: bool = False) -> str:
        return self.affine(x, weight, bias, exact or self._exact)

    def linear(self, x: str, name: str, exact: bool = False) -> str:
        return self.project(x, *self.parameters(name), exact)

    def composed(self, first: str, second: str) -> tuple[str, str]:
        """The parameters of one linear layer that does the work of two in a row."""
        weight, bias = self.parameters(first)
        next_weight, next_bias = self.parameters(second)
        joined = self("MatMul", weight, next_weight)
        return joined, self.affine(bias, next_weight, next_bias, exact=True)

    def convolution(self, x: str, name: str, stride: int, pad: int = 0, group: int = 1) -> str:
        weight, bias = (self.published(f"{name}.{part}") for part in ("weight", "bias"))
        planes = self("Transpose", x, perm=[0, 3, 1, 2])
        planes = self(
            "Conv", planes, weight, bias, strides=[stride] * 2, pads=[pad] * 4, group=group
        )
        return self("Transpose", planes, perm=[0, 2, 3, 1])

    def gelu(self, x: str) -> str:
        return self("Gelu", x, domain=MICROSOFT)

    def attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self("MultiHeadAttention", query, key, value, num_heads=heads, domain=MICROSOFT)

    def part(self, x: str, first: int, end: int, axis: int) -> str:
        return self("Slice", x, [first], [end], [axis])
