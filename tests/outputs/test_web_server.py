import base64
import itertools
import json
import logging
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from peers import event, listens, request, scripted_camera, server_events, until
from prometheus_client.parser import text_string_to_metric_families

from edgegait.errors import InputError
from edgegait.events import Track
from edgegait.frame import Frame
from edgegait.outputs.mqtt import MqttOutput
from edgegait.outputs.web import WebOutput, feed, routes

TOKEN = "0123456789abcdef"
PATHS = ("", "events", "live", "health", "metrics")


def status(url, **headers):
    with request(url, **headers) as response:
        return response.status


def port_of(output):
    return int(output.url.rstrip("/").rpartition(":")[2])


def test_the_default_is_loopback():
    assert WebOutput().url == "http://127.0.0.1:8420/"
    assert WebOutput("9000").url == WebOutput(":9000").url == "http://127.0.0.1:9000/"
    assert WebOutput("[::1]:9000").url == "http://[::1]:9000/"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"address": "0.0.0.0"}, "needs a token"),
        ({"address": "[::]:8420", "token": ""}, "needs a token"),
        ({"address": "kiosk.invalid:80"}, "needs a token"),
        ({"address": "0.0.0.0", "token": "hunter2"}, "16 to 512"),
        ({"address": "0.0.0.0", "token": " "}, "16 to 512"),
        ({"address": "70000"}, "HOST:PORT"),
        ({"address": "me:hunter2@localhost"}, "HOST:PORT"),
        *(({"origins": [origin]}, "one site") for origin in ("*", "null", "file:///a", "http://")),
    ],
)
def test_unsafe_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message) as caught:
        WebOutput(**settings)
    assert "hunter2" not in str(caught.value)


def test_a_port_in_use_is_named_and_closing_frees_it(opened):
    first = opened(WebOutput("0"), scripted_camera())
    with pytest.raises(InputError, match="already in use"):
        WebOutput(str(port_of(first))).open([scripted_camera()])
    first.close()
    until(lambda: not listens(port_of(first)))


@pytest.mark.parametrize("path", PATHS)
def test_a_token_guards_every_path(opened, path):
    url = opened(WebOutput("0", token=TOKEN), scripted_camera()).url + path
    assert status(url) == status(f"{url}?token=%C3%A9") == status(f"{url}?token={TOKEN}0") == 401
    assert status(f"{url}?token={TOKEN}") == 200
    assert status(url, Authorization=f"Bearer {TOKEN}", Host="kiosk.invalid") == 200


@pytest.mark.parametrize("path", PATHS)
def test_other_names_and_origins_are_refused(opened, path):
    output = opened(WebOutput("0", origins=["HTTP://Kiosk.invalid:80/a.html"]), scripted_camera())
    url = output.url + path
    assert status(url, Host="localhost:1") == status(url, Origin=output.url.rstrip("/")) == 200
    assert status(url, Host="localhost.invalid") == 403
    assert status(url, Origin="null") == status(url, Origin="http://kiosk.invalid:81") == 403
    with request(url, Origin="http://kiosk.invalid") as response:
        shared = path not in ("", "live")
        assert response.status == (200 if shared else 403)
        allowed = response.headers["Access-Control-Allow-Origin"]
        assert allowed == ("http://kiosk.invalid" if shared else None)


def test_a_mistyped_request_keeps_the_token_out_of_the_log(opened, caplog):
    caplog.set_level(logging.DEBUG)
    output = opened(WebOutput("0", token=TOKEN), scripted_camera())
    assert status(f"{output.url}?token={TOKEN}") == 200
    with socket.create_connection(("127.0.0.1", port_of(output))) as client:
        client.sendall(f"GET /?token={TOKEN} and more HTTP/1.1\r\n\r\n".encode())
        assert b" 400 " in client.recv(100)
    assert TOKEN not in caplog.text


def test_a_listener_learns_who_is_here_then_hears_everything_to_the_last(opened):
    camera = scripted_camera()
    output = opened(WebOutput("0"), camera)
    output.on_events(camera, [event("new", 1), event("new", 2), event("end", 1)])
    with request(output.url + "events") as response:
        heard = server_events(response)
        first = next(heard)
        assert first["event"] == "present"
        assert first["data"]["tracks"] == [event("new", 2).to_dict()]
        sent = [event("update", 2, seconds=n) for n in range(50)] + [event("end", 2, "male")]
        output.on_events(camera, sent)
        output.close()
        assert [each["data"] for each in heard] == [each.to_dict() for each in sent]


def test_a_listener_resumes_where_it_left_off_or_is_told_of_the_gap(opened):
    camera = scripted_camera()
    output = opened(WebOutput("0"), camera)

    def first_after(last_id):
        with request(output.url + "events", Last_Event_ID=last_id) as response:
            return next(server_events(response))

    last_id = first_after("junk")["id"]
    output.on_events(camera, [event("new", 1), event("end", 1)])
    assert first_after(first_after(last_id)["id"])["data"]["type"] == "end"
    output.on_events(camera, [event("update", 2)] * feed.HISTORY)
    assert first_after(last_id)["event"] == "present"


def test_a_stalled_listener_is_dropped_and_its_place_freed(opened, monkeypatch):
    monkeypatch.setattr(routes, "STALL_SECONDS", 0.2)
    monkeypatch.setattr(routes, "MAX_STREAMS", 1)
    camera = scripted_camera()
    output = opened(WebOutput("0"), camera)
    with request(output.url + "events"):
        assert status(output.url + "events") == 503

        def dropped():
            output.on_events(camera, [event("update", 1)] * 1000)
            return status(output.url + "events") == 200

        until(dropped)


def test_health_follows_the_cameras(opened):
    door, hall = scripted_camera("door"), scripted_camera("hall")
    url = opened(WebOutput("0"), door, hall).url + "health"
    assert status(url) == 200
    hall.stats.online, hall.stats.problem = False, "timed out"
    with request(url) as response:
        assert response.status == 503
        assert json.load(response)["cameras"]["hall"]["problem"] == "timed out"
    hall.stats.online, hall.stats.heartbeat = True, time.monotonic() - 11
    assert status(url) == 503


def test_prometheus_reads_the_metrics(opened):
    camera = scripted_camera()
    camera.stats.frames, camera.stats.latency = 12_345_678_901, 0.0025
    camera.pipeline.tally.count(event("end", 1))
    output = opened(WebOutput("0", mqtt=MqttOutput("localhost").report), camera)
    output.on_events(camera, [event("new", 2)])
    with request(output.url + "metrics") as response:
        families = text_string_to_metric_families(response.read().decode())
    values = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert values["edgegait_frames_total", "door"] == 12_345_678_901
    assert values["edgegait_latency_seconds", "door"] == 0.0025
    assert values["edgegait_camera_online", "door"] == 1
    assert values["edgegait_people_present", "door"] == 1
    assert values["edgegait_unknown_total", "door", "too_brief"] == 1
    assert values["edgegait_mqtt_lost_total", "end"] == 0


def test_without_a_viewer_the_pipeline_is_never_asked_for_pictures(opened):
    camera = scripted_camera()
    del camera.pipeline.mask, camera.pipeline.tracks
    output = opened(WebOutput("0", picture=True), camera)
    with request(output.url + "events"):
        for _ in range(20):
            output.on_frame(camera, Frame(np.zeros((480, 640), np.uint8), 0))
            assert status(output.url + "health") == 200


def decode(data_url):
    encoded = np.frombuffer(base64.b64decode(data_url.partition(",")[2]), np.uint8)
    return cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED)


@pytest.mark.parametrize(("picture", "planar"), [(False, False), (True, False), (True, True)])
def test_a_viewer_gets_the_mask_and_geis_and_the_picture_only_if_asked(opened, picture, planar):
    camera = scripted_camera()
    camera.pipeline.mask[100:300, 200:260] = 255
    energy = np.linspace(0, 1, 128 * 88, dtype=np.float32).reshape(128, 88)
    camera.pipeline.tracks = [Track(1, (200, 100, 60, 200), "male", 0.1, 90, 2.0, None, energy)]
    pixels = np.full((480, 640, 3), (200, 120, 40), np.uint8)
    frame = Frame(pixels, 0)
    if planar:
        frame = Frame.from_i420(cv2.cvtColor(pixels, cv2.COLOR_BGR2YUV_I420), 0)
    output = opened(WebOutput("0", picture=picture), camera)

    with request(output.url + "live") as response, ThreadPoolExecutor() as pool:
        scenes = (
            each["data"]["scene"] for each in itertools.islice(server_events(response), 1, 99)
        )
        coming = pool.submit(next, filter(None, scenes))
        until(lambda: output.on_frame(camera, frame) or coming.done())
    scene = coming.result()
    assert np.array_equal(decode(scene["mask"]), camera.pipeline.mask)
    assert np.abs(decode(scene["tracks"][0]["energy"]) / 255 - energy).max() < 0.005
    if picture:
        assert np.abs(decode(scene["picture"]) - pixels.astype(int)).max() < 8
    else:
        assert scene["picture"] is None
