"""Opens a media file with FFmpeg."""

from typing import Any

import av
from av.container import InputContainer

# PyAV 19 always escapes the bytes of a tag that is not UTF-8. PyAV 18 has to be told to.
ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "surrogateescape"} if av.__version__.startswith("18.") else {}
)


def open_file(address: str) -> InputContainer:
    # A playlist must not make Hinter contact a host.
    return av.open(address, options={"protocol_whitelist": "file"}, **ANY_TAGS)


def tags_of(container: InputContainer) -> dict[str, str]:
    return {
        key: escaped.encode(errors="surrogateescape").decode(errors="replace")
        for key, escaped in container.metadata.items()
    }


def has_flag(container: InputContainer, flag: Any) -> bool:
    return bool(container.format.flags & flag.value)
