import asyncio
import json
import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import aclosing
from pathlib import Path

import cv2
import pytest
from servers import PASSWORD, RtspServer, until

import edgegait
from edgegait import event_stream
from edgegait.errors import InputError, SourceError
from edgegait.outputs.base import Output
from edgegait.runner import Runner
from edgegait.sources import Replay, Source, open_source, source, stream


class Recorder(Output):
    def __init__(self):
        self.events, self.states, self.calls = [], [], []

    def open(self, cameras):
        self.calls.append("open")

    def on_events(self, camera, events):
        self.events += events

    def on_status(self, camera):
        self.states.append(camera.stats.online)

    def close(self):
        self.calls.append("close")

    def count(self, type):
        return sum(event.type == type for event in self.events)

    def someone_is_present(self):
        return self.count("new") > self.count("end")


def events_of(source):
    recorder = Recorder()
    Runner(source, [recorder]).run()
    return recorder.events


def test_cameras_side_by_side_give_what_each_gives_alone(walk):
    alone, together = events_of(walk), events_of([walk] * 3)
    for name in ("camera1", "camera2", "camera3"):
        own = [event._replace(camera=None) for event in together if event.camera == name]
        assert own == alone != []


@pytest.mark.parametrize("sources", [[], {"a/b": 0}, {"": 0}, [0] * 65])
def test_bad_sets_of_sources(sources):
    with pytest.raises(InputError):
        Runner(sources)


def test_one_failing_output_costs_the_others_nothing(walk):
    class Failing(Output):
        def on_events(self, camera, events):
            raise BrokenPipeError

    recorder = Recorder()
    with pytest.raises(BrokenPipeError):
        Runner(walk, [Failing(), recorder]).run()
    assert (recorder.count("new"), recorder.count("end")) == (1, 1)
    assert recorder.calls == ["open", "close"]


def test_watch_yields_every_event_to_a_slow_reader(walk, monkeypatch):
    monkeypatch.setattr(event_stream, "MAX_WAITING_EVENTS", 2)

    async def collect():
        return [await asyncio.sleep(0.005, event) async for event in edgegait.watch(walk)]

    assert asyncio.run(collect()) == events_of(walk)


def test_watch_stops_its_threads_when_left(walk, monkeypatch):
    monkeypatch.setattr(event_stream, "MAX_WAITING_EVENTS", 2)
    before = set(threading.enumerate())

    async def first():
        async with aclosing(edgegait.watch(walk)) as events:
            return await anext(events)

    assert asyncio.run(first()).type == "new"
    until(lambda: set(threading.enumerate()) <= before)


def test_watch_raises_a_sources_error_after_its_events(walk):
    def frames():
        yield from open_source(walk)
        raise SourceError("gone")

    async def collect(into):
        async for event in edgegait.watch(Source(Replay(frames()))):
            into.append(event)

    events = []
    with pytest.raises(SourceError, match="gone"):
        asyncio.run(collect(events))
    assert events[-1].type == "end"


@pytest.fixture
def server(walk, tmp_path):
    program = shutil.which("mediamtx")
    if not program:
        pytest.skip("mediamtx is not on PATH; conda-forge has it")
    server = RtspServer(program, tmp_path, walk)
    yield server
    server.close()


def test_an_rtsp_server_that_is_absent_stalls_dies_and_returns(server, caplog, monkeypatch):
    monkeypatch.setattr(source, "STALL_SECONDS", 1.0)
    monkeypatch.setattr(stream, "READ_SECONDS", 1.5)
    recorder = Recorder()
    runner = Runner(server.url, [recorder])
    stats = runner.cameras[0].stats
    thread = threading.Thread(target=runner.run)
    thread.start()
    try:
        until(lambda: stats.problem == "Connection refused")
        server.start()
        until(recorder.someone_is_present)
        server.stall()
        until(lambda: not stats.online)
        assert not recorder.someone_is_present()
        frames = stats.frames
        time.sleep(1)
        assert (stats.online, stats.frames) == (False, frames)
        server.resume()
        until(lambda: stats.online)
        server.kill()
        until(lambda: not stats.online)
        server.start()
        recorded = len(recorder.events)
        until(lambda: any(event.p_female is not None for event in recorder.events[recorded:]))
    finally:
        runner.stop()
        thread.join()
    assert stats.outages >= 2
    assert recorder.count("new") == recorder.count("end")
    times = [event.time for event in recorder.events]
    assert times == sorted(times)
    assert all(abs(event.wall_time - time.time()) < 300 for event in recorder.events)
    assert PASSWORD not in caplog.text + repr(runner.cameras) + repr(recorder.events)


def test_sigterm_during_a_stall_ends_the_track_and_exits(server, spawn):
    server.start()
    process = spawn("run", env=os.environ | {"EDGEGAIT_SOURCE": f"door={server.url}"})
    first = json.loads(process.stdout.readline())
    server.stall()
    time.sleep(0.3)
    process.send_signal(signal.SIGTERM)
    out, err = process.stdout.read(), process.stderr.read()
    # Past its time limit the command would have given up, with status 1.
    assert process.wait() == 0
    last = json.loads(out.splitlines()[-1])
    assert (first["type"], last["type"], last["camera"]) == ("new", "end", "door")
    assert PASSWORD not in out + err


VIRTUAL_CAMERA = """%YAML 1.1
---
"Virtual0":
  supported_formats:
  - {width: 640, height: 480, frame_rates: [30, 30]}
  frames:
    path: /test/frames/
"""


def test_the_real_picamera2_replaying_a_walk_yields_an_estimate():
    from edgegait.simulation import crossing

    if not os.environ.get("EDGEGAIT_VIRTUAL_CAMERA") or os.geteuid():
        pytest.skip("needs root, and EDGEGAIT_VIRTUAL_CAMERA as .ci/virtual-camera prints it")
    root = Path(os.environ["EDGEGAIT_VIRTUAL_CAMERA"])
    shutil.rmtree(root / "test", ignore_errors=True)
    shutil.copytree(Path(edgegait.__file__).parent, root / "test/edgegait")
    shutil.copy(Path(__file__).with_name("virtual_camera.py"), root / "test")
    (root / "test/frames").mkdir()
    # The virtual camera shows each picture four times.
    for index, frame in enumerate(crossing(tall=200, seed=1).frames(30 / 4)):
        cv2.imwrite(str(root / f"test/frames/{index}.jpg"), frame.pixels)
    settings = root / "usr/share/libcamera/pipeline/virtual/virtual.yaml"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(VIRTUAL_CAMERA)

    python = ["chroot", root, "/usr/bin/python3.13", "/test/virtual_camera.py"]
    with subprocess.Popen([*python, "run", "picamera"], stdout=subprocess.PIPE) as process:
        giving_up = threading.Timer(60, process.kill)
        giving_up.start()
        events = map(json.loads, process.stdout)
        scored = next((event for event in events if event["p_female"] is not None), None)
        process.terminate()
        rest = list(events)
        giving_up.cancel()
    assert scored["view"] == pytest.approx(90, abs=40)
    assert scored["wall_time"] == pytest.approx(time.time(), abs=60)
    assert (rest[-1]["type"], process.returncode) == ("end", 0)
