"""Events as JSON lines."""

import json
from collections.abc import Sequence
from typing import TextIO

from edgegait.events import Event
from edgegait.outputs.base import Camera, Output


class JsonLines(Output):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def on_events(self, camera: Camera, events: Sequence[Event]) -> None:
        self._stream.write("".join(json.dumps(event.to_dict()) + "\n" for event in events))
        self._stream.flush()
