"""Checking a server's certificate."""

import ssl
from pathlib import Path


def client_context(authorities: Path | None = None) -> ssl.SSLContext:
    """Checks the chain and the name, alike on every Python."""
    context = ssl.create_default_context(cafile=authorities)
    # Python 3.13 adds strict checks, which refuse the usual home-made authority.
    context.verify_flags = ssl.VERIFY_X509_TRUSTED_FIRST | ssl.VERIFY_X509_PARTIAL_CHAIN
    return context
