"""Runs the web server on a thread of its own, beside the cameras."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError

from edgegait.errors import InputError
from edgegait.events import Event
from edgegait.frame import Frame
from edgegait.outputs.base import Camera, Output
from edgegait.outputs.health import camera_report
from edgegait.outputs.web.access import Access
from edgegait.outputs.web.feed import Feed
from edgegait.outputs.web.preview import Preview
from edgegait.outputs.web.routes import Routes

FAREWELL_SECONDS = 0.1

# A malformed request is the client's trouble, and its error quotes the request, token and all.
_REQUEST_LOG = logging.getLogger(__name__)
_REQUEST_LOG.addFilter(
    lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
)


class WebOutput(Output):
    """Serves a run over HTTP.

    address: PORT, HOST or HOST:PORT; loopback by default. Port 0 takes a free one: see `url`.
    token: asked of every request. Required on any address but loopback.
    origins: other web sites that may read events, health and metrics.
    picture: let the page show the camera's picture, not just silhouettes.
    mqtt: `MqttOutput.report`, to add the broker's figures to health and metrics.
    """

    def __init__(
        self,
        address: str = "",
        *,
        token: str | None = None,
        origins: Iterable[str] = (),
        picture: bool = False,
        mqtt: Callable[[], dict[str, Any]] | None = None,
    ) -> None:
        self._access = Access(address, token, origins)
        self._picture = picture
        self._mqtt = mqtt
        self._thread: threading.Thread | None = None

    @property
    def url(self) -> str:
        """The page's address, without the token."""
        host = self._access.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self._access.port}/"

    def open(self, cameras: Sequence[Camera]) -> None:
        self._cameras = cameras
        self._asyncio = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._asyncio.get_loop()
        self._feed = Feed(self._loop)
        self._previews = {camera.name: Preview(self._loop, self._picture) for camera in cameras}
        self._stop = asyncio.Event()
        listening: Future[None] = Future()
        thread = threading.Thread(target=self._run, args=[listening], name="edgegait-web")
        thread.daemon = True
        thread.start()
        try:
            listening.result()
        except (OSError, UnicodeError) as error:
            number = getattr(error, "errno", None) or 0
            cause = os.strerror(number) if number > 0 else "no such host"
            raise InputError(f"cannot listen on {self.url}: {cause}") from error
        self._thread = thread

    def on_events(self, camera: Camera, events: Sequence[Event]) -> None:
        self._feed.add(camera.name, events)

    def on_frame(self, camera: Camera, frame: Frame) -> None:
        self._previews[camera.name].offer(camera, frame)

    def close(self) -> None:
        if self._thread:
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join(5 * FAREWELL_SECONDS)
            self._thread = None

    def _run(self, listening: Future[None]) -> None:
        with self._asyncio:
            self._asyncio.run(self._serve(listening))

    async def _serve(self, listening: Future[None]) -> None:
        try:
            runner = web.AppRunner(
                Routes(self._access, self._feed, self._previews, self._health).application(),
                access_log=None,
                logger=_REQUEST_LOG,
                handler_cancellation=True,
                shutdown_timeout=FAREWELL_SECONDS,
            )
            await runner.setup()
            await web.TCPSite(runner, self._access.host, self._access.port).start()
        except Exception as error:
            listening.set_exception(error)
            return
        self._access.port = runner.addresses[0][1]
        listening.set_result(None)
        await self._stop.wait()
        self._feed.end()
        await runner.cleanup()

    def _health(self) -> dict[str, Any]:
        cameras = {
            camera.name: camera_report(camera, self._feed.present(camera.name))
            for camera in self._cameras
        }
        online = all(report["online"] for report in cameras.values())
        health = {"status": "ok" if online else "offline", "cameras": cameras}
        return {**health, "mqtt": self._mqtt()} if self._mqtt else health
