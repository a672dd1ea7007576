"""The shelf's 3D objects. All are generated when they are first used."""

from functools import partial

from hinter.loaders.asset import LoadJob, load_job
from hinter.loaders.shelf.props import prop
from hinter.loaders.shelf.robot import robot
from hinter.scene.objects.shelf import Prop, Robot
from hinter.scene.settings import Settings
from hinter.sources.tags import Tags


@load_job.register
def _(obj: Robot, settings: Settings, tags: Tags) -> LoadJob:
    return LoadJob((Robot, obj.colour, obj.accent), partial(robot, obj.colour, obj.accent))


@load_job.register
def _(obj: Prop, settings: Settings, tags: Tags) -> LoadJob:
    return LoadJob((Prop, obj.shape, obj.colour), partial(prop, obj.shape, obj.colour))
