"""Turns a run into topics and payloads."""

import json
import logging
import os
import time
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from edgegait.events import Event
from edgegait.outputs.backlog import CAPACITY, Backlog
from edgegait.outputs.base import Camera, Output
from edgegait.outputs.health import camera_report
from edgegait.outputs.mqtt.broker import Broker, check_prefix
from edgegait.outputs.mqtt.discovery import discovery_messages, event_type
from edgegait.outputs.mqtt.link import Link
from edgegait.outputs.mqtt.retained import Retained

log = logging.getLogger(__name__)

STATS_SECONDS = 10.0
CLOSE_SECONDS = 0.9


class MqttOutput(Output):
    """Publishes a run to a broker, from a thread of its own.

    discovery: Home Assistant's discovery prefix, or None to announce nothing there.
    capacity: how many events wait for a broker that is down.
    """

    def __init__(
        self,
        broker: Broker | str,
        *,
        discovery: str | None = "homeassistant",
        capacity: int = CAPACITY,
    ) -> None:
        if discovery is not None:
            check_prefix(discovery, "the discovery prefix")
        self._broker = Broker.parse(broker) if isinstance(broker, str) else broker
        self._discovery = discovery
        self._events: Backlog[str] = Backlog(capacity)
        self._retained = Retained()
        self._link = Link(self._broker, self._events, self._retained, self._announcements)
        self._cameras: Sequence[Camera] = ()
        self._present: dict[str, dict[int, dict[str, Any]]] = {}
        self._run_id = os.urandom(4).hex()
        self._version = version("edgegait")
        self._started = self._stats_due = time.monotonic()
        self._warned_of_loss = False

    def report(self) -> dict[str, Any]:
        """The connection's state and its counts of events. Safe from any thread."""
        return {
            "connected": self._link.connected,
            "delivered": self._link.delivered,
            "waiting": self._link.waiting,
            "lost": dict(self._events.lost),
        }

    def open(self, cameras: Sequence[Camera]) -> None:
        self._cameras = cameras
        for camera in cameras:
            self._present[camera.name] = {}
            self._set_presence(camera)
            self._set_availability(camera)
        self._set_stats()
        self._link.start()

    def on_events(self, camera: Camera, events: Sequence[Event]) -> None:
        present = self._present[camera.name]
        for event in events:
            before = present.pop(event.track, None)
            moment = event.time if event.wall_time is None else event.wall_time
            after = {
                "id": f"{self._run_id}-{camera.name}-{event.track}",
                "label": "person",
                **event.to_dict(),
                "camera": camera.name,
                "start_time": before["start_time"] if before else moment,
                "end_time": moment if event.type == "end" else None,
            }
            del after["type"]
            if event.type != "end":
                present[event.track] = after
            payload = json.dumps({"type": event.type, "before": before or after, "after": after})
            self._events.add(event.type, payload)
            if event.greet:
                greeting = json.dumps({"event_type": event_type(event.gender), **after})
                self._link.send_now(f"{camera.name}/greet", greeting)
        self._set_presence(camera)
        self._link.wake()
        self._pace_files(self._events.capacity // 2)

    def on_status(self, camera: Camera) -> None:
        self._set_availability(camera)
        self._set_stats()
        self._link.wake()

    def on_tick(self) -> None:
        if time.monotonic() >= self._stats_due:
            self._set_stats()
            self._link.wake()
        if self._events.lost.total() and not self._warned_of_loss:
            self._warned_of_loss = True
            log.warning("the MQTT queue is full: the oldest updates go first, and ends go last")

    def close(self) -> None:
        self._pace_files(0)
        for camera in self._cameras:
            self._retained.set(f"{camera.name}/available", "offline")
        self._set_stats()
        self._link.close(CLOSE_SECONDS)
        if lost := self._link.waiting + self._events.lost.total():
            cause = f": {self._link.problem}" if self._link.problem else ""
            kept = (
                f"; {self._link.kept} ends are kept for the next start" if self._link.kept else ""
            )
            log.warning(
                "%d events never reached MQTT broker %s%s", lost, self._broker, cause + kept
            )

    def _announcements(self, prefix: str) -> dict[str, str]:
        messages: dict[str, str] = {}
        for camera in self._cameras:
            # A file is no device, and its entities would stay in Home Assistant for good.
            if self._discovery and camera.live:
                messages |= discovery_messages(self._discovery, prefix, camera.name)
        return messages

    def _pace_files(self, backlog: int) -> None:
        """A file can outrun a distant broker, and unlike a camera it can wait."""
        if not any(camera.live for camera in self._cameras):
            self._link.drain(backlog)

    def _set_presence(self, camera: Camera) -> None:
        present = self._present[camera.name].values()
        tall = 2 if camera.pipeline.config.rotate % 180 else 3
        nearest = max(present, key=lambda track: track["box"][tall], default={"gender": "nobody"})
        self._retained.set(f"{camera.name}/person", str(len(present)))
        self._retained.set(f"{camera.name}/estimate", nearest["gender"])

    def _set_availability(self, camera: Camera) -> None:
        state = "online" if camera.stats.online else "offline"
        self._retained.set(f"{camera.name}/available", state)

    def _set_stats(self) -> None:
        now = time.monotonic()
        self._stats_due = now + STATS_SECONDS
        stats = {
            "cameras": {
                camera.name: camera_report(camera, len(self._present[camera.name]))
                for camera in self._cameras
            },
            "mqtt": self.report(),
            "service": {"uptime": round(now - self._started), "version": self._version},
        }
        self._retained.set("stats", json.dumps(stats))
