"""Closed-form matting (Levin, Lischinski and Weiss, 2008), for batches of pictures.

The matting Laplacian is never built. Its product with a vector takes box filters alone
(He, Sun and Tang, 2010), so conjugate gradients solve the system.
"""

import torch
from torch import Tensor
from torch.nn import functional

EPSILON = 3e-5
PRIOR_WEIGHT = 0.004  # holds alpha to the mask where colour says nothing
ITERATIONS = 50


@torch.no_grad()
def closed_form(rgb: Tensor, prior: Tensor, unknown: Tensor) -> Tensor:
    """Gives alpha, which differs from `prior` only where `unknown` is 1. All run from 0 to 1."""
    rgb = rgb - 0.5
    mean = _window_mean(rgb)
    products = _window_mean((rgb[:, :, None] * rgb[:, None]).flatten(1, 2)).unflatten(1, (3, 3))
    regulariser = EPSILON * torch.eye(3, device=rgb.device)[..., None, None]
    inverse = _inverse(products - mean[:, :, None] * mean[:, None] + regulariser)
    windows = _spread(torch.ones_like(mean[:, :1]))

    def laplacian(p: Tensor) -> Tensor:
        mean_p = _window_mean(p)
        a = (inverse * (_window_mean(rgb * p) - mean * mean_p)[:, None]).sum(2)
        b = mean_p - (a * mean).sum(1, keepdim=True)
        return windows * p - (_spread(a) * rgb).sum(1, keepdim=True) - _spread(b)

    alpha = prior.clone()
    residual = -laplacian(alpha) * unknown
    direction = residual
    size = _dot(residual, residual)
    for _ in range(ITERATIONS):
        product = (laplacian(direction) + PRIOR_WEIGHT * direction) * unknown
        step = size / _dot(direction, product).clamp(min=1e-12)
        alpha += step * direction
        residual = residual - step * product
        size_before = size
        size = _dot(residual, residual)
        direction = residual + size / size_before.clamp(min=1e-12) * direction
    return alpha.nan_to_num().clamp(0, 1)


def _window_mean(x: Tensor) -> Tensor:
    return functional.avg_pool2d(x, 3, 1)


def _spread(x: Tensor) -> Tensor:
    """The transpose of `_window_mean`."""
    return _window_mean(functional.pad(x, [2] * 4))


def _dot(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum((1, 2, 3), keepdim=True)


def _inverse(matrices: Tensor) -> Tensor:
    """Inverts the symmetric 3×3 matrices that lie along axes 1 and 2."""
    x, y, z = matrices.double().unbind(1)
    adjugate = torch.stack([y.cross(z, 1), z.cross(x, 1), x.cross(y, 1)], 1)
    return (adjugate / (x * adjugate[:, 0]).sum(1)[:, None, None]).float()
