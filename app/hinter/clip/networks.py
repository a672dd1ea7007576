"""What the passes share that run the user's own models."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hinter.clip.clip_analysis import Pass, Work
from hinter.inference import catalogue
from hinter.pipeline.models import Models
from hinter.pipeline.pipeline import Pipeline
from hinter.scene.settings import ModelSettings, Settings


@dataclass(frozen=True)
class NetworkPass(Pass):
    model: ModelSettings
    fov_deg: float | None  # as the user gave it

    @classmethod
    def of(cls, settings: Settings, **fields: Any) -> Self:
        """Takes only those settings that change what the models find."""
        model = settings.model.edited(mode="sync", slow_s=0)
        return cls(model, settings.camera.fov_deg, **fields)

    def weights(self) -> Iterator[Path]:
        """Gives each model's file and manifest, and those of the bundled ones that may help it."""
        names = (*self.model.names, catalogue.DEFAULT_MODEL)
        depths = [str(path) for name in names if (path := catalogue.bundled_depth(name))]
        for model in (*names, *depths):
            found = catalogue.locate(model)
            yield found if isinstance(found, Path) else found.file
            manifest = catalogue.named().get(model) or Path(model).with_suffix(".toml")
            if manifest.is_file():
                yield manifest

    @contextmanager
    def pipeline(self, layers: Collection[str] = (), **steps: bool) -> Iterator[Pipeline]:
        """Gives a pipeline with no scene, in which every frame gets its own masks."""
        changes = {f"occlusion.{step}": is_on for step, is_on in steps.items()} | {
            "scene.name": "empty",
            "occlusion.timing": "live",
            "camera.fov_deg": self.fov_deg,
        }
        settings = Settings(model=self.model).changed(changes)
        with (
            closing(Models(self.model)) as models,
            closing(Pipeline(models, settings, layers, real_time=False)) as pipeline,
        ):
            yield pipeline


@dataclass(frozen=True)
class CameraPass(NetworkPass):
    """Where the camera is depends on every frame before, so each stretch goes on from the last."""

    @staticmethod
    def remaining(work: Work) -> range:
        """Returns the stretches from the first that is missing to the last that is wanted."""
        end = work.wanted.stop
        missing = (n for n in range(end) if not (work.has(n) and work.stretch(n)))
        return range(next(missing, end), end)
