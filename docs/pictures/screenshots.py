"""The live page and the report, as Chromium shows them."""

import csv
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from drawings import FPS, shop
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from edgegait import Config, Frame
from edgegait.outputs.web import WebOutput
from edgegait.runner import Runner
from edgegait.sources import Replay, Source


def live_page():
    scene, web = shop((640, 480)), WebOutput("0")
    held = []

    def frames():
        """The scene, and then its last moment for as long as the browser needs."""
        for frame in scene.frames(FPS):
            yield frame
        held.append(frame)
        while True:
            time.sleep(1 / FPS)
            yield Frame(frame.pixels, frame.seconds, wall_time=time.time())

    zones = {"counter": (400, 345, 600, 345, 635, 465, 420, 465)}
    config = Config(fov=scene.camera.fov, zones=zones, lines={"door": (40, 410, 300, 410)})
    runner = Runner(Source(Replay(frames()), realtime=True), [web], config=config)
    with _chromium() as browser, ThreadPoolExecutor() as pool:
        running = pool.submit(runner.run)
        try:
            WebDriverWait(browser, 60).until(
                lambda _: held or (running.done() and running.result())
            )
            browser.get(web.url)
            WebDriverWait(browser, 60).until(lambda _: browser.find_element("id", "size").text)
            time.sleep(3)  # for the frame rate to settle
            return _screenshot(browser, 1200, 800)
        finally:
            runner.stop()


def report_page():
    with tempfile.TemporaryDirectory() as folder, _chromium() as browser:
        visits, page = Path(folder, "visits.csv"), Path(folder, "report.html")
        with visits.open("w", newline="") as file:
            csv.writer(file).writerows(_made_up_visits())
        subprocess.run([sys.executable, "-m", "edgegait", "report", visits, "-o", page], check=True)
        browser.get(page.as_uri())
        _screenshot(browser, 1000, 600)
        return _screenshot(
            browser, 1000, browser.execute_script("return document.body.scrollHeight") + 64
        )


def _made_up_visits():
    rng = np.random.default_rng(0)
    yield "start", "duration", "gender", "crossings", "dwell"
    for day, visitors in enumerate((310, 365, 520)):
        hours = rng.normal(rng.choice([12.7, 17], visitors), 1.7)
        for hour in hours[(hours > 9) & (hours < 20)]:
            yield (
                (datetime(2026, 5, 7) + timedelta(day, hours=hour)).isoformat(),
                round(rng.lognormal(2, 0.6), 2),
                rng.choice(["female", "male", "unknown"], p=[0.52, 0.4, 0.08]),
                rng.choice(["door:in", "door:out", ""], p=[0.45, 0.45, 0.1]),
                rng.choice([f"counter:{rng.lognormal(2.5, 0.6):.1f}s", ""], p=[0.3, 0.7]),
            )


def _chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in (
        *("--headless", "--hide-scrollbars", "--disable-gpu", "--no-proxy-server"),
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ):
        options.add_argument(argument)
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def _screenshot(browser, width, height):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    time.sleep(0.5)
    return Image.open(io.BytesIO(browser.get_screenshot_as_png()))
