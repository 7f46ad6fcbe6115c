"""Where the server listens, and who may read it."""

import hmac
import ipaddress
import re
from collections.abc import Iterable

from aiohttp import web
from yarl import URL

from edgegait.errors import InputError

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8420
MIN_TOKEN = 16
# Silhouettes, GEIs and pictures are for our own page alone.
SHARED_PATHS = ("/events", "/health", "/metrics")


class Access:
    """An address to listen on, its token, and the other origins that may read events."""

    def __init__(self, address: str, token: str | None, origins: Iterable[str]) -> None:
        self.host, self.port = _parse_address(address.strip())
        self._origins = frozenset(map(_parse_origin, origins))
        self._token = token.strip() if token else None
        if self._token is None and not _is_loopback(self.host):
            raise InputError(
                f"listening on {self.host} needs a token: set EDGEGAIT_WEB_TOKEN to "
                f"{MIN_TOKEN} or more random characters, as from: openssl rand -hex 16"
            )
        # These characters pass through a URL's query unchanged.
        if self._token is not None and not re.fullmatch(
            rf"[A-Za-z0-9._~/=-]{{{MIN_TOKEN},512}}", self._token
        ):
            raise InputError(
                f"the web token must be {MIN_TOKEN} to 512 letters, digits or . _ ~ / = -, "
                "as from: openssl rand -hex 16"
            )

    def check(self, request: web.Request) -> None:
        """Raise the HTTP error that refuses this request, if it may not be served."""
        host = request.headers.get("Host", "").lower()
        # A site that points its own name at 127.0.0.1 would pass for the same origin. It cannot
        # know a token, so with one any name will do.
        if self._token is None and not _is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            raise web.HTTPForbidden(text="Use localhost, or set a token to use another name.\n")
        origin = request.headers.get("Origin")
        if origin not in (None, f"http://{host}", f"https://{host}") and not self.shares(request):
            raise web.HTTPForbidden(text="This origin may not read this: see --web-origin.\n")
        if self._token is not None and request.method != "OPTIONS":
            scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
            given = bearer.strip() if scheme.lower() == "bearer" else request.query.get("token", "")
            if not (given.isascii() and hmac.compare_digest(given, self._token)):
                raise web.HTTPUnauthorized(
                    text="Add ?token=TOKEN to the address, or send it as a Bearer token.\n",
                    headers={"WWW-Authenticate": "Bearer"},
                )

    def shares(self, request: web.Request) -> bool:
        """Whether the request comes from another origin that may read its answer."""
        return request.headers.get("Origin") in self._origins and request.path in SHARED_PATHS


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _parse_address(address: str) -> tuple[str, int]:
    written = re.fullmatch(
        r"(?:http://)?(\[[0-9a-f:.]+\]|[a-z0-9.-]{0,253})(?::([0-9]{1,5}))?/?",
        f":{address}" if address.isdigit() else address.lower(),
    )
    if not written or int(written[2] or 0) > 65535:
        raise InputError("the web address must be PORT, HOST or HOST:PORT, such as 0.0.0.0:8420")
    return written[1].strip("[]") or DEFAULT_HOST, int(written[2] or DEFAULT_PORT)


def _parse_origin(origin: str) -> str:
    """The origin as a browser spells it."""
    try:
        url = URL(origin.strip())
        if url.scheme in ("http", "https") and "*" not in origin:
            return str(url.origin())
    except ValueError:
        pass
    raise InputError(
        "a web origin must name one site, such as http://localhost:8000; "
        "*, null and file: would let every site in"
    )
