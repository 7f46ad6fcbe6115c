"""Compiling a `.model` on first use, and keeping the result by content and CPU."""

import hashlib
import logging
import platform
from contextlib import suppress

from edgegait._native.model import INTERFACE_VERSION
from edgegait.errors import InputError
from edgegait.files import atomic_path, cache_home
from edgegait.model.archive import unpack
from edgegait.model.toolchain import require_tools

log = logging.getLogger(__name__)
DIGEST_BYTES = 32


def compiled(content: bytes, name: str) -> bytes:
    """The library for the `.model` file with this content."""
    key = hashlib.sha256(content).hexdigest()
    folder = cache_home() / "models"
    entry = folder / f"{key}-{platform.machine()}-{INTERFACE_VERSION}.bin"
    with suppress(OSError):
        stored = entry.read_bytes()
        library = stored[DIGEST_BYTES:]
        if stored[:DIGEST_BYTES] == hashlib.sha256(library).digest():
            return library

    library = _compile(content, name)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_path(entry) as partial:
            partial.write_bytes(hashlib.sha256(library).digest() + library)
    except (OSError, InputError) as error:
        log.warning("%s will be compiled on every start, as it cannot be cached: %s", name, error)
    return library


def _compile(content: bytes, name: str) -> bytes:
    # First, so that a corrupt or newer model is called so on any install.
    manifest, boosters = unpack(content, name)
    require_tools(name)
    from edgegait.model.boosters import TrainedModel
    from edgegait.model.compiler import compile_model

    log.warning("compiling %s; this happens once", name)
    return compile_model(TrainedModel.from_parts(manifest, boosters, name))
