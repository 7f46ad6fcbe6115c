"""The thread that keeps a connection to the broker and empties the outbox into it."""

import contextlib
import logging
import os
import select
import socket
import ssl
import threading
import time
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edgegait.outputs.mqtt.broker import Broker
from edgegait.outputs.mqtt.outbox import Message, Outbox

log = logging.getLogger(__name__)

KEEPALIVE_SECONDS = 15
RETRY_SECONDS = (0.5, 5.0)
PATIENCE_SECONDS = 5.0
IN_FLIGHT = 20
_NO_ANSWER = "no MQTT answer; check the port, mqtt:// or mqtts://, and any certificate"


class Link:
    """Publishes at least once and in order. Only its own thread touches the network."""

    def __init__(self, broker: Broker, outbox: Outbox, availability_topic: str) -> None:
        self.connected = False
        self.delivered = 0
        self.problem: str | None = None
        self._broker = broker
        self._outbox = outbox
        self._availability = availability_topic
        self._client_id = "edgegait" + os.urandom(7).hex()
        self._unacknowledged: dict[int, Message | None] = {}  # None stands for a retained topic
        self._heard_at = 0.0
        self._closing = threading.Event()
        self._abandoned = False
        self._bell, self._bell_push = socket.socketpair()
        self._bell_push.setblocking(False)
        self._thread = threading.Thread(target=self._run, name="edgegait-mqtt", daemon=True)

    @property
    def waiting(self) -> int:
        """Events that the broker has yet to acknowledge."""
        return len(self._outbox) + sum(map(bool, list(self._unacknowledged.values())))

    def start(self) -> None:
        self._outbox.set_state(self._availability, "online")
        self._heard_at = time.monotonic()
        self._thread.start()

    def wake(self) -> None:
        """Say that the outbox has something new. Never blocks."""
        if self.connected and not self._unacknowledged:
            self._heard_at = time.monotonic()  # an idle broker owed us nothing
        with contextlib.suppress(OSError):
            self._bell_push.send(b".")

    def drain(self, down_to: int) -> None:
        """Wait until at most `down_to` events are left, unless the broker fails or falls silent."""
        while self.waiting > down_to and not self.problem:
            if time.monotonic() - self._heard_at > PATIENCE_SECONDS:
                return
            time.sleep(0.005)

    def close(self, seconds: float) -> None:
        """Deliver what waits and announce `offline`, giving up after `seconds`."""
        self._closing.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(seconds)
        self._abandoned = True
        self._bell_push.close()

    def _run(self) -> None:
        delay = RETRY_SECONDS[0]
        with self._bell:
            while not self._abandoned:
                last_try = self._closing.is_set()
                try:
                    self._converse()
                    return
                except Exception as error:  # a peer that is no broker can upset paho's parser
                    if self.connected:
                        delay = RETRY_SECONDS[0]
                    self._report(_explain(error))
                finally:
                    self.connected = False
                    unsent = [message for message in self._unacknowledged.values() if message]
                    self._outbox.put_back(unsent)
                    self._unacknowledged.clear()
                if last_try:
                    return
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
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            said_offline = False
            while not self._abandoned:
                closing = self._closing.is_set()
                if self.connected:
                    self._send(client)
                    if closing and not self._unacknowledged:
                        if said_offline:
                            client.disconnect()
                            return
                        self._outbox.set_state(self._availability, "offline")
                        said_offline = True
                        continue
                self._exchange(client, connection)

    def _new_client(self) -> Client:
        # A client per connection holds no backlog of its own, so the outbox alone decides the
        # order and what a long outage loses.
        client = Client(CallbackAPIVersion.VERSION2, self._client_id, reconnect_on_failure=False)
        client.max_inflight_messages_set(0)
        client.will_set(self._availability, "offline", qos=1, retain=True)
        if self._broker.username:
            client.username_pw_set(self._broker.username, self._broker.password)
        if self._broker.tls:
            client.tls_set_context(self._broker.tls)
        client.on_connect = self._on_connect
        client.on_publish = self._on_publish
        client.on_message = self._on_availability
        return client

    def _send(self, client: Client) -> None:
        while len(self._unacknowledged) < IN_FLIGHT and (message := self._outbox.take_event()):
            self._unacknowledged[client.publish(message.topic, message.payload, 1).mid] = message
        if len(self._unacknowledged) <= IN_FLIGHT:
            for topic, payload in self._outbox.take_states().items():
                self._unacknowledged[client.publish(topic, payload, 1, retain=True).mid] = None

    def _exchange(self, client: Client, connection: socket.socket) -> None:
        """Wait for the broker or the bell, then let the client read, write and keep alive."""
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
        if self.problem:
            log.warning("MQTT broker %s is back; sending %d events", self._broker, self.waiting)
        self.connected, self.problem = True, None
        client.subscribe(self._availability)
        self._outbox.repeat_states()

    def _on_publish(self, _: Client, __: Any, mid: int, *___: Any) -> None:
        self._heard_at = time.monotonic()
        self.delivered += self._unacknowledged.pop(mid, None) is not None

    def _on_availability(self, _: Client, __: Any, message: MQTTMessage) -> None:
        # After a power cut, the last will of the run before can arrive later than our `online`.
        if message.payload == b"offline" and not message.retain and not self._closing.is_set():
            self._outbox.repeat_states()

    def _report(self, problem: str) -> None:
        if problem != self.problem and not self._closing.is_set():
            log.warning("MQTT broker %s: %s; holding events and retrying", self._broker, problem)
        self.problem = problem


def _explain(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message.rstrip('.')})"
    return (error.strerror or str(error)) if isinstance(error, OSError) else _NO_ANSWER
