"""SOAP (Vyas and others, 2024): Adam in the eigenbasis of each layer's gradient covariances.

A shipped network has its normalisations folded away, so its layers' inputs are strongly
correlated. SOAP undoes that correlation, so that a warm start can take higher rates.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM, SECOND_MOMENTUM, COVARIANCE_MOMENTUM = 0.9, 0.99, 0.97
COVARIANCE_EVERY, BASIS_EVERY = 4, 40  # steps
FIRST_BASES = (4, 12, 24)  # Early covariances change quickly.
MOST_OUTPUTS, MOST_INPUTS = 400, 1200  # A longer side is not rotated, since that costs too much.
EPSILON = 1e-12


class Soap(torch.optim.Optimizer):
    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    gradient = parameter.grad.reshape(len(parameter), -1)
                    direction = _direction(gradient, self.state[parameter])
                    parameter.sub_(direction.view(parameter.shape), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    """Takes a gradient of outputs × inputs into the state, and gives the step to take."""
    if not state:
        state.update(_new_state(gradient))
    state["count"] = count = state["count"] + 1
    bases = state["bases"]
    rotated = _rotated(gradient, bases)
    state["mean"].lerp_(rotated, 1 - MOMENTUM)
    state["square"].lerp_(rotated.square(), 1 - SECOND_MOMENTUM)
    spread = (state["square"] / (1 - SECOND_MOMENTUM**count)).sqrt_().add_(EPSILON)
    direction = _rotated(state["mean"] / spread, bases, back=True) / (1 - MOMENTUM**count)
    if count % COVARIANCE_EVERY == 0 or count < BASIS_EVERY:
        for axis, covariance in state["covariances"].items():
            rows = gradient.movedim(axis, 0)
            covariance.addmm_(rows, rows.T, beta=COVARIANCE_MOMENTUM)
    if count % BASIS_EVERY == 0 or count in FIRST_BASES:
        _renew_bases(state)
    return direction


def _new_state(gradient: Tensor) -> dict[str, Any]:
    outputs, inputs = gradient.shape
    limits = (MOST_OUTPUTS, MOST_INPUTS) if inputs > 1 else (0, 0)
    sides = {axis: side for axis, side in enumerate((outputs, inputs)) if side <= limits[axis]}
    return {
        "count": 0,
        "mean": torch.zeros_like(gradient),
        "square": torch.zeros_like(gradient),
        "covariances": {axis: gradient.new_zeros(side, side) for axis, side in sides.items()},
        "bases": {axis: torch.eye(side).to(gradient) for axis, side in sides.items()},
    }


def _rotated(matrix: Tensor, bases: dict[int, Tensor], back: bool = False) -> Tensor:
    for axis, basis in bases.items():
        turn = basis.T if back else basis
        matrix = matrix @ turn if axis else turn.T @ matrix
    return matrix


def _renew_bases(state: dict[str, Any]) -> None:
    """Takes one step of power iteration, and brings both moments into the new bases."""
    for axis, covariance in state["covariances"].items():
        old = state["bases"][axis]
        # The small ridge keeps the old directions where the gradient has none.
        stretched = covariance @ old + (1e-6 * covariance.diagonal().mean() + EPSILON**2) * old
        order = (old * stretched).sum(0).argsort(descending=True)
        new = torch.linalg.qr(
            torch.nn.functional.normalize(stretched[:, order], dim=0, eps=1e-30)
        ).Q
        change = old.T @ new
        state["mean"] = _rotated(state["mean"], {axis: change})
        state["square"] = _rotated(state["square"], {axis: change.square()})
        state["bases"][axis] = new
