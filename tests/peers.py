"""Real peers on loopback, and a camera whose events a test writes."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import urllib.error
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from servers import free_port, until

from edgegait.config import Config
from edgegait.events import Event, Tally
from edgegait.outputs.base import Camera, Stats

ROOT = Path(__file__).parents[1]


def program(name, package):
    path = shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
    return path or pytest.skip(f"{name} is not installed (apt install {package})")


def home_made_certificate(folder):
    """As the usual guides make them: an authority, and a certificate and key for 127.0.0.1."""
    (folder / "names").write_text("subjectAltName=IP:127.0.0.1")
    key = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    for command in (
        f"req -x509 {key} -subj /CN=authority -out ca.pem -keyout ca.key",
        f"req {key} -subj /CN=server -out request.pem -keyout key.pem",
        "x509 -req -in request.pem -CA ca.pem -CAkey ca.key -extfile names -out cert.pem",
    ):
        arguments = [program("openssl", "openssl"), *command.split()]
        subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem", folder / "cert.pem", folder / "key.pem"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def scripted_camera(name="door", live=True):
    pipeline = SimpleNamespace(
        config=Config(),
        tally=Tally(),
        camera_moving=False,
        tracks=[],
        mask=np.zeros((480, 640), np.uint8),
    )
    return Camera(name, name, live, pipeline, Stats(online=True))


def event(kind, track, gender="unknown", height=171, seconds=1.0):
    p_female = {"female": 0.93, "male": 0.08}.get(gender)
    reason = None if p_female else "too_brief"
    return Event(kind, track, seconds, 25, (210, 64, 58, height), gender, p_female, 90, 2.5, reason)


def request(url, method="GET", **headers):
    """The open response, whatever its status."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return opener.open(urllib.request.Request(url, headers=headers, method=method), timeout=30)
    except urllib.error.HTTPError as refusal:
        return refusal


def server_events(response):
    """Each server-sent event as its fields, with `data` parsed."""
    fields = {}
    for line in response:
        name, _, value = line.decode().rstrip("\n").partition(": ")
        if name:
            fields[name] = value
        elif "data" in fields:
            yield {**fields, "data": json.loads(fields["data"])}
            fields = {}


class Mosquitto:
    """A broker that keeps sessions over a restart. `port` takes extra settings; `plain` none."""

    def __init__(self, folder):
        self.folder = folder
        self.plain, self.port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.plain}"
        self._binary = program("mosquitto", "mosquitto")
        self._process = None
        self._clients = []

    def start(self, *settings):
        lines = [
            f"user {getpass.getuser()}",
            "per_listener_settings true",
            "persistence true",
            f"persistence_location {self.folder}/",
            "max_queued_messages 0",
            "set_tcp_nodelay true",
            *([f"listener {self.port} 127.0.0.1", *settings] if settings else []),
            f"listener {self.plain} 127.0.0.1",
            "allow_anonymous true",
        ]
        config = self.folder / "mosquitto.conf"
        config.write_text("\n".join(lines) + "\n")
        self._process = subprocess.Popen([self._binary, "-c", config], stderr=subprocess.DEVNULL)
        until(lambda: listens(self.plain))

    def send_signal(self, number):
        self._process.send_signal(number)

    def stop(self, number=signal.SIGTERM):
        if self._process:
            self.send_signal(number)
            self.send_signal(signal.SIGCONT)
            self._process.wait()

    def close(self):
        for client in self._clients:
            client.disconnect()
        self.stop()
        for client in self._clients:
            client.loop_stop()

    def subscribe(self):
        subscriber = Subscriber(self.plain, f"subscriber{len(self._clients)}")
        self._clients.append(subscriber.client)
        return subscriber


class Subscriber:
    """Hears every topic, in a session that outlives its connection."""

    def __init__(self, port, name):
        from paho.mqtt.client import Client
        from paho.mqtt.enums import CallbackAPIVersion

        self.messages, subscribed = [], []
        self.client = Client(CallbackAPIVersion.VERSION2, name, clean_session=False)
        self.client.on_message = lambda _, __, message: self.messages.append(message)
        self.client.on_subscribe = lambda *_: subscribed.append(True)
        self.client.reconnect_delay_set(1, 1)
        self.client.connect("127.0.0.1", port)
        self.client.subscribe("#", qos=1)
        self.client.loop_start()
        until(lambda: subscribed)

    def on(self, topic):
        return [m.payload.decode() for m in list(self.messages) if m.topic == topic]

    def last(self, topic):
        return (self.on(topic) or [None])[-1]

    def events(self, kind=None, prefix="edgegait"):
        events = map(json.loads, self.on(f"{prefix}/events"))
        return [event for event in events if kind in (None, event["type"])]
