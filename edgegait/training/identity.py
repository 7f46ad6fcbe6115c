"""How a model knows the data that it trained on, while holding nothing made from a name."""

import base64
import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edgegait.model.manifest import Manifest

# The public sets, and how many numbered people each has.
PUBLIC_SETS = {"casia-b": 124, "ou-mvlp": 10_307}


def content_digest(parts: Iterable[bytes]) -> int:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return int.from_bytes(digest.digest()[:8])


def energy_digest(energy: NDArray[Any]) -> int:
    """The same for a GEI in memory and for its 8-bit picture."""
    pixels = energy if energy.dtype == np.uint8 else np.rint(energy * 255).astype(np.uint8)
    return content_digest([pixels.tobytes()])


def id_digest(origin: str, person: str) -> str:
    return hashlib.sha256(f"{origin}/{person}".encode()).hexdigest()[:12]


def public_only(ids: Iterable[str]) -> tuple[str, ...]:
    """Those of these id digests that stand for a public set's numbers, which name nobody."""
    public = {
        id_digest(origin, str(number))
        for origin, count in PUBLIC_SETS.items()
        for number in range(1, count + 1)
    }
    return tuple(sorted(public.intersection(ids)))


def known_walks(manifest: Manifest) -> NDArray[np.uint64]:
    return np.frombuffer(base64.b64decode(manifest.walks), "<u8")


def packed_walks(digests: NDArray[np.uint64]) -> str:
    """Sorted, so that the order tells nothing of who made which walk."""
    return base64.b64encode(np.unique(digests).astype("<u8").tobytes()).decode()
