"""Which device a prefix belongs to, so that two never write each other's topics."""

import hashlib
import logging
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)

OWNER = "owner"
AVAILABLE = "available"

# Copies of one SD card differ only in the board's serial number.
_MACHINE_FILES = ("/etc/machine-id", "/proc/device-tree/serial-number")


def device_id(spool: Path) -> str:
    """The same on every start, and different for machines, users and runs that overlap."""
    digest = hashlib.sha256(f"{socket.gethostname()} {spool}".encode())
    for name in _MACHINE_FILES:
        with suppress(OSError):
            digest.update(Path(name).read_bytes())
    return digest.hexdigest()[:8]


class Claim:
    """The prefix in use: the one asked for, or one of our own where another device has that."""

    def __init__(self, prefix: str, device: str) -> None:
        self.prefix, self.device = prefix, device
        self._own_prefix = f"{prefix}-{device}"

    @property
    def topics(self) -> list[str]:
        """The retained topics that `settle` needs."""
        names = (OWNER, AVAILABLE)
        return [*(f"{self.prefix}/{name}" for name in names), f"{self._own_prefix}/{OWNER}"]

    def settle(self, heard: Mapping[str, str]) -> bool:
        """Whether the prefix may be used, given what the broker holds. If not, it is changed."""
        owner = heard.get(f"{self.prefix}/{OWNER}")
        if not owner or owner == self.device or self.prefix == self._own_prefix:
            return True
        # A device that once stood aside stays there, so that a power cut cannot swap the two.
        has_stood_aside = heard.get(f"{self._own_prefix}/{OWNER}")
        if heard.get(f"{self.prefix}/{AVAILABLE}") == "online" or has_stood_aside:
            self._stand_aside()
            return False
        log.warning("MQTT prefix %s was another device's, which is offline: taking it", self.prefix)
        return True

    def contest(self, rival: str) -> bool:
        """Whether the prefix stays ours, when another device has just claimed it too."""
        if self.device < rival or self.prefix == self._own_prefix:
            return True
        self._stand_aside()
        return False

    def _stand_aside(self) -> None:
        log.warning(
            "MQTT prefix %s is another device's, so this one publishes under %s; "
            "name a prefix for each, as in mqtt://HOST/shop/entrance",
            self.prefix,
            self._own_prefix,
        )
        self.prefix = self._own_prefix
