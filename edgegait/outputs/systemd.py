"""Readiness, status and the watchdog, for a systemd unit of Type=notify."""

import contextlib
import socket
from collections.abc import Sequence

from edgegait.outputs.base import Camera, Output
from edgegait.outputs.health import is_stuck


class SystemdOutput(Output):
    """Feeds the watchdog while every camera's loop turns. `address` is $NOTIFY_SOCKET."""

    def __init__(self, address: str) -> None:
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._cameras: Sequence[Camera] = ()
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def open(self, cameras: Sequence[Camera]) -> None:
        self._cameras = cameras
        self._notify("READY=1")

    def on_status(self, camera: Camera) -> None:
        states = (
            f"{each.name} {'online' if each.stats.online else 'offline'}" for each in self._cameras
        )
        self._notify("STATUS=" + ", ".join(states))

    def on_tick(self) -> None:
        if not any(map(is_stuck, self._cameras)):
            self._notify("WATCHDOG=1")

    def close(self) -> None:
        self._notify("STOPPING=1")
        self._socket.close()

    def _notify(self, message: str) -> None:
        with contextlib.suppress(OSError):
            self._socket.sendto(message.encode(), self._address)
