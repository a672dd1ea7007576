"""What cheap cameras and poor light do to a picture."""

import cv2
import numpy as np

_GRAIN = np.random.default_rng(0).standard_normal(2**22, np.float32)  # drawing it anew is slow


def as_a_camera_sees(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Exposure, white balance, backlight, saturation, focus, shake, noise and compression."""
    gain = np.exp(rng.normal(0, 0.16) + rng.normal(0, 0.05, 3))
    gamma, noise = np.exp(rng.normal(0, 0.15)), rng.uniform(1, 5) * (rng.random() < 0.15)
    light = rng.random()
    if light < 0.13:  # dusk, or a dim room
        gain, noise = gain * rng.uniform(0.4, 0.65), rng.uniform(1, 7)
    elif light < 0.18:  # backlight: the shadows sink and the highlights clip
        gain, gamma = gain * 1.3, gamma * 1.6
    curve = np.clip(np.linspace(0, 1, 256)[:, None] ** gamma * gain * 255, 0, 255)
    saturation = 0.0 if rng.random() < 0.03 else rng.uniform(0.6, 1.3)
    x = cv2.LUT(rgb, curve.astype(np.uint8)[None])
    x = cv2.transform(x, np.eye(3) * saturation + (1 - saturation) / 3)
    if rng.random() < 0.12:
        x = cv2.GaussianBlur(x, (5, 5), rng.uniform(0.4, 1.1))
    elif rng.random() < 0.08:
        x = cv2.filter2D(x, -1, streak(rng))
    if noise:
        grain = _GRAIN[rng.integers(len(_GRAIN) - x.size) :][: x.size].reshape(x.shape)
        x = cv2.addWeighted(x, 1, grain, noise, 0, dtype=cv2.CV_8U)
    if rng.random() < 0.1:
        _, packed = cv2.imencode(".jpg", x, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 85))])
        x = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return x


def streak(rng: np.random.Generator) -> np.ndarray:
    """A kernel of motion blur, up to nine pixels long."""
    angle = rng.uniform(0, np.pi)
    reach = np.round(rng.uniform(1, 4) * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    kernel = np.zeros((9, 9), np.float32)
    cv2.line(kernel, (4 - reach).tolist(), (4 + reach).tolist(), 1)
    return kernel / kernel.sum()
