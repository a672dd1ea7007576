"""Picks where no later frame is known. SAM 2 is one more slow model, which teaches the fast one."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from hinter.core import process
from hinter.core.errors import HinterError
from hinter.core.frame import Frame
from hinter.core.prompts import Prompt
from hinter.inference.catalogue import NotFetchedError
from hinter.inference.engine import Engine
from hinter.inference.function_model import ModelFunction
from hinter.inference.sam2 import weights
from hinter.inference.sam2.live import LiveFollower
from hinter.inference.sam2.networks import Candidate
from hinter.inference.sam2.predictor import NothingThereError, PicturePredictor, working_image
from hinter.pipeline.models import Models
from hinter.scene.picks import PickedLayer

SAME_TIME_S = 1e-4


class PromptAnswer(NamedTuple):
    """What the window has found for a layer's prompts, in the frame of the last one."""

    prompts: tuple[Prompt, ...]
    predictor: PicturePredictor
    found: Candidate
    matte: np.ndarray


Answers = Mapping[tuple[Prompt, ...], PromptAnswer]


@dataclass(eq=False)
class _Thing:
    follower: LiveFollower = field(default_factory=LiveFollower)
    given: tuple[Prompt, ...] = ()  # the prompts that it has, or that wait in `due`
    due: deque[Callable[[], None]] = field(default_factory=deque)


class LivePicks:
    """All picks share one engine, so that they never take more than one core."""

    def __init__(self, is_file: bool) -> None:
        self._is_file = is_file  # Its prompts wait for their own frames.
        self._things: dict[str, _Thing] = {}
        self._running: tuple[Models, Engine] | None = None
        self._now_s = 0.0
        self._errors: deque[HinterError] = deque()
        self._lacks_weights = False  # It is said once.
        self._turn = threading.Lock()  # An engine that was replaced may still be at work.

    def offer(
        self, frame: Frame, models: Models, layers: Mapping[str, PickedLayer], answers: Answers
    ) -> None:
        self._now_s = frame.time_s
        earlier = [thing for name, thing in self._things.items() if name not in layers]
        self._things = {
            name: self._things.get(name) or _renamed(earlier, layer.prompts)
            for name, layer in layers.items()
        }
        for name, layer in layers.items():
            self._give(name, layer.prompts, frame, answers)
        if self._running and (
            self._running[0] is not models or set(self._running[1].layers) != layers.keys()
        ):
            self.stop()
        if layers and not self._running:
            engine = Engine(
                self._function_for(list(layers), models.threaded),
                layers=list(layers),
                threaded=models.threaded,
                on_result=models.on_result,
            )
            models.add(engine, unhurried=models.threaded)
            self._running = models, engine

    def take_error(self) -> HinterError | None:
        """A pick that fails is only empty. The other layers go on."""
        return self._errors.popleft() if self._errors else None

    def _function_for(self, names: list[str], threaded: bool) -> ModelFunction:
        def pick(image: np.ndarray) -> dict[str, np.ndarray]:
            time_s = self._now_s
            if threaded:  # It never rests, and the picture comes first.
                process.lower_thread_priority()
            image = working_image(image)
            with self._turn:
                return {name: self._confidence(name, image, time_s) for name in names}

        return pick

    def _confidence(self, name: str, image: np.ndarray, time_s: float) -> np.ndarray:
        thing = self._things.get(name) or _Thing()
        try:
            while thing.due:
                weights.load_sam2()  # Without the weights, the prompts wait for them.
                thing.due.popleft()()
        except NothingThereError as error:
            self._errors.append(HinterError(f"Cannot pick {name}. {error}"))
        except NotFetchedError as error:
            if not self._lacks_weights:
                self._errors.append(error)
            self._lacks_weights = True
        return thing.follower.follow(image, time_s) / np.float32(255)

    def _give(self, name: str, prompts: tuple[Prompt, ...], frame: Frame, answers: Answers) -> None:
        if self._is_file:
            in_order = sorted(prompts, key=lambda prompt: prompt.time_s)
            prompts = tuple(one for one in in_order if one.time_s <= frame.time_s + SAME_TIME_S)
        thing = self._things[name]
        if prompts == thing.given:
            return
        if answer := answers.get(prompts):
            time_s = prompts[-1].time_s
            thing.due.append(partial(thing.follower.adopt, answer.predictor, answer.found, time_s))
        else:
            if prompts[: len(thing.given)] != thing.given:
                thing = self._things[name] = _Thing()
            new = prompts[len(thing.given) :]
            # A saved scene's later prompts were on other pictures of a camera, which are gone.
            first = tuple(itertools.takewhile(lambda one: one.time_s == new[0].time_s, new))
            if new:
                thing.due.append(partial(_prompt, thing.follower, first, frame))
        thing.given = prompts

    def stop(self) -> None:
        if self._running:
            models, engine = self._running
            self._running = None
            models.remove(engine)
            threading.Thread(target=engine.close, name="model closer").start()


def _prompt(follower: LiveFollower, prompts: tuple[Prompt, ...], frame: Frame) -> None:
    predictor = PicturePredictor(weights.load_sam2(), working_image(frame.image))
    follower.prompt(predictor, prompts, frame.time_s)


def _renamed(things: list[_Thing], prompts: tuple[Prompt, ...]) -> _Thing:
    """Returns the thing that had these prompts under another name, or else a new one."""
    return next((thing for thing in things if thing.given == prompts), None) or _Thing()
