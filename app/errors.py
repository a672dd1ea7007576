"""The one exception that is meant for users' eyes."""

from collections.abc import Iterator
from contextlib import contextmanager


class HinterError(Exception):
    """Bad input or a failed device. The message names the thing and the cause."""


@contextmanager
def blaming(what: str, *kinds: type[Exception]) -> Iterator[None]:
    """Reports an OSError, or one of `kinds`, as "what: cause"."""
    caught: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except HinterError:
        raise
    except caught as error:
        cause = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
        raise HinterError(f"{what}: {cause}") from error
