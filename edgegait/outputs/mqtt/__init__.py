"""Events, counts, stats and availability over MQTT. Needs the [mqtt] extra."""

from edgegait.extras import require

require("mqtt", "paho")

from edgegait.outputs.mqtt.broker import Broker  # noqa: E402
from edgegait.outputs.mqtt.output import MqttOutput  # noqa: E402

__all__ = ["Broker", "MqttOutput"]
