"""The live page, the report and the kiosk example, in headless Chromium."""

import functools
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from peers import ROOT, event, free_port, scripted_camera, until
from selenium.webdriver import ActionChains

from edgegait.config import Config
from edgegait.events import ADVICE, Track
from edgegait.frame import Frame
from edgegait.outputs.web import WebOutput

TOKEN = "0123456789abcdef"
FRAME = Frame(np.full((480, 640, 3), (0, 0, 200), np.uint8), 0)


def text(browser, selector):
    return browser.execute_script("return document.querySelector(arguments[0]).innerText", selector)


def pixel(browser, x, y):
    """The canvas's red, green and blue at a point of the 640x480 frame."""
    script = """const canvas = document.querySelector("canvas"), scale = canvas.width / 640;
        return [...canvas.getContext("2d").getImageData(
            arguments[0] * scale, arguments[1] * scale, 1, 1).data.slice(0, 3)]"""
    return browser.execute_script(script, x, y)


def film_until(output, camera, condition):
    until(lambda: output.on_frame(camera, FRAME) or condition())


def test_the_page_shows_silhouettes_geis_estimates_and_advice(browser, opened):
    camera = scripted_camera()
    camera.stats.fps, camera.stats.latency = 30.0, 0.0021
    camera.pipeline.mask[100:300, 100:160] = 255
    camera.pipeline.tally.count(event("end", 1))
    camera.pipeline.tracks = [
        Track(2, (100, 100, 60, 200), "female", 0.93, 90, 2.5, None, np.ones((128, 88), "f")),
        Track(3, (500, 100, 20, 40), "unknown", None, None, 0.0, "too_small", None),
    ]
    output = opened(WebOutput("0", token=TOKEN), camera)
    browser.get(f"{output.url}?token={TOKEN}")
    film_until(output, camera, lambda: min(pixel(browser, 130, 200)) > 200)

    assert max(pixel(browser, 300, 400)) < 20
    assert [text(browser, f"#{name}") for name in ("state", "fps", "latency", "unknown")] == [
        *("Live", "30", "2.1 ms", "1")
    ]
    assert "0.93" in text(browser, "#tracks .female")
    assert ADVICE["too_small"][1] in text(browser, "#tracks .unknown")
    assert ADVICE["too_brief"][0] in text(browser, "#reasons")
    assert browser.execute_script("return document.querySelector('#tracks img').naturalWidth") == 88
    assert not [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
    loaded = browser.execute_script("return performance.getEntriesByType('resource')")
    assert all(resource["name"].startswith((output.url, "data:")) for resource in loaded)


def test_the_picture_shows_when_asked_for_and_can_be_hidden(browser, opened):
    camera = scripted_camera()
    output = opened(WebOutput("0", picture=True), camera)
    browser.get(output.url)
    film_until(output, camera, lambda: pixel(browser, 300, 400)[0] > 180)
    browser.find_element("id", "picture").click()
    film_until(output, camera, lambda: pixel(browser, 300, 400)[0] < 20)


def test_wide_pixels_are_shown_wide_with_videos_levels_stretched(browser, opened):
    camera = scripted_camera()
    planes = np.full((720, 320), 128, np.uint8)
    planes[:480, :160], planes[:480, 160:] = 16, 235
    frame = Frame.from_i420(planes, 0, pixel_aspect=2)
    output = opened(WebOutput("0", picture=True), camera)
    browser.get(output.url)
    until(lambda: output.on_frame(camera, frame) or min(pixel(browser, 600, 400)) > 250)
    assert max(pixel(browser, 300, 400)) < 5
    canvas = browser.find_element("id", "scene")
    assert (canvas.get_property("width"), canvas.get_property("height")) == (1280, 960)
    ActionChains(browser).move_to_element(canvas).perform()
    x, y = map(int, re.findall(r"\d+", text(browser, "#pointer")))
    assert (x, y) == pytest.approx((160, 240), abs=2)


def test_a_sideways_camera_is_shown_upright_with_the_sources_coordinates(browser, opened):
    camera = scripted_camera()
    camera.pipeline.config = Config(rotate=90, ignore=[(400, 0, 100, 100)])
    camera.pipeline.mask[:100, :100] = 255
    output = opened(WebOutput("0"), camera)
    browser.get(output.url)
    film_until(output, camera, lambda: min(pixel(browser, 600, 40)) > 200)
    ActionChains(browser).move_to_element(browser.find_element("id", "scene")).perform()
    x, y = map(int, re.findall(r"\d+", text(browser, "#pointer")))
    assert (x, y) == pytest.approx((320, 240), abs=2)
    assert not [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]


def test_the_page_follows_each_camera_and_a_restart(browser, opened):
    door, hall = scripted_camera("door"), scripted_camera("hall")
    hall.stats.online, hall.stats.problem = False, "<b>hall</b> timed out"
    address = str(free_port())
    output = opened(WebOutput(address), door, hall)
    browser.get(output.url)
    until(lambda: text(browser, "#state") == "Live")
    browser.find_element("css selector", "option[value=hall]").click()
    until(lambda: text(browser, "#state") == "Camera offline")
    assert text(browser, "#notice") == hall.stats.problem
    output.close()
    until(lambda: text(browser, "#state") == "Disconnected")
    opened(WebOutput(address), door, scripted_camera("hall"))
    until(lambda: text(browser, "#state") == "Live")


@pytest.fixture
def kiosk():
    """The origin that serves the example."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=ROOT / "examples/kiosk")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


def test_the_kiosk_changes_only_for_a_greeting_and_is_neutral_on_unknown(browser, opened, kiosk):
    camera = scripted_camera()
    output = opened(WebOutput("0", token=TOKEN, origins=[kiosk]), camera)

    def greeting(track, gender="unknown"):
        return event("update", track, gender)._replace(greet=True)

    def shows(scene, *events):
        output.on_events(camera, events)
        return browser.execute_script("return document.body.dataset.scene") == scene

    browser.get(f"{kiosk}/#events={output.url}events?token={TOKEN}")
    until(lambda: shows("unknown", greeting(1)))
    assert "wear" not in text(browser, "main")
    browser.execute_script("""window.seen = new Set();
        new MutationObserver(() => seen.add(document.body.dataset.scene))
            .observe(document.body, {attributes: true})""")
    shows("", event("update", 1, "male"), event("new", 2, "male"), event("end", 2, "male"))
    shows("", greeting(3, "female"), event("end", 1))
    until(lambda: shows("female"))
    assert not {"male", "idle"} & set(browser.execute_script("return [...seen]"))
    shows("", event("end", 3))
    until(lambda: shows("idle"))
    until(lambda: shows("male", greeting(4, "male")))
    output.close()
    until(lambda: text(browser, "h1") == "New this season")


def test_zones_and_lines_drawn_with_the_mouse_give_settings(browser, opened, tmp_path):
    camera = scripted_camera()
    camera.pipeline.config = Config(lines={"old": (0, 400, 640, 400)})
    output = opened(WebOutput("0"), camera)
    browser.get(output.url)
    film_until(output, camera, lambda: pixel(browser, 100, 400)[2] > 200)
    canvas = browser.find_element("id", "scene")
    scale = min(canvas.size["width"] / 640, canvas.size["height"] / 480)

    def draw(kind, name, *points):
        browser.find_element("id", "name").send_keys(name)
        browser.find_element("id", f"draw-{kind}").click()
        mouse = ActionChains(browser, duration=0)
        for x, y in points:
            offset = round((x - 320) * scale), round((y - 240) * scale)
            mouse.move_to_element_with_offset(canvas, *offset).click()
        mouse.perform()

    draw("zones", '<b>"Café"', (100, 100), (300, 100), (200, 300), (101, 101))
    draw("lines", "", (400, 50), (400, 350))
    (tmp_path / "a.toml").write_text(text(browser, "#settings"), "utf-8")
    config = Config.load(tmp_path / "a.toml")
    assert config.zones == {'<b>"Café"': pytest.approx((100, 100, 300, 100, 200, 300), abs=2)}
    assert config.lines == {
        "old": (0, 400, 640, 400),
        "line1": pytest.approx((400, 50, 400, 350), abs=2),
    }
    # The arrow points the way that counts as in.
    film_until(output, camera, lambda: pixel(browser, 392, config.lines["line1"][1] + 150)[2] > 100)
    assert not [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]


def test_the_report_stands_alone_and_shows_names_as_text(browser, edgegait, tmp_path):
    (tmp_path / "v.csv").write_text(
        "start,duration,gender,crossings,dwell\n"
        + "2026-05-04T09:15:00,4,female,<img src=x>:in,$till:3.0s\n" * 30
        + "2026-05-05T17:15:00,4,male,<img src=x>:out,\n" * 10
    )
    assert edgegait("report", tmp_path / "v.csv", "-o", tmp_path / "r.html")[0] == 0
    browser.get((tmp_path / "r.html").as_uri())
    assert [text(browser, f"#{name} dd") for name in ("visitors", "stay", "busiest")] == [
        *("40", "4.0 s", "09:00")
    ]
    assert re.fullmatch(r"women: between \d+% and \d+%", text(browser, "#women dt"))
    assert text(browser, "#crossings tbody").split("\t") == ["<img src=x>", "30", "10"]
    assert text(browser, "#zones tbody").split("\t") == ["$till", "30", "3.0 s", "90 s"]
    assert text(browser, "#days tbody").startswith("Mon 2026-05-04\t30\t30\t0\t0")
    nine, five = (bar.size["height"] for bar in browser.find_elements("css selector", "li i"))
    assert nine == pytest.approx(3 * five, abs=3)
    assert five > 20
    assert not browser.execute_script("return performance.getEntriesByType('resource')")
    assert not browser.get_log("browser")


@pytest.mark.parametrize("allowed", [True, False])
def test_another_site_reads_events_only_if_allowed_and_never_silhouettes(
    browser, opened, kiosk, allowed
):
    output = opened(WebOutput("0", token=TOKEN, origins=[kiosk] * allowed), scripted_camera())
    browser.get(f"{kiosk}/#events={kiosk}/nothing")

    def reads(path):
        script = """return fetch(arguments[0], {headers: {Authorization: arguments[1]}})
            .then((response) => response.ok, () => false)"""
        return browser.execute_script(script, output.url + path, f"Bearer {TOKEN}")

    assert reads("events") == allowed
    assert not reads("live")
