import itertools
import threading
import time
import traceback

import cv2
import numpy as np
import pytest
from clips import numbered
from servers import PASSWORD, free_port, until, web_server

from edgegait.errors import SourceError
from edgegait.frame import Frame
from edgegait.sources import Replay, Source, live, open_source, usb

BLANK = np.zeros((32, 32), np.uint8)


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(live, "FIRST_RETRY_SECONDS", 0.01)


def test_a_live_source_gives_the_newest_frame_and_counts_the_rest():
    taken, sent = threading.Event(), threading.Event()

    def frames():
        yield Frame(BLANK, 0)
        taken.wait()
        yield from (Frame(BLANK, seconds) for seconds in range(1, 11))
        sent.set()

    with Source(Replay(frames(), live=True)) as source:
        assert next(source).seconds == 0
        taken.set()
        sent.wait()
        assert (next(source).seconds, source.dropped) == (10, 9)


def test_time_runs_forwards_through_jumps_and_reconnections():
    connections = iter([[500, 500.04, 3, 3.04, 9e5, 9e5], [0, 0.04]])

    class Jumpy(live.LiveReader):
        label = "jumpy"

        def capture(self, stop):
            yield from (Frame(BLANK, stamp) for stamp in next(connections))
            raise SourceError("lost")

    frames = list(itertools.islice(Jumpy().frames(threading.Event()), 8))
    steps = np.diff([frame.seconds for frame in frames])
    assert frames[0].seconds == 0
    assert ((steps > 0) & (steps < 60)).all()
    assert steps[[0, 2, 6]] == pytest.approx(0.04)
    assert frames[0].wall_time == pytest.approx(time.time(), abs=60)


def mjpeg(handler):
    handler.send_response(200)
    handler.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
    handler.end_headers()
    for picture in numbered(30):
        data = cv2.imencode(".jpg", picture)[1].tobytes()
        head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
        handler.wfile.write(head.encode() + data + b"\r\n")
        time.sleep(0.02)


def test_an_mjpeg_camera_is_timed_by_arrival_and_reconnected():
    with web_server(mjpeg) as host, open_source(f"http://{host}/video") as source:
        frames = list(itertools.islice(source, 40))
        assert source.live
    elapsed = frames[-1].wall_time - frames[0].wall_time
    assert frames[-1].seconds - frames[0].seconds == pytest.approx(elapsed, abs=0.3)


def test_a_wrong_password_ends_the_first_attempt_and_is_not_shown():
    with web_server(lambda handler: handler.send_error(401)) as host:
        source = open_source(f"http://admin:{PASSWORD}@{host}/video")
        with pytest.raises(SourceError, match="refused the user name or password") as caught:
            next(source)
    assert PASSWORD not in "".join(traceback.format_exception(caught.value))


def test_an_absent_server_is_waited_for(caplog):
    with open_source(f"rtsp://admin:{PASSWORD}@127.0.0.1:{free_port()}/cam") as source:
        until(lambda: source.read(0.05) is None and source.problem)
        assert (source.online, source.problem) == (False, "Connection refused")
    assert "is offline" in caplog.text
    assert PASSWORD not in caplog.text


@pytest.mark.parametrize(
    ("url", "message"),
    [
        (f"rtsp://admin:{PASSWORD}#1@127.0.0.1/a", "%23"),
        (f"rstp://admin:{PASSWORD}@127.0.0.1/a", "use one of rtsp"),
    ],
)
def test_a_mistyped_url_is_refused(url, message):
    with pytest.raises(SourceError, match=message) as caught:
        open_source(url)
    assert PASSWORD not in str(caught.value)


def test_a_missing_usb_camera_is_named():
    with pytest.raises(SourceError, match="there is no /dev/video97"):
        next(open_source(97))


def test_a_usb_camera_that_is_unplugged_comes_back(monkeypatch):
    opened, released, settings = [], [], {}

    class FakeCapture:
        """Three frames, then absent once, then three more."""

        def __init__(self, device, backend):
            opened.append(device)
            self.left = 3

        def isOpened(self):
            return len(opened) != 2

        def set(self, key, value):
            settings[key] = value

        def get(self, key):
            return 1e6 - 40 * self.left

        def grab(self):
            self.left -= 1
            return self.left >= 0

        def retrieve(self):
            return True, np.zeros((48, 64, 3), np.uint8)

        def release(self):
            released.append(self)

    monkeypatch.setattr(cv2, "VideoCapture", FakeCapture)
    frames = usb.UsbCamera("1", 25, (1280, 720)).frames(threading.Event())
    seconds = [frame.seconds for frame in itertools.islice(frames, 6)]
    frames.close()
    assert (opened, len(released)) == ([1, 1, 1], 3)
    assert np.diff(seconds)[[0, 1, 3, 4]] == pytest.approx(0.04)
    assert settings[cv2.CAP_PROP_FRAME_WIDTH] == 1280
    assert settings[cv2.CAP_PROP_FOURCC] == cv2.VideoWriter.fourcc(*"MJPG")
