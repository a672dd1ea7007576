"""Composes what the window shows in the output's shape, as it will be written."""

from hinter.compose.compose import compose
from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.core.frame import Frame
from hinter.output import framing
from hinter.output.following import FollowingCrop


class Shaping:
    """Frames must come in order."""

    def __init__(self) -> None:
        self._following: tuple[object, FollowingCrop] | None = None
        self._last: Frame | None = None

    def packet(self, state: FrameState, follows: bool) -> RenderPacket:
        """With `follows`, the crop keeps its subject in view, as an export's does."""
        output = state.settings.output
        box = framing.box_in(state.frame.size, output.framing)
        size = box[2:]
        if size == state.frame.size:
            return compose(state)
        if not follows:
            return compose(state, box, size)
        subject = size, output.crop_follows
        last, self._last = self._last, state.frame
        # A photo's time runs on, but its crop has nothing to glide after.
        is_still = last and last.image is state.frame.image and last.time_s != state.frame.time_s
        if is_still or not self._following or self._following[0] != subject:
            self._following = subject, FollowingCrop(size)
        return compose(state, self._following[1].window(state), size)
