"""Which networks and passes make a scene's final edges."""

from collections.abc import Collection, Sequence

from hinter.clip.clip_analysis import Pass
from hinter.clip.final.coarse import CoarsePass
from hinter.clip.final.mattes import MattePass
from hinter.clip.picks.pick_pass import PickPass
from hinter.clip.stereo import StereoPass
from hinter.core.layers import DEPTH
from hinter.inference import catalogue
from hinter.scene.settings import Settings
from hinter.sources.source import Source
from hinter.sources.stream import Stream


def final_models(names: Sequence[str]) -> tuple[str, ...]:
    """The best bundled network takes the default one's place. A user's own models stay."""
    best = (catalogue.BEST_MODEL if name == catalogue.DEFAULT_MODEL else name for name in names)
    return tuple(dict.fromkeys(best))


def is_a_file(source: Source) -> bool:
    """Tells whether a pass can read the source again, and comes to its end."""
    return not isinstance(source, Stream) and bool(source.still or source.duration_s)


def can_be_final(settings: Settings) -> bool:
    """Tells whether the window may use final edges unasked.

    Someone who tries their own model, or compares masks, wants to see those as they are.
    """
    is_bundled = final_models(settings.model.names) == (catalogue.BEST_MODEL,)
    return is_bundled and not settings.view.compare and catalogue.has_best_model()


def require_best_model(names: Sequence[str]) -> None:
    if lacks_weights(names):
        raise catalogue.NotFetchedError(catalogue.FINAL)


def lacks_weights(names: Sequence[str]) -> bool:
    return catalogue.BEST_MODEL in final_models(names) and not catalogue.has_best_model()


def final_pass(
    settings: Settings, layers: Collection[str], others: Sequence[Pass], stills: bool = False
) -> MattePass:
    """`layers` are the models' layers that are in use, and `others` are the scene's passes."""
    require_best_model(settings.model.names)
    best = settings.changed({"model.names": final_models(settings.model.names)})
    stereo = next((one for one in others if isinstance(one, StereoPass)), None)
    return MattePass(
        coarse=CoarsePass.of(best, layers=tuple(sorted(layers)), stills=stills),
        picks=tuple(one for one in others if isinstance(one, PickPass)),
        stereo=stereo if DEPTH in layers else None,
    )
