"""The `end` events that a broker never got, kept on disk for the next start."""

import fcntl
import hashlib
import itertools
import json
import logging
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress

from edgegait.errors import InputError
from edgegait.files import atomic_path, state_home
from edgegait.outputs.mqtt.broker import Broker

log = logging.getLogger(__name__)


class Spool:
    """One file for a broker and prefix. Runs that overlap each get their own."""

    def __init__(self, broker: Broker) -> None:
        name = hashlib.sha256(f"{broker}/{broker.prefix}".encode()).hexdigest()[:16]
        self._lock = threading.Lock()
        self._held = ExitStack()
        self._kept: Sequence[str] = ()
        self._closed = False
        for number in itertools.count(1):
            self.path = state_home() / "mqtt" / f"{name}-{number}.jsonl"
            try:
                self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
                claim = self._held.enter_context(self.path.with_suffix(".lock").open("w"))
                fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            except OSError:
                pass  # a home that cannot be written to matters only once there is an event to keep
            break

    def load(self) -> Sequence[str]:
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            lines = self.path.read_text(errors="replace").splitlines()
            self._kept = list(filter(_is_json, lines))
            if damaged := len(lines) - len(self._kept):
                log.warning("%s has damaged lines, which are not sent: %d", self.path, damaged)
        return self._kept

    @property
    def kept(self) -> int:
        return len(self._kept)

    def keep(self, payloads: Sequence[str], *, last: bool = False) -> None:
        """Make the file hold these and no others. After the `last` call it is another run's."""
        with self._lock:
            if not self._closed and list(payloads) != list(self._kept):
                try:
                    self._write(payloads)
                    self._kept = payloads
                except (OSError, InputError) as error:
                    log.warning("MQTT events cannot be kept on disk: %s", error)
            if last:
                self._closed = True
                self._held.close()

    def _write(self, payloads: Sequence[str]) -> None:
        if not payloads:
            self.path.unlink(missing_ok=True)
            return
        with atomic_path(self.path) as partial:
            partial.write_text("".join(f"{payload}\n" for payload in payloads))


def _is_json(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError:
        return False
