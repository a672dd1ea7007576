"""The inputs of the fusion network. None of them depends on what the layer's class is.

Training calls these same functions, so a change here needs the network trained again.
"""

from typing import NamedTuple

import cv2
import numpy as np

from hinter.core.images import halved, size_of
from hinter.inference.distillation.correspondence import Correspondence
from hinter.inference.distillation.features import FeatureMaps
from hinter.inference.distillation.head import Head

LOG_ODDS_SCALE, MAX_LOG_ODDS = 4.0, 8.0
FLOW_SCALE_PX = 2.0
NEIGHBOURHOOD = (9, 9)  # cells at stride 8
LOCAL_RIDGE = 0.05
BACKBONE_CHANNELS = 40  # at stride 8


class FusionCues(NamedTuple):
    """Each is channels × rows × columns."""

    fine: np.ndarray  # at stride 2
    coarse: np.ndarray  # at stride 4


def from_teacher(
    head: Head, features: FeatureMaps, mask: np.ndarray, since: Correspondence
) -> FusionCues:
    """What the lessons say of this frame, and the teacher's last mask carried to it."""
    log_odds = np.array(head.log_odds(features)).clip(-MAX_LOG_ODDS, MAX_LOG_ODDS)
    carried = 2 * since.carried(mask) - 1
    fine = np.concatenate([log_odds / LOG_ODDS_SCALE, [carried, 2 * since.mismatch(features.rgb)]])
    inside, outside = cv2.split(
        cv2.resize(head.similarities(features), size_of(features.pyramid[0]))
    )
    return FusionCues(fine, np.array([2 * inside - 1, 3 * (inside - outside)]))


def from_last_frame(features: FeatureMaps, mask: np.ndarray, step: Correspondence) -> FusionCues:
    """The student's own last mask carried to this frame, and what looks and moves like that."""
    carried = step.carried(mask)
    colour = features.rgb.transpose(2, 0, 1) * np.float32(1 / 64) - 2
    fine = np.concatenate([[2 * carried - 1, 2 * step.mismatch(features.rgb)], colour])
    prior, flow = halved(carried), halved(step.flow)
    return FusionCues(fine, np.array([_looks_alike(features, prior), _moves_alike(flow, prior)]))


def joined(*parts: FusionCues) -> FusionCues:
    return FusionCues(
        *(np.concatenate(arrays, dtype=np.float32) for arrays in zip(*parts, strict=True))
    )


def _looks_alike(features: FeatureMaps, prior: np.ndarray) -> np.ndarray:
    """A ridge regression from this frame's features to the prior, within and around that.

    It follows a thing whose looks have changed since the teacher saw it.
    """
    quarter, eighth = features.pyramid[:2]
    enlarged = cv2.resize(eighth[..., :BACKBONE_CHANNELS], size_of(quarter))
    cells = np.dstack([quarter, enlarged, halved(features.rgb)]).astype(np.float32)
    inside = prior[::2, ::2]
    around = (cv2.blur(inside, NEIGHBOURHOOD) + 0.01) * (1 - inside)
    inside, around = (side.ravel() / (2 * side.sum() + 1e-3) for side in (inside, around))
    weights = inside + around
    some = cells[::2, ::2].reshape(len(weights), -1)
    mean = weights @ some
    some = some - mean
    scaled = some * np.sqrt(weights)[:, None]
    covariance = scaled.T @ scaled
    covariance += np.diag(LOCAL_RIDGE * covariance.diagonal() + 1)
    slopes = cv2.solve(covariance, ((inside - around) @ some)[:, None], flags=cv2.DECOMP_CHOLESKY)[
        1
    ]
    found = cells.reshape(prior.size, -1) @ slopes - mean @ slopes
    return found.reshape(prior.shape).clip(-2, 2)


def _moves_alike(flow: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """How much nearer the flow is to that of the prior nearby than to that of its surroundings."""
    distances = []
    for side in (1 - prior, prior):
        weights = side * side + 1e-4
        sums = cv2.blur(np.dstack([flow * weights[..., None], weights]), (21, 21))
        apart = flow - sums[..., :2] / sums[..., 2:]
        distances.append(np.hypot(apart[..., 0], apart[..., 1]))
    return 2 * np.tanh((distances[0] - distances[1]) / FLOW_SCALE_PX)
