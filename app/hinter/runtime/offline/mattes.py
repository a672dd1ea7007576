"""A layer's alpha as the composite uses it, and the picture cut out by that."""

import cv2
import numpy as np

from hinter.compose.packet import RenderPacket
from hinter.render.renderer import Renderer

MARGIN = np.ones((9, 9), np.uint8)  # Colour is kept so far out, for codecs that blur it.


def matte_of(renderer: Renderer, packet: RenderPacket, layer: str) -> np.ndarray:
    """In 8 bits, as the packet's output shows it. A layer that is not known yet is empty."""
    occlusion = packet.occlusion
    if layer not in occlusion.layers:
        return np.zeros(packet.view.size[::-1], np.uint8)
    alpha = renderer.confidence(packet, layer)
    if occlusion.layers[layer].mask.alpha is None:
        alpha = cv2.LUT(alpha, np.round(255 * occlusion.decided(np.arange(256) / 255)).astype("u1"))
    return cv2.flip(alpha, 1) if packet.view.mirrored else alpha


def cut_out(renderer: Renderer, packet: RenderPacket, layer: str) -> np.ndarray:
    """RGBA with straight alpha. What is clear is black, so that the room does not go along."""
    own = packet.image if packet.occlusion.foreground is None else packet.occlusion.foreground
    colour = renderer.image(RenderPacket(own, 0.0, packet.camera, packet.view))
    alpha = matte_of(renderer, packet, layer)
    return np.dstack([cv2.bitwise_and(colour, colour, mask=cv2.dilate(alpha, MARGIN)), alpha])
