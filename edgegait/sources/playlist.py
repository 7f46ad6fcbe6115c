"""HLS over HTTPS, fetched by Python.

FFmpeg passes no TLS option from a playlist on to its segments, and PyAV's copy of it looks for the
system's authorities where Debian has none.
"""

import ssl
import urllib.request
from http.client import HTTPException
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from edgegait.errors import SourceError
from edgegait.tls import client_context

_SIGNATURE = b"#EXTM3U"


class PlaylistFetcher:
    def __init__(self, url: str, *, verify: bool, timeout: float) -> None:
        self._url, self._timeout = url, timeout
        context = client_context()
        if not verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        # The login goes to the host that the user named, and to no other.
        logins = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        parts = urlsplit(url)
        if parts.username is not None:
            site = _without_login(f"https://{parts.netloc}/")
            logins.add_password(None, site, unquote(parts.username), unquote(parts.password or ""))
        self._opener = urllib.request.build_opener(
            urllib.request.HTTPSHandler(context=context),
            urllib.request.HTTPDigestAuthHandler(logins),
            urllib.request.HTTPBasicAuthHandler(logins),
            urllib.request.HTTPCookieProcessor(),
        )

    def locate(self) -> str | None:
        """The playlist's address after any redirection, or None if no playlist is there."""
        try:
            with self._opener.open(_without_login(self._url), timeout=self._timeout) as response:
                return str(response.url) if response.read(len(_SIGNATURE)) == _SIGNATURE else None
        except (OSError, ValueError, HTTPException):
            return None  # FFmpeg tries next, and names the fault

    def fetch(self, url: str, flags: int, options: dict[str, str]) -> BinaryIO:
        """PyAV's `io_open`."""
        if not url.startswith("https://"):
            raise SourceError("its playlist names a part that is encrypted, or is not on HTTPS")
        headers = {}
        if end := int(options.get("end_offset", 0)):
            headers["Range"] = f"bytes={options.get('offset', 0)}-{end - 1}"
        try:
            request = urllib.request.Request(_without_login(url), headers=headers)
            response: BinaryIO = self._opener.open(request, timeout=self._timeout)
        # Their words may quote the address.
        except (OSError, ValueError, HTTPException):
            raise SourceError("a part of its playlist cannot be fetched") from None
        return response


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
