import traceback
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgegait.errors import InputError
from edgegait.outputs.mqtt import Broker, MqttOutput


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("localhost", Broker("localhost")),
        (" MQTT://Localhost:1884/ \r\n", Broker("localhost", 1884)),
        ("[::1]:1884", Broker("::1", 1884)),
        ("mqtt://localhost/Shop/Tür 1/", Broker("localhost", prefix="Shop/Tür 1")),
        ("mqtt:/me@localhost", Broker("localhost", username="me")),
        ("me@localhost", Broker("localhost", username="me")),
        (
            "mqtt://me:p@ss/w#?:d@localhost",
            Broker("localhost", 1883, "edgegait", "me", "p@ss/w#?:d"),
        ),
        ("mqtt://a%40b:c%25@localhost", Broker("localhost", username="a@b", password="c%")),
    ],
)
def test_urls_as_people_type_them(url, expected):
    assert Broker.parse(url) == expected


def test_tls_has_its_own_port_and_checks_the_name():
    broker = Broker.parse("mqtts://localhost")
    assert broker.port == 8883
    assert broker.tls.check_hostname


@given(st.text(min_size=1).filter(str.isprintable))
def test_any_password_survives_the_url_or_the_environment(password):
    assert Broker.parse(f"me:{quote(password, safe='')}@localhost").password == password
    assert Broker.parse("me@localhost", password=password).password == password


@pytest.mark.parametrize(
    "url",
    [
        "",
        "mqtt://me:hunter2",
        "mqtt://me:hunter2@",
        "http://me:hunter2@localhost",
        "mqtt://me:hunter2@localhost:99999",
        "mqtt://me:hunter2@localhost:0",
        "mqtt://me:hunter2@local host",
        "mqtt://me:hunter2@a..b",
        "mqtt://me:hunter2@[::1",
        "mqtt://:hunter2@localhost",
        "mqtt://localhost?password=hunter2",
        "mqtt://me:hunter2@localhost/#",
        "mqtt://me:hunter2@localhost#a",
        "mqtt://me:hunter2@localhost/a/+/b",
        "mqtt://me:hunter2@localhost/a//b",
        "mqtt://me:hunter2@localhost/$SYS",
        "mqtt://me:hunter2@localhost/a%00b",
        "mqtt://me:hunter2@localhost/" + "a" * 201,
        "mqtt://me:hunter2\udc80@localhost",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match="MQTT") as caught:
        Broker.parse(url)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_broker_prints_without_its_password():
    broker = Broker.parse("me:hunter2@localhost")
    assert "hunter2" not in f"{broker} {broker!r}"


def test_certificates_that_cannot_work_are_refused(tmp_path):
    junk = tmp_path / "junk.pem"
    junk.write_text("junk")
    with pytest.raises(InputError, match="mqtts://"):
        Broker.parse("mqtt://localhost", ca=junk)
    for option in ("ca", "cert"):
        with pytest.raises(InputError, match=r"junk\.pem"):
            Broker.parse("mqtts://localhost", **{option: junk})


def test_a_wildcard_is_no_discovery_prefix():
    with pytest.raises(InputError, match="discovery prefix"):
        MqttOutput("localhost", discovery="#")
