"""The child process of a trial: BACKEND DEVICE FILE MANIFEST_JSON."""

import sys
from pathlib import Path

from hinter.core import process
from hinter.core.errors import HinterError
from hinter.inference import backends, trial
from hinter.inference.manifest import Manifest
from hinter.inference.model import LoadedModel
from hinter.inference.recognise import IncompleteError, recognise

if __name__ == "__main__":
    process.set_up()
    backend, device, file, manifest = sys.argv[1:]
    try:
        network = backends.load(Path(file), backend, device)
        known = (
            Manifest.model_validate_json(manifest) if manifest else recognise(Path(file), network)
        )
        LoadedModel(known, network)
    except IncompleteError:
        pass  # it was run all the same
    except HinterError:
        sys.exit(trial.REFUSED)
