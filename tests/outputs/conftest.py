import os

import pytest
from peers import program


@pytest.fixture
def opened():
    """Opens outputs, and closes them after the test."""
    outputs = []

    def open_output(output, *cameras):
        output.open(cameras)
        outputs.append(output)
        return output

    yield open_output
    for output in outputs:
        output.close()


@pytest.fixture(scope="module")
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium")
    service = webdriver.ChromeService(program("chromedriver", "chromium-driver"))
    for argument in (
        "--headless",
        "--window-size=1360,960",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-component-update",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, service) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    chromium.get_log("browser")
    yield chromium
    chromium.get("about:blank")
