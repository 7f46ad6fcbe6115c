"""Where the broker is and how to log in. No message repeats the URL, which may hold a password."""

import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from edgegait.errors import InputError
from edgegait.tls import client_context

DEFAULT_PREFIX = "edgegait"
MAX_PREFIX = 200
MAX_URL = 8192
_PORTS = {"mqtt": 1883, "mqtts": 8883}
_FORM = "[USER[:PASSWORD]@]HOST[:PORT][/PREFIX], after mqtt:// or mqtts://"


@dataclass(frozen=True)
class Broker:
    """A broker's address and login, and the prefix of our topics on it."""

    host: str
    port: int = _PORTS["mqtt"]
    prefix: str = DEFAULT_PREFIX
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None

    def __post_init__(self) -> None:
        check_prefix(self.prefix, "the MQTT topic prefix")

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @classmethod
    def parse(
        cls,
        url: str,
        *,
        password: str | None = None,
        ca: Path | None = None,
        cert: Path | None = None,
        key: Path | None = None,
    ) -> Self:
        """Read `mqtt[s]://[USER[:PASSWORD]@]HOST[:PORT][/PREFIX]`, or a bare host.

        `password` is used if the URL has none. `ca` replaces the system's certificate
        authorities; `cert` and `key` identify this client.
        """
        url = url.strip()
        if len(url) > MAX_URL or not (url + (password or "")).isprintable():
            raise InputError("the MQTT URL and password must be one line of text")
        scheme, rest = "mqtt", url
        if written := re.match(r"(\w+(?=://)|(?i:mqtts?)):/+", url):
            scheme, rest = written[1].lower(), url[written.end() :]
        # Splitting at the last @ lets a password hold @, / and # as they are.
        login, _, place = rest.rpartition("@")
        address, _, prefix = place.partition("/")
        username, colon, typed_password = login.partition(":")
        try:
            parts = urlsplit("//" + address)
            host, port = parts.hostname or "", parts.port
            host.encode("idna")
        except ValueError:
            host, port = "", None
        if (
            scheme not in _PORTS
            or not re.fullmatch(r"[\w.:%-]+", host)
            or port == 0
            or "/" in username
            or "?" in place
            or "#" in address
        ):
            raise InputError(f"the MQTT URL must be {_FORM}")
        if colon:
            password = unquote(typed_password)
        if password and not username:
            raise InputError("an MQTT password needs a user name in the URL: USER@HOST")
        if scheme == "mqtt" and (ca or cert or key):
            raise InputError("MQTT certificates need a URL that starts with mqtts://")
        return cls(
            host=host,
            port=port or _PORTS[scheme],
            prefix=unquote(prefix).strip("/") or DEFAULT_PREFIX,
            username=unquote(username) or None,
            password=password or None,
            tls=_tls_context(ca, cert, key) if scheme == "mqtts" else None,
        )


def check_prefix(prefix: str, what: str) -> None:
    """Refuse text that a broker would take for a wildcard, a system topic or an empty level."""
    if not (
        len(prefix) <= MAX_PREFIX
        and prefix.isprintable()
        and re.fullmatch(r"(?!\$)[^/+#]+(/[^/+#]+)*", prefix)
    ):
        raise InputError(
            f"{what} must be 1 to {MAX_PREFIX} printable characters, "
            "with no +, #, leading $ or empty level"
        )


def _tls_context(ca: Path | None, cert: Path | None, key: Path | None) -> ssl.SSLContext:
    if key and not cert:
        raise InputError("an MQTT client key needs its certificate too")
    try:
        context = client_context(ca)
    except OSError as error:
        raise InputError(f"cannot load the PEM certificates in {ca}: {error.strerror}") from error
    if cert:
        try:
            # An empty passphrase keeps OpenSSL from prompting, which would hang a service.
            context.load_cert_chain(cert, key, password="")
        except OSError as error:
            raise InputError(
                f"cannot load {cert} with its key (both PEM, no passphrase): {error.strerror}"
            ) from error
    return context
