"""Bundled networks that are loaded on demand, for layers which the named models do not give."""

import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from pathlib import Path

from hinter.core.layers import DEPTH
from hinter.inference import catalogue
from hinter.inference.engine import Engine
from hinter.inference.manifest import read_manifest


class OnDemandModel:
    """It costs nothing until one of its layers is first wanted."""

    def __init__(self, manifest: Path) -> None:
        self._manifest = manifest
        self.layers = set(read_manifest(manifest).layers)
        self._engine: Future[Engine] | None = None

    def engine(self, threaded: bool, on_result: Callable[[], object]) -> Engine | None:
        """Gives None while it loads, which it does in the background if it is `threaded`."""
        if not self._engine:
            loaded: Future[Engine] = Future()
            self._engine = loaded

            def load() -> None:
                try:
                    loaded.set_result(
                        Engine(self._manifest, threaded=threaded, on_result=on_result)
                    )
                except Exception as error:
                    loaded.set_exception(error)
                on_result()

            if threaded:
                threading.Thread(target=load, name="model loader").start()
            else:
                load()
        return self._engine.result() if self._engine.done() else None

    def close(self) -> None:
        if self._engine and not self._engine.exception():
            self._engine.result().close()


def on_demand_models(names: Sequence[str], given: Collection[str]) -> list[OnDemandModel]:
    """A bundled model brings its own depth, and a lone depth model gets the default's masks."""
    if set(given) == {DEPTH}:
        return [OnDemandModel(catalogue.named()[catalogue.DEFAULT_MODEL])]
    depths = [path for name in names if (path := catalogue.bundled_depth(name))]
    return [OnDemandModel(depths[-1])] if depths and DEPTH not in given else []
