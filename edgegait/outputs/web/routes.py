"""The HTTP interface."""

import asyncio
import base64
import contextlib
import hashlib
import json
import socket
from collections.abc import AsyncGenerator, Callable, Mapping
from importlib.resources import files
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from edgegait.events import ADVICE
from edgegait.outputs.web.access import SHARED_PATHS, Access
from edgegait.outputs.web.feed import Feed
from edgegait.outputs.web.metrics import exposition
from edgegait.outputs.web.preview import Preview

MAX_STREAMS = 64
STALL_SECONDS = 10.0
SEND_BUFFER_BYTES = 1 << 17


class Routes:
    """Everything here runs on the server's loop."""

    def __init__(
        self,
        access: Access,
        feed: Feed,
        previews: Mapping[str, Preview],
        health: Callable[[], dict[str, Any]],
    ) -> None:
        self._access = access
        self._feed = feed
        self._previews = previews
        self._health = health
        self._streams = 0
        self._html, self._policy = _assemble_page()

    def application(self) -> web.Application:
        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            self._access.check(request)
            return await handler(request)

        app = web.Application(middlewares=[guard])
        app.add_routes(
            [
                web.get("/", self._page),
                web.get("/health", self._health_report),
                web.get("/metrics", self._metrics),
                web.get("/events", self._events, allow_head=False),
                web.get("/live", self._live, allow_head=False),
                *(web.options(path, self._preflight) for path in SHARED_PATHS),
            ]
        )
        app.on_response_prepare.append(self._add_headers)
        return app

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(
            {
                "Cache-Control": "no-store",
                "Content-Security-Policy": self._policy,
                "Cross-Origin-Resource-Policy": "same-origin",
                "Referrer-Policy": "no-referrer",
                "Server": "edgegait",
                "X-Content-Type-Options": "nosniff",
            }
        )
        if self._access.shares(request):
            response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]

    async def _preflight(self, request: web.Request) -> web.Response:
        allowed = {"Access-Control-Allow-Headers": "Authorization, Last-Event-ID"}
        return web.Response(status=204, headers=allowed)

    async def _page(self, request: web.Request) -> web.Response:
        return web.Response(text=self._html, content_type="text/html")

    async def _health_report(self, request: web.Request) -> web.Response:
        health = self._health()
        return web.json_response(health, status=200 if health["status"] == "ok" else 503)

    async def _metrics(self, request: web.Request) -> web.Response:
        return web.Response(
            body=exposition(self._health()).encode(),
            headers={"Content-Type": "text/plain; version=0.0.4; charset=utf-8"},
        )

    async def _events(self, request: web.Request) -> web.StreamResponse:
        try:
            last_id = int(request.headers.get("Last-Event-ID", ""))
        except ValueError:
            last_id = 0
        return await self._stream(request, self._feed.follow(last_id))

    async def _live(self, request: web.Request) -> web.StreamResponse:
        camera = request.query.get("camera") or next(iter(self._previews))
        if camera not in self._previews:
            raise web.HTTPNotFound(text=f"The cameras are: {', '.join(self._previews)}\n")
        return await self._stream(request, self._scenes(camera))

    async def _scenes(self, camera: str) -> AsyncGenerator[str, None]:
        yield f"retry: 1000\nevent: advice\ndata: {json.dumps(ADVICE)}\n\n"
        while not self._feed.ended:
            scene = await self._previews[camera].next_scene()
            yield f"data: {json.dumps({'camera': camera, 'scene': scene, **self._health()})}\n\n"

    async def _stream(
        self, request: web.Request, messages: AsyncGenerator[str, None]
    ) -> web.StreamResponse:
        transport = request.transport
        if self._streams >= MAX_STREAMS or transport is None:
            raise web.HTTPServiceUnavailable(text=f"At most {MAX_STREAMS} streams at once.\n")
        response = web.StreamResponse(
            headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
        )
        self._streams += 1
        try:
            # A small buffer makes a slow viewer skip scenes instead of falling behind.
            connection = transport.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
            await response.prepare(request)
            async with contextlib.aclosing(messages):
                async for message in messages:
                    async with asyncio.timeout(STALL_SECONDS):
                        await response.write(message.encode())
        except OSError:  # stalled or gone
            transport.abort()
        finally:
            self._streams -= 1
        return response


def _assemble_page() -> tuple[str, str]:
    """The page as one document, and a policy that lets nothing else load, run or frame it."""
    folder = files(__package__)
    html = (folder / "page.html").read_text("utf-8")
    policy = "default-src 'none'; connect-src 'self'; img-src data:; frame-ancestors 'none'"
    for tag, names in (("style", ["page.css"]), ("script", ["page.js", "drawing.js"])):
        text = "".join((folder / name).read_text("utf-8") for name in names)
        html = html.replace(f"<{tag}></{tag}>", f"<{tag}>{text}</{tag}>")
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        policy += f"; {tag}-src 'sha256-{digest}'"
    return html, policy
