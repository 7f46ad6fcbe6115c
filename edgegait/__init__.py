"""Gender estimates from gait, on the device.

pipeline = Pipeline()
for frame in open_source("walk.mp4"):
    for event in pipeline.process(frame):
        print(event.track, event.gender, event.p_female)
pipeline.flush()
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edgegait.config import Config as Config
    from edgegait.energy import block_dct as block_dct
    from edgegait.energy import gei as gei
    from edgegait.errors import EdgegaitError as EdgegaitError
    from edgegait.event_stream import watch as watch
    from edgegait.events import Event as Event
    from edgegait.events import Track as Track
    from edgegait.frame import Frame as Frame
    from edgegait.model import Model as Model
    from edgegait.pipeline import Pipeline as Pipeline
    from edgegait.sources import open_source as open_source

# Names load on first use, so that `edgegait --help` does not wait for NumPy.
_HOMES = {
    "Config": "config",
    "EdgegaitError": "errors",
    "Event": "events",
    "Frame": "frame",
    "Model": "model",
    "Pipeline": "pipeline",
    "Track": "events",
    "block_dct": "energy",
    "gei": "energy",
    "open_source": "sources",
    "watch": "event_stream",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'edgegait' has no attribute {name!r}")
    return getattr(import_module(f"edgegait.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
