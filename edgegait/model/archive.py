"""NAME.model: a zip of `manifest.json` and one XGBoost JSON booster per forest."""

import io
import zipfile
import zlib
from collections.abc import Sequence

from edgegait.errors import ModelError
from edgegait.model.library import MAX_BYTES
from edgegait.model.manifest import Manifest


def pack(manifest: Manifest, boosters: Sequence[bytes]) -> bytes:
    """The same model always gives the same bytes."""
    members = zip(
        ["manifest", *manifest.forest_names], [manifest.to_json(), *boosters], strict=True
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members:
            archive.writestr(zipfile.ZipInfo(f"{name}.json"), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unpack(content: bytes, name: str) -> tuple[Manifest, list[bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ModelError(f"{name} unpacks to over the limit of 1 GB for a model")
            manifest = Manifest.from_json(archive.read("manifest.json"), name)
            return manifest, [archive.read(f"{forest}.json") for forest in manifest.forest_names]
    except ModelError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError) as error:
        raise ModelError(f"{name} is corrupt or is not an edgegait model: {error}") from error
