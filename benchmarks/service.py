"""edgegait as a service at 640x480, with a real Mosquitto (apt install mosquitto) on loopback.

    python benchmarks/service.py latency [--seconds 60] [--viewers N] [--stalled N] [--nodelay]
    python benchmarks/service.py memory [--frames 1000000] [--viewers N]

The service is a process of its own, with MQTT and the web server on. Its camera loops three
simulated walkers as I420 from a file, so no sensor, driver or decoder is in the figures. Latency
runs from the moment that the camera has a frame to the arrival of its event at a subscriber.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
from paho.mqtt.client import CallbackAPIVersion, Client

WIDTH, HEIGHT, FPS = 640, 480, 30
FRAME_BYTES = WIDTH * HEIGHT * 3 // 2


def record(path):
    import cv2

    from edgegait.simulation import crowd

    with path.open("wb") as file:
        for frame in crowd(3, (WIDTH, HEIGHT), duration=15, start=2).frames(FPS):
            file.write(cv2.cvtColor(frame.pixels, cv2.COLOR_BGR2YUV_I420))


def replay(path, count, paced):
    from edgegait import Frame

    places = itertools.cycle(range(0, path.stat().st_size, FRAME_BYTES))
    start = time.monotonic()
    with path.open("rb") as file:
        for number in range(count):
            pixels = np.frombuffer(os.pread(file.fileno(), FRAME_BYTES, next(places)), np.uint8)
            if paced:
                time.sleep(max(0, start + number / FPS - time.monotonic()))
            yield Frame.from_i420(pixels.reshape(-1, WIDTH), number / FPS, wall_time=time.time())


def serve(footage, count, paced, broker_port, web_port, results):
    from edgegait.outputs.base import Output
    from edgegait.outputs.mqtt import MqttOutput
    from edgegait.outputs.web import WebOutput
    from edgegait.runner import Runner
    from edgegait.sources import Replay, Source

    def megabytes(key):
        status = Path("/proc/self/status").read_text()
        return round(int(re.search(rf"{key}:\s*(\d+)", status)[1]) * 1024 / 1e6, 1)

    resident = {}

    class Gauge(Output):
        def on_frame(self, camera, frame):
            if camera.stats.frames % max(1, count // 10) == 0:
                resident[camera.stats.frames] = megabytes("VmRSS")

    mqtt = MqttOutput(f"127.0.0.1:{broker_port}")
    outputs = [WebOutput(str(web_port), mqtt=mqtt.report), mqtt, Gauge()]
    runner = Runner(Source(Replay(replay(footage, count, paced), live=paced)), outputs)
    cpu, wall = time.process_time(), time.monotonic()
    runner.run()
    camera = runner.cameras[0]
    results.put(
        {
            "frames": camera.stats.frames,
            "dropped": camera.stats.dropped,
            "tracks": camera.pipeline.tally.people,
            "events_lost": sum(mqtt.report()["lost"].values()) + mqtt.report()["waiting"],
            "cpu_percent": round(100 * (time.process_time() - cpu) / (time.monotonic() - wall), 1),
            "peak_mb": megabytes("VmHWM"),
            **({} if paced else {"resident_mb_by_frame": resident}),
        }
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def connect(port):
    for _ in range(3000):
        with suppress(ConnectionRefusedError):
            return socket.create_connection(("127.0.0.1", port))
        time.sleep(0.01)
    sys.exit(f"nothing listens on port {port}")


def view(port, reads):
    """Ask for the aiming page's stream, as a browser does; then read it, or stall."""
    with connect(port) as connection, suppress(OSError):
        connection.sendall(b"GET /live HTTP/1.1\r\nHost: localhost\r\n\r\n")
        if not reads:
            threading.Event().wait()
        while connection.recv(1 << 20):
            pass


def start_broker(stack, folder, nodelay):
    binary = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
    if not binary:
        sys.exit("mosquitto is not installed: sudo apt install mosquitto")
    port, config = free_port(), folder / "mosquitto.conf"
    settings = f"listener {port} 127.0.0.1\nallow_anonymous true\n"
    config.write_text(settings + "set_tcp_nodelay true\n" * nodelay)
    broker = stack.enter_context(
        subprocess.Popen([binary, "-c", config], stderr=subprocess.DEVNULL)
    )
    stack.callback(broker.terminate)
    connect(port).close()
    return port


def subscribe(stack, port):
    """A list that fills with each event's milliseconds since capture."""
    delays = []

    def note(client, userdata, message):
        delays.append(1000 * (time.time() - json.loads(message.payload)["after"]["wall_time"]))

    client = Client(CallbackAPIVersion.VERSION2)
    client.on_message = note
    client.connect("127.0.0.1", port)
    client.subscribe("edgegait/events", qos=1)
    client.loop_start()
    stack.callback(client.disconnect)
    return delays


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=["latency", "memory"])
    parser.add_argument("--seconds", type=int, default=60, help="of latency")
    parser.add_argument("--frames", type=int, default=1_000_000, help="of memory")
    parser.add_argument("--viewers", type=int, default=0, help="open aiming pages")
    parser.add_argument("--stalled", type=int, default=0, help="pages that stop reading")
    parser.add_argument("--nodelay", action="store_true", help="set the broker's set_tcp_nodelay")
    options = parser.parse_args()
    paced = options.measure == "latency"
    count = options.seconds * FPS if paced else options.frames

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        record(folder / "footage")
        broker_port, web_port = start_broker(stack, folder, options.nodelay), free_port()
        delays = subscribe(stack, broker_port)
        fresh = multiprocessing.get_context("spawn")
        results = fresh.SimpleQueue()
        arguments = (folder / "footage", count, paced, broker_port, web_port, results)
        service = fresh.Process(target=serve, args=arguments, daemon=True)
        service.start()
        for reads in [True] * options.viewers + [False] * options.stalled:
            threading.Thread(target=view, args=(web_port, reads), daemon=True).start()
        service.join()
        if service.exitcode:
            sys.exit("the service failed")
        report = {"events": len(delays), **results.get()}
    if paced:
        for name, rank in {"median_ms": 50, "p99_ms": 99, "max_ms": 100}.items():
            report[name] = round(float(np.percentile(delays, rank)), 2)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
