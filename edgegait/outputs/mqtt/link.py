"""The thread that keeps a connection to the broker and sends it what waits."""

import contextlib
import logging
import os
import select
import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edgegait.outputs.backlog import Backlog, Entry
from edgegait.outputs.mqtt.broker import Broker
from edgegait.outputs.mqtt.claim import AVAILABLE, OWNER, Claim, device_id
from edgegait.outputs.mqtt.retained import Retained
from edgegait.outputs.mqtt.spool import Spool

log = logging.getLogger(__name__)

KEEPALIVE_SECONDS = 15
RETRY_SECONDS = (0.5, 5.0)
PATIENCE_SECONDS = 5.0
SPOOL_SECONDS = 60.0  # more often would wear an SD card
MOMENT_SECONDS = 2.0
IN_FLIGHT = 20
_NO_ANSWER = "no MQTT answer; check the port, mqtt:// or mqtts://, and any certificate"


class _Moved(Exception):
    """The prefix has changed, and with it the last will, which takes a new connection."""


class Link:
    """Publishes at least once and in order. Only its own thread touches the network.

    `announce` gives, for a prefix, the retained messages whose topics lie outside it.
    """

    def __init__(
        self,
        broker: Broker,
        events: Backlog[str],
        retained: Retained,
        announce: Callable[[str], dict[str, str]],
    ) -> None:
        self.connected = False
        self.delivered = self.kept = 0
        self.problem: str | None = None
        self._broker, self._events, self._retained = broker, events, retained
        self._announce = announce
        self._client_id = "edgegait" + os.urandom(7).hex()
        self._unacknowledged: dict[int, Entry[str] | None] = {}  # None stands for all but an event
        self._moments: deque[tuple[float, str, str]] = deque(maxlen=IN_FLIGHT)
        self._heard: dict[str, str] = {}
        self._spooled_at = -SPOOL_SECONDS
        self._heard_at = 0.0
        self._closing = threading.Event()
        self._abandoned = False
        self._bell, self._bell_push = socket.socketpair()
        self._bell_push.setblocking(False)
        self._thread = threading.Thread(target=self._run, name="edgegait-mqtt", daemon=True)

    @property
    def waiting(self) -> int:
        """Events that the broker has yet to acknowledge."""
        return len(self._events) + sum(map(bool, list(self._unacknowledged.values())))

    def start(self) -> None:
        self._spool = Spool(self._broker)
        for payload in self._spool.load():
            self._events.add("end", payload)
        self._claim = Claim(self._broker.prefix, device_id(self._spool.path))
        self._retained.set(AVAILABLE, "online")
        self._retained.set(OWNER, self._claim.device)
        self._heard_at = time.monotonic()
        self._thread.start()

    def wake(self) -> None:
        """Say that something new waits. Never blocks."""
        if self.connected and not self._unacknowledged:
            self._heard_at = time.monotonic()  # an idle broker owed us nothing
        with contextlib.suppress(OSError):
            self._bell_push.send(b".")

    def send_now(self, name: str, payload: str) -> None:
        """Send what is of use only at once: it is not retained, and waits for no absent broker."""
        self._moments.append((time.monotonic(), name, payload))

    def drain(self, down_to: int) -> None:
        """Wait until at most `down_to` events are left, unless the broker fails or falls silent."""
        while self.waiting > down_to and not self.problem:
            if time.monotonic() - self._heard_at > PATIENCE_SECONDS:
                return
            time.sleep(0.005)

    def close(self, seconds: float) -> None:
        """Deliver what waits and announce `offline`, giving up after `seconds`.

        The `end` events that are left go to disk.
        """
        self._closing.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(seconds)
        self._abandoned = True
        self._bell_push.close()
        self._spool.keep(self._ends(), last=True)
        self.kept = self._spool.kept

    def _ends(self) -> list[str]:
        # In this order, an event that is being put back is seen at least once.
        in_flight = [entry for entry in list(self._unacknowledged.values()) if entry]
        entries = sorted({*in_flight, *self._events.of_kind("end")})
        return [entry.item for entry in entries if entry.kind == "end"]

    def _run(self) -> None:
        delay = RETRY_SECONDS[0]
        with self._bell:
            while not self._abandoned:
                last_try = self._closing.is_set()
                try:
                    self._converse()
                    return
                except _Moved:
                    continue
                except Exception as error:  # a peer that is no broker can upset paho's parser
                    if self.connected:
                        delay = RETRY_SECONDS[0]
                    self._report(_explain(error))
                finally:
                    self.connected = False
                    self._events.put_back([each for each in self._unacknowledged.values() if each])
                    self._unacknowledged.clear()
                if last_try:
                    return
                # The power may go before the broker returns.
                if time.monotonic() - self._spooled_at > SPOOL_SECONDS and (ends := self._ends()):
                    self._spool.keep(ends)
                    self._spooled_at = time.monotonic()
                self._closing.wait(delay)
                delay = min(delay * 2, RETRY_SECONDS[1])

    def _converse(self) -> None:
        """One connection, from its opening to a clean goodbye. Raises OSError if it fails."""
        client = self._new_client()
        client.connect(self._broker.host, self._broker.port, KEEPALIVE_SECONDS)
        connection = client.socket()
        if not isinstance(connection, socket.socket):
            raise ConnectionError(_NO_ANSWER)
        with connection:
            self._descriptor = connection.fileno()
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            said_offline = False
            while not self._abandoned:
                closing = self._closing.is_set()
                if self.connected:
                    self._send(client)
                    if self._spool.kept and not self._unacknowledged:
                        self._spool.keep(())
                    if closing and not self._unacknowledged:
                        if said_offline:
                            client.disconnect()
                            return
                        self._retained.set(AVAILABLE, "offline")
                        said_offline = True
                        continue
                self._exchange(client, connection)

    def _new_client(self) -> Client:
        # A client per connection holds no backlog of its own, so ours alone decides the
        # order and what a long outage loses.
        client = Client(CallbackAPIVersion.VERSION2, self._client_id, reconnect_on_failure=False)
        client.max_inflight_messages_set(0)
        client.will_set(self._topic(AVAILABLE), "offline", qos=1, retain=True)
        if self._broker.username:
            client.username_pw_set(self._broker.username, self._broker.password)
        if self._broker.tls:
            client.tls_set_context(self._broker.tls)
        client.on_connect = self._on_connect
        client.on_publish = self._on_publish
        client.on_message = self._on_message
        client.on_unsubscribe = self._on_all_heard
        return client

    def _topic(self, name: str) -> str:
        return f"{self._claim.prefix}/{name}"

    def _send(self, client: Client) -> None:
        while self._moments:
            made, name, payload = self._moments.popleft()
            if time.monotonic() - made < MOMENT_SECONDS:
                self._unacknowledged[client.publish(self._topic(name), payload, 1).mid] = None
        while len(self._unacknowledged) < IN_FLIGHT and (entry := self._events.take()):
            self._unacknowledged[client.publish(self._topic("events"), entry.item, 1).mid] = entry
        if len(self._unacknowledged) <= IN_FLIGHT:
            for name, payload in self._retained.take_changed().items():
                self._retain(client, self._topic(name), payload)

    def _retain(self, client: Client, topic: str, payload: str) -> None:
        self._unacknowledged[client.publish(topic, payload, 1, retain=True).mid] = None

    def _exchange(self, client: Client, connection: socket.socket) -> None:
        """Wait for the broker or the bell, then let the client read, write and keep alive.

        paho's own loop cannot be woken by another thread without also being written from it.
        """
        if client.socket() is None:
            raise ConnectionError("the connection was lost" if self.connected else _NO_ANSWER)
        decrypted = isinstance(connection, ssl.SSLSocket) and connection.pending() > 0
        readable, writable, _ = select.select(
            [connection, self._bell],
            [connection] if client.want_write() else [],
            [],
            0 if decrypted else 1,
        )
        if self._bell in readable:
            self._bell.recv(4096)
        if decrypted or connection in readable:
            client.loop_read()
        if writable:
            client.loop_write()
        client.loop_misc()

    def _on_connect(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        if reason.is_failure:
            raise ConnectionError(f"it refused the login ({reason})")
        self._heard.clear()
        for topic in self._claim.topics:
            client.subscribe(topic)
        # A broker answers this after it has sent the retained messages of those topics.
        client.unsubscribe(self._topic("events"))

    def _on_all_heard(self, client: Client, *_: Any) -> None:
        if not self._claim.settle(self._heard):
            self._move(client)
        if self.problem:
            log.warning("MQTT broker %s is back; sending %d events", self._broker, self.waiting)
        self.connected, self.problem = True, None
        self._retained.repeat()
        for topic, payload in self._announce(self._claim.prefix).items():
            self._retain(client, topic, payload)

    def _move(self, client: Client) -> None:
        # A goodbye withdraws the will, unless closing with unread answers resets the connection.
        with socket.socket(fileno=os.dup(self._descriptor)) as twin, contextlib.suppress(OSError):
            client.disconnect()
            client.loop_write()
            twin.settimeout(PATIENCE_SECONDS)
            while twin.recv(4096):
                pass
        raise _Moved

    def _on_publish(self, _: Client, __: Any, mid: int, *___: Any) -> None:
        self._heard_at = time.monotonic()
        self.delivered += self._unacknowledged.pop(mid, None) is not None

    def _on_message(self, client: Client, _: Any, message: MQTTMessage) -> None:
        topic, payload = message.topic, message.payload.decode(errors="replace")
        self._heard[topic] = payload
        if not self.connected or message.retain or self._closing.is_set():
            return
        if topic == self._topic(OWNER) and payload not in ("", self._claim.device):
            if not self._claim.contest(payload):
                self._move(client)
            self._retained.repeat()
        # After a power cut, the last will of the run before can arrive later than our `online`.
        elif topic == self._topic(AVAILABLE) and payload == "offline":
            self._retained.repeat()

    def _report(self, problem: str) -> None:
        if problem != self.problem and not self._closing.is_set():
            log.warning("MQTT broker %s: %s; holding events and retrying", self._broker, problem)
        self.problem = problem


def _explain(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message.rstrip('.')})"
    return (error.strerror or str(error)) if isinstance(error, OSError) else _NO_ANSWER
