"""Keeping passwords out of messages, by showing only what is known to be safe.

Cameras take secrets in the login, the path and the query, under any name. So of an address only
the scheme, host and port are shown, and those only if it is well formed.
"""

import os
import re
from collections.abc import Iterable
from pathlib import PurePath

HIDDEN = "..."

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_WELL_FORMED = re.compile(
    r"(?:[^/?#]*@)?(?P<place>(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?)(?:[/?#][^@]*)?",
    re.IGNORECASE,
)
# A scheme, a login, or a parameter in a path or query, however mistyped the rest may be.
_ADDRESS = re.compile(r"\w\w:+[/\\]|:.*@|@[\w.-]+[:/]|@[\d.]+$|[?/].*=", re.DOTALL)


def is_url(text: str) -> bool:
    return bool(_SCHEME.match(text))


def may_hold_secret(text: str) -> bool:
    """Whether `text` is more like an address than a file's name."""
    return bool(_ADDRESS.search(text)) and not os.path.exists(text)


def safe_address(text: str) -> str:
    """The part of an address that may be shown."""
    scheme = _SCHEME.match(text)
    if not scheme:
        return HIDDEN
    known = _WELL_FORMED.fullmatch(text, scheme.end())
    return scheme[0] + (known["place"] if known else HIDDEN)


def redact(message: str, typed: Iterable[str]) -> str:
    """`message` with no more of the addresses among `typed` than is safe."""
    safe = {}
    for argument in typed:
        value = re.sub(r"^([\w.-]+=)+", "", argument)
        if may_hold_secret(value):
            for spelling in (value, repr(value)[1:-1], str(PurePath(value))):
                safe[spelling] = safe_address(value)
    for spelling in sorted(safe, key=len, reverse=True):
        message = message.replace(spelling, safe[spelling])
    return message
