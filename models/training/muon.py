"""Muon (Jordan et al., 2024): momentum, with each layer's step made orthogonal.

Without batch normalisation, a few directions swamp a convolution's gradient. This evens them out.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch

MOMENTUM = 0.9
THREADS = 2  # the solver is serial, so layers are moved side by side
DAMPING = 3e-6  # of the momentum's energy


class Muon(torch.optim.Optimizer):
    """A group's `lr` is the length of a step, as a share of that of the layer's first weights."""

    def __init__(self, groups: list[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0})

    def step(self) -> None:
        weights = [
            (weight, group["lr"]) for group in self.param_groups for weight in group["params"]
        ]
        with ThreadPoolExecutor(THREADS) as pool:
            list(pool.map(lambda each: self._move(*each), weights))

    @torch.no_grad()
    def _move(self, weight: torch.Tensor, rate: float) -> None:
        state = self.state[weight]
        if not state:
            state.update(momentum=torch.zeros(weight.shape), length=weight.norm())
        rows = state["momentum"].lerp_(weight.grad, 1 - MOMENTUM).flatten(1)
        even = _evened(rows).view(weight.shape)
        weight.sub_(even, alpha=float(rate * state["length"] / (even.norm() + 1e-12)))


def _evened(rows: torch.Tensor) -> torch.Tensor:
    rows = rows / (rows.norm() + 1e-20)
    # Dead channels give equal eigenvalues, on which the solver fails: so the damping is uneven.
    damping = torch.linspace(DAMPING, 2 * DAMPING, len(rows)).diag()
    energies, axes = torch.linalg.eigh((rows @ rows.T + damping).double())
    return ((axes * energies.clamp(min=DAMPING).rsqrt()) @ axes.T).float() @ rows
