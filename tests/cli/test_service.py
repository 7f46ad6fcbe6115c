"""`edgegait run` as a service, with the real pipeline, and the files in deploy/."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from peers import ROOT, free_port, program, request, scripted_camera, server_events, until

from edgegait.outputs.systemd import SystemdOutput

PASSWORD = "s3cr3t pa$$word"
TOKEN = "0123456789abcdef"

# The real command line, on a camera where someone paces for ever, faster than real time.
LIVE_RUN = """
import itertools, sys, time
from edgegait import Frame, runner
from edgegait.cli.main import main
from edgegait.simulation import crossing
from edgegait.sources import Replay, Source

def frames():
    walk = list(crossing(size=(320, 240)).frames(25))
    for number, frame in enumerate(itertools.cycle(walk + walk[:1] * 25)):
        time.sleep(0.008)
        yield Frame(frame.pixels, number / 25, wall_time=time.time())

runner.open_source = lambda *_, **__: Source(Replay(frames(), live=True))
main(["run", "door=camera", *sys.argv[1:]])
"""


@pytest.fixture
def service(tmp_path):
    """Starts a run in an empty folder that is also its home, cache and temporary folder."""
    home, processes = tmp_path / "home", []
    home.mkdir()

    def start(*arguments, **environment):
        places = dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME"), str(home))
        with (tmp_path / "out").open("w") as out, (tmp_path / "err").open("w") as err:
            process = subprocess.Popen(
                [sys.executable, "-c", LIVE_RUN, *arguments],
                env={**os.environ, **places, **environment},
                cwd=home,
                stdout=out,
                stderr=err,
            )
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()
    assert not list(home.iterdir())


@pytest.fixture
def systemd():
    """The socket that systemd would listen on, as its address and a reader of what came."""
    name = f"edgegait-test-{os.urandom(8).hex()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind("\0" + name)
        listener.settimeout(30)
        yield "@" + name, lambda: listener.recv(4096).decode()


def printed(folder, kind):
    lines = (folder / "out").read_text().split("\n")[:-1]
    return [event["track"] for event in map(json.loads, lines) if event["type"] == kind]


def test_every_end_arrives_through_a_restart_and_a_sigterm(service, mosquitto, tmp_path):
    logins = tmp_path / "logins"
    tool = program("mosquitto_passwd", "mosquitto")
    subprocess.run([tool, "-b", "-c", logins, "me", PASSWORD], check=True)
    mosquitto.start(f"password_file {logins}")
    heard, port = mosquitto.subscribe(), free_port()
    process = service(
        f"--mqtt=mqtt://me@127.0.0.1:{mosquitto.port}",
        f"--web-listen={port}",
        EDGEGAIT_MQTT_PASSWORD=PASSWORD,
        EDGEGAIT_WEB_TOKEN=TOKEN,
    )
    until(lambda: heard.events("end"))
    mosquitto.stop()
    before = len(printed(tmp_path, "end"))
    until(lambda: len(printed(tmp_path, "end")) > before)
    mosquitto.start(f"password_file {logins}")
    until(lambda: len(heard.events("end")) > before)

    shown = ""
    for path in ("", "health", "metrics"):
        with request(f"http://127.0.0.1:{port}/{path}?token={TOKEN}") as response:
            assert response.status == 200
            shown += response.read().decode()
    assert "edgegait_mqtt_connected 1" in shown
    with request(f"http://127.0.0.1:{port}/live?token={TOKEN}") as response:
        scenes = filter(None, (each["data"].get("scene") for each in server_events(response)))
        assert next(scene for scene in scenes if scene["tracks"])["picture"] is None

    process.terminate()
    assert process.wait(30) == 0
    until(lambda: heard.last("edgegait/available") == "offline")
    assert {end["after"]["track"] for end in heard.events("end")} == set(printed(tmp_path, "new"))
    assert any(end["after"]["p_female"] for end in heard.events("end"))
    shown += (tmp_path / "out").read_text() + (tmp_path / "err").read_text()
    shown += str([message.payload for message in heard.messages])
    assert "s3cr3t" not in shown
    assert TOKEN not in shown


def test_a_killed_service_is_announced_by_its_last_will(service, mosquitto):
    mosquitto.start()
    heard = mosquitto.subscribe()
    process = service("--mqtt", mosquitto.url, "--mqtt-discovery", "off")
    until(lambda: heard.last("edgegait/available") == "online")
    process.kill()
    until(lambda: heard.last("edgegait/available") == "offline")
    assert all(message.topic.startswith("edgegait/") for message in heard.messages)


def test_the_camera_runs_on_beside_a_stalled_broker_and_browser(
    service, mosquitto, systemd, tmp_path
):
    address, told = systemd
    mosquitto.start()
    port = free_port()
    process = service("--mqtt", mosquitto.url, f"--web-listen={port}", NOTIFY_SOCKET=address)
    assert told() == "READY=1"
    until(lambda: told() == "WATCHDOG=1")
    mosquitto.send_signal(signal.SIGSTOP)
    with request(f"http://127.0.0.1:{port}/live"), request(f"http://127.0.0.1:{port}/events"):
        until(lambda: len(printed(tmp_path, "end")) >= 2)
        process.terminate()
        assert process.wait(30) == 0
    assert "never reached" in (tmp_path / "err").read_text()


def test_the_camera_runs_on_when_nobody_reads_its_output(mosquitto, tmp_path):
    mosquitto.start()
    heard, (unread, stalled) = mosquitto.subscribe(), os.pipe()
    os.write(stalled, bytes(fcntl.fcntl(stalled, fcntl.F_GETPIPE_SZ)))
    command = [sys.executable, "-c", LIVE_RUN, "--mqtt", mosquitto.url, "--mot", tmp_path / "a.txt"]
    with subprocess.Popen(command, stdout=stalled, stderr=stalled) as process:
        try:
            until(lambda: len(heard.events("end")) >= 2)
            process.terminate()
            assert process.wait(30) == 1
        finally:
            process.kill()
            os.close(unread)
            os.close(stalled)
    assert (tmp_path / "a.txt").read_text()
    until(lambda: len(heard.events("end")) == len(heard.events("new")))


def test_the_watchdog_starves_when_a_loop_sticks_but_not_when_a_camera_is_offline(systemd):
    address, told = systemd
    door, hall = scripted_camera("door"), scripted_camera("hall")
    door.stats.heartbeat = hall.stats.heartbeat = time.monotonic()
    output = SystemdOutput(address)
    output.open([door, hall])
    hall.stats.online = False
    output.on_status(hall)
    output.on_tick()
    hall.stats.heartbeat -= 11
    output.on_tick()
    output.close()
    expected = ["READY=1", "STATUS=door online, hall offline", "WATCHDOG=1", "STOPPING=1"]
    assert [told() for _ in expected] == expected


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "edgegait.service"
    text = (ROOT / "deploy" / unit.name).read_text()
    unit.write_text(text.replace("/opt/edgegait/bin/edgegait", sys.executable))
    done = subprocess.run(
        [program("systemd-analyze", "systemd"), "verify", unit], capture_output=True, text=True
    )
    assert done.returncode == 0
    assert unit.name not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "usage"), (["absent.whl"], "no such file"), (["a.whl", "b.whl"], "one wheel")],
)
def test_the_install_script_stops_at_bad_arguments(tmp_path, arguments, message):
    script = ROOT / "deploy/install-pi.sh"
    done = subprocess.run([script, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert message in done.stderr
