"""Composes what the window shows in the output's shape, as it will be written."""

from hinter.compose.compose import compose
from hinter.compose.packet import RenderPacket
from hinter.compose.state import FrameState
from hinter.output import framing
from hinter.output.following import FollowingCrop


class Shaping:
    """Frames must come in order."""

    def __init__(self) -> None:
        self._following: tuple[object, FollowingCrop] | None = None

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
        if not self._following or self._following[0] != subject:
            self._following = subject, FollowingCrop(size)
        return compose(state, self._following[1].window(state), size)
