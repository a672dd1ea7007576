"""`hinter cache`."""

from typing import Annotated

from typer import Option

from hinter.clip.store import MAX_BYTES, open_store


def cache(empty: Annotated[bool, Option("--empty", help="Delete all of it.")] = False) -> None:
    """Show where the analysis of files is kept, and its size. None of your work is in it."""
    store = open_store()
    if empty:
        store.empty()
    print(f"{store.folder}: {store.size_bytes() / 1e6:.0f} MB of at most {MAX_BYTES / 1e6:.0f} MB")
