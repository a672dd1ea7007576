"""From a name or a file to a working model, on the first backend that can run it."""

import logging
from pathlib import Path

from hinter.inference import backends, catalogue, trial
from hinter.inference.model import LoadedModel
from hinter.inference.recognise import recognise

log = logging.getLogger(__name__)


def load_model(model: str | Path, backend: str = "auto", device: str = "auto") -> LoadedModel:
    found = catalogue.locate(model)
    file = found if isinstance(found, Path) else found.file
    if device == "auto" and catalogue.is_bundled(file):
        device = "cpu"  # it is quantised for that
    failures: list[backends.BackendError] = []
    for name, place in backends.candidates(file, backend, device):
        try:
            trial.check(found, name, place)
            network = backends.load(file, name, place)
            manifest = recognise(file, network) if isinstance(found, Path) else found
            loaded = LoadedModel(manifest, network, name, place)
        except backends.BackendError as error:
            failures.append(error)
            continue
        if failures:
            log.warning("%s. It runs on %s with the %s instead.", failures[0], name, place.upper())
        return loaded
    raise failures[0]
