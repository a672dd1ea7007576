"""MPEG recordings that were joined end to end. Their clock jumps at each join."""

import bisect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import av
from av.container import InputContainer

from hinter.sources.container import film_of, has_flag, open_file

BACK_S, FORWARD_S = 0.5, 10.0  # the least jumps that count
MAX_SEARCHED_BYTES = 2_000_000_000


@dataclass
class JoinedPart:
    """One recording, by its pictures. Times are its own."""

    first_byte: int
    last_byte: int
    start_s: float
    end_s: float
    shift_s: float = 0.0  # which puts it right after the part before


def may_jump(container: InputContainer) -> bool:
    return has_flag(container, av.format.Flags.ts_discont)


def parts_of(path: Path, container: InputContainer) -> tuple[JoinedPart, ...]:
    """Empty unless there are several."""
    found = path.stat()
    if not may_jump(container) or found.st_size > MAX_SEARCHED_BYTES:
        return ()
    parts = _searched(f"file:{path.absolute()}", found.st_size, found.st_mtime_ns)
    return parts if parts[1:] else ()


def rejoined(packets: Iterable[av.Packet], parts: tuple[JoinedPart, ...]) -> Iterator[av.Packet]:
    """One stream's packets, with one clock. Pictures and sound shift alike, and stay in step."""
    shift_s = 0.0
    for packet in packets:
        if parts and packet.time_base and packet.dts is not None:
            if packet.pos is not None:
                shift_s = _part_at(parts, packet.pos, float(packet.dts * packet.time_base)).shift_s
            shift = round(shift_s / packet.time_base)
            packet.dts, packet.pts = packet.dts + shift, packet.pts and packet.pts + shift
        yield packet


def _part_at(parts: tuple[JoinedPart, ...], byte: int, time_s: float) -> JoinedPart:
    index = max(bisect.bisect(parts, byte, key=lambda part: part.first_byte) - 1, 0)
    part, following = parts[index], parts[min(index + 1, len(parts) - 1)]
    # Sound between two parts' pictures may belong to either.
    is_nearer = abs(time_s - following.start_s) < abs(time_s - part.end_s)
    return following if byte > part.last_byte and is_nearer else part


@lru_cache(maxsize=8)
def _searched(address: str, *version: int) -> tuple[JoinedPart, ...]:
    parts: list[JoinedPart] = []
    with suppress(av.FFmpegError), open_file(address) as container:
        video, last_s = film_of(container), 0.0
        for packet in container.demux(video) if video else ():
            if packet.dts is None or not (tick_s := packet.time_base):
                continue
            decoded_s = float(packet.dts * tick_s)
            shown_s = decoded_s if packet.pts is None else float(packet.pts * tick_s)
            byte = packet.pos or (parts[-1].last_byte if parts else 0)
            if not (parts and last_s - BACK_S < decoded_s < last_s + FORWARD_S):
                shift_s = parts[-1].end_s + parts[-1].shift_s - shown_s if parts else 0.0
                parts.append(JoinedPart(byte, byte, shown_s, shown_s, shift_s))
            parts[-1].last_byte, last_s = byte, decoded_s
            parts[-1].end_s = max(parts[-1].end_s, shown_s + float((packet.duration or 0) * tick_s))
    return tuple(parts)
