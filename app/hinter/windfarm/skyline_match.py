"""Finds where a photo looks, by sliding its skyline along the terrain's, all round."""

from typing import NamedTuple

import numpy as np

from hinter.core import space
from hinter.windfarm.horizon import BEARINGS, LOWEST, Horizon

UNKNOWN_FOVS_DEG = (20.0, 95.0)
NEAR_THE_FILES = (0.85, 1.12)  # times the field of view that a file states
FOV_STEP, HEADING_STEP_DEG = 1.04, 0.5
COARSE_COLUMNS, MIN_COLUMNS = 100, 40
CANDIDATES, APART_DEG = 6, 10.0
CAP = (
    1 / 60
)  # of the field of view: a column that is off by more is trees or haze, and costs no more
MAX_ROLL_DEG, MAX_PITCH_DEG = 12.0, 35.0
# A match is sure if it costs this little, and every other so much more.
SURE_COST, SURE_LEAD = 0.45, 1.35


class Match(NamedTuple):
    heading_deg: float
    pitch_deg: float
    roll_deg: float
    fov_deg: float
    residual_deg: float  # the median
    cost: float  # from 0 to 1
    lead: float = 1.0  # the next best match's cost over this one's

    @property
    def sure(self) -> bool:
        return self.cost < SURE_COST and self.lead > SURE_LEAD


def matched(skyline: np.ndarray, horizon: Horizon, fovs_deg: tuple[float, float]) -> Match:
    """The skyline's N × 2 points are right and up from the picture's middle, in half widths.

    Its mirror image is matched too. That is a skyline just as rugged, and known to be wrong, so
    it shows how well a match can fit by chance.
    """
    slopes = np.where(horizon.far_skyline > LOWEST, horizon.far_skyline, np.nan)
    around_deg = np.degrees(np.arctan(slopes))
    best, *others = sorted(_matches(skyline, around_deg, fovs_deg), key=lambda match: match.cost)
    rivals = [one for one in others if _apart_deg(one.heading_deg, best.heading_deg) > APART_DEG]
    rivals += _matches(skyline[::-1] * (-1, 1), around_deg, fovs_deg)
    return best._replace(lead=min(rival.cost for rival in rivals) / max(best.cost, 0.02))


def _matches(
    skyline: np.ndarray, around_deg: np.ndarray, fovs_deg: tuple[float, float]
) -> list[Match]:
    count = round(np.log(fovs_deg[1] / fovs_deg[0]) / np.log(FOV_STEP)) + 1
    few = skyline[:: max(len(skyline) // COARSE_COLUMNS, 1)]
    tried = np.vstack(
        [_slid(few, around_deg, fov_deg) for fov_deg in np.geomspace(*fovs_deg, count)]
    )
    starts = []
    for _ in range(CANDIDATES):
        starts.append(tried[tried[:, 4].argmin()])
        tried = tried[_apart_deg(tried[:, 0], starts[-1][0]) > APART_DEG / 2]
    return [_refined(start[:4], skyline, around_deg, fovs_deg) for start in starts]


def _slid(skyline: np.ndarray, around_deg: np.ndarray, fov_deg: float) -> np.ndarray:
    """For each heading: itself, the best pitch and roll to first order, the lens, and the cost."""
    across_deg, up_deg = _directions_deg(np.array([0, 0, 0, fov_deg]), skyline)
    headings_deg = np.arange(0, 360, HEADING_STEP_DEG)
    columns = np.round((headings_deg[:, None] + across_deg) * (BEARINGS / 360)).astype(int)
    apart_deg = (around_deg[columns % BEARINGS] - up_deg).astype(np.float32)
    known, apart_deg = np.isfinite(apart_deg), np.nan_to_num(apart_deg)
    by_pitch, by_roll = np.cos(np.radians(across_deg)), -np.sin(np.radians(across_deg))
    effects = np.column_stack([by_pitch, by_roll]).astype(np.float32)
    products = (effects[:, :, None] * effects[:, None]).reshape(-1, 4)
    weights = known.astype(np.float32)
    for _ in range(4):
        normal = (weights @ products).reshape(-1, 2, 2) + 1e-6 * np.eye(2, dtype=np.float32)
        tilts_deg = np.linalg.solve(normal, ((weights * apart_deg) @ effects)[..., None])[..., 0]
        tilts_deg = tilts_deg.clip((-MAX_PITCH_DEG, -MAX_ROLL_DEG), (MAX_PITCH_DEG, MAX_ROLL_DEG))
        misses = np.abs(apart_deg - tilts_deg.astype(np.float32) @ effects.T) / (CAP * fov_deg)
        weights = known / (1 + 4 * misses**2)
    costs = np.where(known, np.minimum(misses, 1), 1).mean(axis=1)
    return np.column_stack([headings_deg, tilts_deg, np.full(len(costs), fov_deg), costs])


def _refined(
    aim: np.ndarray, skyline: np.ndarray, around_deg: np.ndarray, fovs_deg: tuple[float, float]
) -> Match:
    """Gauss-Newton on heading, pitch, roll and lens. Columns that are off get ever less say."""
    bearings_deg = np.arange(BEARINGS + 1) * (360 / BEARINGS)
    closed_deg = np.append(around_deg, around_deg[0])

    def misses(aim: np.ndarray) -> np.ndarray:
        across_deg, up_deg = _directions_deg(aim, skyline)
        apart_deg = np.interp(across_deg % 360, bearings_deg, closed_deg) - up_deg
        return np.nan_to_num(apart_deg / (CAP * aim[3]), nan=100)

    limits = np.array(
        [(-720, 720), (-MAX_PITCH_DEG, MAX_PITCH_DEG), (-MAX_ROLL_DEG, MAX_ROLL_DEG), fovs_deg]
    )
    for scale in np.geomspace(1, 0.25, 14):
        now, step_deg = misses(aim), 0.3 * scale
        effects = [misses(aim + step) - misses(aim - step) for step in step_deg * np.eye(4)]
        weights = (now < 50) / (1 + (now / scale) ** 2)
        slopes = np.column_stack(effects).clip(-5, 5) / (2 * step_deg) * weights[:, None]
        aim = (aim - np.linalg.lstsq(slopes, now * weights)[0].clip(-2, 2)).clip(*limits.T)
    left = np.abs(misses(aim))
    residual_deg = float(np.median(left) * CAP * aim[3])
    heading_deg, pitch_deg, roll_deg, fov_deg = aim.tolist()
    cost = float(left.clip(0, 1).mean())
    return Match(heading_deg % 360, pitch_deg, roll_deg, fov_deg, residual_deg, cost)


def _directions_deg(aim: np.ndarray, skyline: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The bearing of each point, and its angle above the level."""
    right, up = skyline.T * np.tan(np.radians(aim[3]) / 2)
    east, north, high = space.rotation(*aim[:3]) @ np.array([right, np.ones(len(right)), up])
    return np.degrees(np.arctan2(east, north)), np.degrees(np.arctan2(high, np.hypot(east, north)))


def _apart_deg(first: np.ndarray | float, second: float) -> np.ndarray:
    return np.abs((np.subtract(first, second) + 180) % 360 - 180)
