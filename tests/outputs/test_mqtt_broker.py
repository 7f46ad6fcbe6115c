"""MqttOutput against a real Mosquitto."""

import json
import logging
import re
import signal
import ssl
import subprocess
import threading
from typing import get_args

import jinja2
import pytest
from peers import event, home_made_certificate, program, scripted_camera, until

from edgegait.events import Gender
from edgegait.outputs.mqtt import Broker, MqttOutput, link
from edgegait.outputs.mqtt.discovery import discovery_messages
from edgegait.outputs.mqtt.spool import Spool

PASSWORD = "s3cr@t/pa#ss"


def walk(output, camera, tracks):
    for track in tracks:
        output.on_events(camera, [event(kind, track) for kind in ("new", "update", "end")])


def ended(subscriber):
    """Tracks in the order of their first `end`: delivery is at least once."""
    return list(dict.fromkeys(end["after"]["track"] for end in subscriber.events("end")))


def test_a_walk_in_frigates_shape(mosquitto, opened):
    mosquitto.start()
    heard, camera = mosquitto.subscribe(), scripted_camera()
    output = opened(MqttOutput(mosquitto.url), camera)
    until(lambda: heard.last("edgegait/door/estimate") == "nobody")
    until(lambda: heard.last("edgegait/available") == "online")

    output.on_events(camera, [event("new", 7), event("new", 8, height=60)])
    output.on_events(camera, [event("update", 7, "female", seconds=2.0)])
    until(lambda: heard.last("edgegait/door/estimate") == "female")
    until(lambda: heard.last("edgegait/door/person") == "2")

    output.on_events(camera, [event("end", 7, "female", seconds=3.0), event("end", 8)])
    output.close()
    until(lambda: heard.last("edgegait/available") == "offline")
    new, _, update, end, _ = heard.events()
    assert [new["type"], update["type"], end["type"]] == ["new", "update", "end"]
    assert new["before"] == new["after"] == update["before"]
    assert end["before"] == update["after"]
    assert end["after"] == {
        "id": new["after"]["id"],
        "camera": "door",
        "label": "person",
        "start_time": 1.0,
        "end_time": 3.0,
        "track": 7,
        "time": 3.0,
        "frame": 25,
        "box": [210, 64, 58, 171],
        "gender": "female",
        "p_female": 0.93,
        "view": 90,
        "cycles": 2.5,
        "reason": None,
        **{"distance": None, "motion": None, "greet": False, "zones": [], "duration": 0.0},
    }

    late = mosquitto.subscribe()
    until(lambda: late.last("edgegait/door/person") == "0")
    until(lambda: late.last("edgegait/door/available") == "offline")
    assert not late.events()


def test_a_cameras_outage_is_announced(mosquitto, opened):
    mosquitto.start()
    heard, camera = mosquitto.subscribe(), scripted_camera()
    output = opened(MqttOutput(mosquitto.url), camera)
    until(lambda: heard.last("edgegait/door/available") == "online")
    until(lambda: heard.last("edgegait/available") and heard.last("edgegait/stats"))
    camera.stats.online, camera.stats.problem = False, "timed out"
    output.on_status(camera)
    until(lambda: heard.last("edgegait/door/available") == "offline")
    until(lambda: "timed out" in heard.last("edgegait/stats"))
    assert heard.last("edgegait/available") == "online"


def test_a_greeting_is_a_home_assistant_event_now_or_never(mosquitto, opened, monkeypatch):
    monkeypatch.setattr(link, "MOMENT_SECONDS", 0)
    mosquitto.start()
    heard, camera = mosquitto.subscribe(), scripted_camera()
    output = opened(MqttOutput(mosquitto.url), camera)
    greeting = event("update", 1)._replace(greet=True, distance=2.9, motion="approaching")
    output.on_events(camera, [greeting])
    until(heard.events)
    monkeypatch.setattr(link, "MOMENT_SECONDS", 30)
    output.on_events(camera, [event("new", 2), greeting._replace(track=2), event("end", 2)])
    until(lambda: heard.events("end"))
    (topic,) = {m.topic for m in heard.messages if m.topic.startswith("homeassistant/event/")}
    config = json.loads(heard.last(topic))
    (sent,) = map(json.loads, heard.on(config["state_topic"]))
    assert sent["event_type"] == "unsure" in config["event_types"]
    assert (sent["track"], sent["distance"]) == (2, 2.9)
    assert [each["after"]["greet"] for each in heard.events()] == [True, False, True, False]
    late = mosquitto.subscribe()
    output.close()
    until(lambda: late.last("edgegait/available") == "offline")
    assert not late.on(config["state_topic"])


def test_home_assistant_finds_each_live_camera_under_any_prefix(mosquitto, opened):
    mosquitto.start()
    heard = mosquitto.subscribe()
    prefix = 'Tür "1"/{{ x }}\''
    cameras = [scripted_camera("door"), scripted_camera("hall"), scripted_camera("clip", False)]
    opened(MqttOutput(f"{mosquitto.url}/{prefix}"), *cameras).close()
    until(lambda: heard.last(f"{prefix}/available") == "offline")

    configs = {m.topic: json.loads(m.payload) for m in heard.messages if m.topic.endswith("config")}
    assert len({config["unique_id"] for config in configs.values()}) == 14
    for topic, config in configs.items():
        assert re.fullmatch(
            r"homeassistant/(binary_sensor|sensor|event)/\w+/\w+/config", topic, re.ASCII
        )
        assert heard.on(config["state_topic"]) or "/event/" in topic
        assert all(heard.on(each["topic"]) for each in config["availability"])
        assert prefix not in config.get("value_template", "")
        if path := re.findall(r"\['(\w+)'\]", config.get("value_template", "")):
            assert json.loads(heard.last(config["state_topic"]))[path[0]][path[1]][path[2]] == 0


def test_no_end_is_lost_when_the_broker_is_absent_restarts_or_crashes(mosquitto, opened):
    mosquitto.start()
    heard, camera = mosquitto.subscribe(), scripted_camera()
    mosquitto.stop()
    output = opened(MqttOutput(mosquitto.url), camera)
    walk(output, camera, range(100))
    mosquitto.start()
    until(lambda: output.report()["delivered"])
    walk(output, camera, range(100, 200))
    mosquitto.stop()
    walk(output, camera, range(200, 300))
    mosquitto.start()
    until(lambda: len(ended(heard)) == 300)

    # These reach the socket of a broker that dies before it reads them.
    mosquitto.send_signal(signal.SIGSTOP)
    walk(output, camera, range(300, 400))
    mosquitto.stop(signal.SIGKILL)
    mosquitto.start()
    until(lambda: len(ended(heard)) == 400)
    assert ended(heard) == list(range(400))
    assert not any(output.report()["lost"].values())
    until(lambda: heard.last("edgegait/available") == "online")


def test_a_stalled_broker_costs_updates_first_and_each_loss_is_counted(mosquitto, opened, caplog):
    mosquitto.start()
    heard, camera = mosquitto.subscribe(), scripted_camera()
    output = opened(MqttOutput(mosquitto.url, capacity=500), camera)
    until(lambda: output.report()["connected"])
    mosquitto.send_signal(signal.SIGSTOP)
    walk(output, camera, range(400))
    output.on_tick()
    assert output.report()["waiting"] <= 500 + link.IN_FLIGHT
    assert "queue is full" in caplog.text

    mosquitto.send_signal(signal.SIGCONT)
    until(lambda: len(ended(heard)) == 400)
    lost = output.report()["lost"]
    assert lost["end"] == 0 < lost["new"] < lost["update"]
    assert len(heard.events()) + sum(lost.values()) == 1200


def test_a_file_waits_for_a_slow_broker_and_loses_nothing(mosquitto):
    mosquitto.start()
    heard, clip = mosquitto.subscribe(), scripted_camera(live=False)
    output = MqttOutput(mosquitto.url, capacity=50)
    mosquitto.send_signal(signal.SIGSTOP)
    threading.Timer(0.3, mosquitto.send_signal, [signal.SIGCONT]).start()
    output.open([clip])
    walk(output, clip, range(200))
    output.close()
    assert output.report()["delivered"] == 600
    until(lambda: len(heard.events()) == 600)


def test_a_file_does_not_wait_for_a_broker_that_is_down(mosquitto, caplog):
    output, clip = MqttOutput(mosquitto.url, capacity=50), scripted_camera(live=False)
    output.open([clip])
    walk(output, clip, range(200))
    output.close()
    assert re.search("600 events never reached .* refused", caplog.text)


def test_closing_gives_up_on_a_stalled_broker_and_says_so(mosquitto, caplog):
    mosquitto.start()
    output, camera = MqttOutput(mosquitto.url), scripted_camera()
    output.open([camera])
    until(lambda: output.report()["connected"])
    mosquitto.send_signal(signal.SIGSTOP)
    walk(output, camera, range(10))
    output.close()
    assert "30 events never reached" in caplog.text


def test_a_silent_broker_is_dropped_and_found_again(mosquitto, opened, monkeypatch):
    monkeypatch.setattr(link, "KEEPALIVE_SECONDS", 1)
    mosquitto.start()
    heard, camera = mosquitto.subscribe(), scripted_camera()
    output = opened(MqttOutput(mosquitto.url), camera)
    until(lambda: output.report()["connected"])
    mosquitto.send_signal(signal.SIGSTOP)
    walk(output, camera, range(20))
    until(lambda: not output.report()["connected"])
    mosquitto.send_signal(signal.SIGCONT)
    until(lambda: len(ended(heard)) == 20)


def test_a_late_will_from_an_earlier_run_is_corrected(mosquitto, opened):
    mosquitto.start()
    heard = mosquitto.subscribe()
    opened(MqttOutput(mosquitto.url), scripted_camera())
    until(lambda: heard.last("edgegait/available"))
    heard.client.publish("edgegait/available", "offline", 1, retain=True)
    until(lambda: heard.on("edgegait/available") == ["online", "offline", "online"])


@pytest.mark.parametrize("password", [PASSWORD, PASSWORD + "!"])
def test_passwords_are_checked_and_never_shown(mosquitto, opened, caplog, password):
    caplog.set_level(logging.DEBUG)
    logins = mosquitto.folder / "logins"
    tool = program("mosquitto_passwd", "mosquitto")
    subprocess.run([tool, "-b", "-c", logins, "me", PASSWORD], check=True)
    mosquitto.start(f"password_file {logins}")
    heard, camera = mosquitto.subscribe(), scripted_camera()
    output = opened(MqttOutput(f"mqtt://me:{password}@127.0.0.1:{mosquitto.port}"), camera)
    walk(output, camera, [1])
    if password == PASSWORD:
        until(lambda: ended(heard))
    else:
        until(lambda: "refused the login" in caplog.text)
        assert output.report()["waiting"] == 3
    output.close()
    assert "s3cr" not in caplog.text + str([m.payload for m in heard.messages])


@pytest.mark.parametrize(
    ("url", "trusted", "identified", "complaint"),
    [
        ("mqtts://127.0.0.1", True, True, None),
        ("mqtts://127.0.0.1", False, True, "certificate is not trusted"),
        ("mqtts://localhost", True, True, "mismatch"),
        ("mqtts://127.0.0.1", True, False, "retrying"),
        ("mqtt://127.0.0.1", False, False, "mqtts://"),
    ],
)
def test_tls(mosquitto, opened, caplog, url, trusted, identified, complaint):
    cert, key = mosquitto.folder / "cert.pem", mosquitto.folder / "key.pem"
    command = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl", "openssl"), *command.split(), "-out", cert, "-keyout", key],
        check=True,
        capture_output=True,
    )
    mosquitto.start(
        *(f"{name} {cert}" for name in ("cafile", "certfile")),
        f"keyfile {key}",
        "require_certificate true",
        "allow_anonymous true",
    )
    heard, camera = mosquitto.subscribe(), scripted_camera()
    files = {"ca": cert if trusted else None, **({"cert": cert, "key": key} if identified else {})}
    output = opened(MqttOutput(Broker.parse(f"{url}:{mosquitto.port}", **files)), camera)
    walk(output, camera, range(50))
    if complaint:
        until(lambda: complaint in caplog.text)
        assert not heard.messages
    else:
        until(lambda: len(ended(heard)) == 50)


def test_a_home_made_authority_is_trusted_on_every_python(mosquitto, opened, monkeypatch):
    lenient = ssl.create_default_context

    def as_in_python_3_13(**arguments):
        context = lenient(**arguments)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    authority, cert, key = home_made_certificate(mosquitto.folder)
    mosquitto.start(f"certfile {cert}", f"keyfile {key}", "allow_anonymous true")
    broker = Broker.parse(f"mqtts://127.0.0.1:{mosquitto.port}", ca=authority)
    output = opened(MqttOutput(broker), scripted_camera())
    until(lambda: output.report()["connected"], 10)


def test_home_assistant_is_never_told_unknown():
    configs = map(json.loads, discovery_messages("homeassistant", "edgegait", "door").values())
    (config,) = (config for config in configs if config["name"] == "Estimate")
    template = jinja2.Template(config["value_template"])
    states = [template.render(value=value) for value in (*get_args(Gender), "nobody")]
    assert sorted(states) == sorted(config["options"])
    assert "unknown" not in states


def test_ends_outlast_the_run_and_are_sent_once(mosquitto, tmp_path, caplog):
    camera = scripted_camera()
    for tracks in (range(30), range(30, 60)):
        output = MqttOutput(mosquitto.url, capacity=50)
        output.open([camera])
        walk(output, camera, tracks)
        output.close()
    assert "50 ends are kept" in caplog.text
    (spool,) = tmp_path.rglob("*.jsonl")
    assert spool.parent.stat().st_mode & 0o077 == 0
    spool.write_bytes(spool.read_bytes() + b"\xff damaged")

    mosquitto.start()
    heard = mosquitto.subscribe()
    for track in (60, 61):
        output = MqttOutput(mosquitto.url)
        output.open([camera])
        walk(output, camera, [track])
        until(lambda last=track: last in ended(heard))
        output.close()
    assert [end["after"]["track"] for end in heard.events("end")] == list(range(10, 62))
    assert not spool.exists()


def test_ends_are_kept_during_an_outage_in_case_the_power_goes(mosquitto, opened, tmp_path):
    camera = scripted_camera()
    walk(opened(MqttOutput(mosquitto.url), camera), camera, [7])
    (spool,) = until(lambda: list(tmp_path.rglob("[!.]*.jsonl")))
    assert json.loads(spool.read_text())["after"]["track"] == 7


def test_a_second_device_stands_aside_and_stays_there(mosquitto, opened, caplog, monkeypatch):
    mosquitto.start()
    heard, camera = mosquitto.subscribe(), scripted_camera()

    def device(name, track):
        monkeypatch.setattr("socket.gethostname", lambda: name)
        output = MqttOutput(mosquitto.url)
        output.open([camera])
        walk(output, camera, [track])
        until(lambda: output.report()["delivered"] == 3)
        return output

    first = device("first", 1)
    until(lambda: heard.last("edgegait/owner") and heard.last("edgegait/available"))
    device("second", 2).close()
    (aside,) = re.findall(r"publishes under (edgegait-\w+)", caplog.text)
    until(lambda: heard.last(f"{aside}/available") == "offline")
    assert heard.on("edgegait/available") == ["online"]
    assert (ended(heard), len(heard.events("end", aside))) == ([1], 1)
    assert len({m.topic for m in heard.messages if m.topic.endswith("config")}) == 14

    # The two share a disk here, so the first's place on it is held while it is away.
    first.close()
    placeholder = Spool(Broker.parse(mosquitto.url))
    device("second", 3).close()
    placeholder.keep((), last=True)
    device("replacement", 4).close()
    until(lambda: ended(heard) == [1, 4])
    assert len(heard.events("end", aside)) == 2
    assert "taking it" in caplog.text


def test_devices_that_claim_a_prefix_at_once_end_up_apart(mosquitto, opened):
    mosquitto.start()
    heard, camera = mosquitto.subscribe(), scripted_camera()
    mosquitto.send_signal(signal.SIGSTOP)
    for _ in range(3):
        opened(MqttOutput(mosquitto.url), camera)
    mosquitto.send_signal(signal.SIGCONT)

    def owners():
        return {m.topic: m.payload for m in list(heard.messages) if m.topic.endswith("/owner")}

    until(lambda: len(set(owners().values())) == 3)
    assert "edgegait/owner" in owners()
    until(lambda: heard.on("edgegait/available"))
    assert set(heard.on("edgegait/available")) == {"online"}
