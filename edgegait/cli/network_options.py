"""The options of `run` that send results over a network."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from edgegait.cli.terminal import note
from edgegait.outputs.base import Camera, Output

Command = TypeVar("Command", bound=Callable[..., Any])

_PEM = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS = (
    click.option(
        "--mqtt",
        metavar="URL",
        help="Publish to mqtt[s]://[USER@]HOST[:PORT][/PREFIX]. "
        "The password comes from EDGEGAIT_MQTT_PASSWORD, or USER:PASSWORD@.",
    ),
    click.option("--mqtt-ca", type=_PEM, help="Trust this authority instead of the system's."),
    click.option("--mqtt-cert", type=_PEM, help="A client certificate for the broker."),
    click.option("--mqtt-key", type=_PEM, help="Its private key, if in a file of its own."),
    click.option(
        "--mqtt-discovery",
        metavar="PREFIX",
        help="Home Assistant's discovery prefix, or off.  [default: homeassistant]",
    ),
    click.option("--web", is_flag=True, help="Serve the live page, events, health and metrics."),
    click.option(
        "--web-listen",
        metavar="[HOST:]PORT",
        help="Beyond loopback, set EDGEGAIT_WEB_TOKEN too.  [default: 127.0.0.1:8420]",
    ),
    click.option(
        "--web-origin",
        metavar="URL",
        multiple=True,
        help="Let this web site read the events. May be repeated.",
    ),
    click.option("--web-picture", is_flag=True, help="Let the page show the camera's picture."),
)


def network_options(command: Command) -> Command:
    """Add the options whose values `network_outputs` takes."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def network_outputs(
    *,
    mqtt: str | None,
    mqtt_ca: Path | None,
    mqtt_cert: Path | None,
    mqtt_key: Path | None,
    mqtt_discovery: str | None,
    web: bool,
    web_listen: str | None,
    web_origin: Sequence[str],
    web_picture: bool,
) -> list[Output]:
    """The outputs that the options ask for, and systemd's if it started this process."""
    outputs: list[Output] = []
    publisher = None
    if mqtt is not None:
        from edgegait.outputs.mqtt import Broker, MqttOutput

        password = os.environ.get("EDGEGAIT_MQTT_PASSWORD")
        broker = Broker.parse(mqtt, password=password, ca=mqtt_ca, cert=mqtt_cert, key=mqtt_key)
        discovery = "homeassistant" if mqtt_discovery is None else mqtt_discovery
        publisher = MqttOutput(broker, discovery=None if discovery.lower() == "off" else discovery)
    elif mqtt_ca or mqtt_cert or mqtt_key or mqtt_discovery:
        raise click.UsageError("the --mqtt-* options need --mqtt URL")

    if web or web_listen or web_origin or web_picture:
        from edgegait.outputs.web import WebOutput

        token = os.environ.get("EDGEGAIT_WEB_TOKEN")

        class AnnouncedWebOutput(WebOutput):
            def open(self, cameras: Sequence[Camera]) -> None:
                super().open(cameras)
                note(f"edgegait: the page is at {self.url}{' (add your token)' if token else ''}")

        outputs.append(
            AnnouncedWebOutput(
                web_listen or "",
                token=token,
                origins=web_origin,
                picture=web_picture,
                mqtt=publisher.report if publisher else None,
            )
        )
    # After the server, so that a second run that finds the port taken leaves the topics alone.
    if publisher:
        outputs.append(publisher)

    if address := os.environ.get("NOTIFY_SOCKET"):
        from edgegait.outputs.systemd import SystemdOutput

        outputs.append(SystemdOutput(address))
    return outputs
