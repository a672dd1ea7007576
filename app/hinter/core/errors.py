"""The one exception that is meant for users' eyes."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from hinter.core import resources

log = logging.getLogger(__name__)


class HinterError(Exception):
    """Bad input or a failed device. The message names the thing and the cause."""


@contextmanager
def blaming(
    what: str, *kinds: type[Exception], raising: type[HinterError] = HinterError
) -> Iterator[None]:
    """Reports an OSError, or one of `kinds`, as "what: cause"."""
    caught: tuple[type[Exception], ...] = (OSError, *kinds)
    try:
        yield
    except HinterError:
        raise
    except caught as error:
        cause = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
        raise raising(f"{what}: {cause}") from error


def as_hinter_error(error: BaseException) -> HinterError:
    """For the top of a thread. A fault of Hinter's own leaves its traceback in the log file."""
    if isinstance(error, HinterError):
        return error
    log.debug("Unexpected error", exc_info=error)
    kind, details = type(error).__name__, resources.log_file()
    return HinterError(f"Unexpected {kind} in Hinter: {error}. The details are in {details}")
