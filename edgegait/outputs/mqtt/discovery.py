"""The messages that make each camera appear in Home Assistant."""

import hashlib
import json
from importlib.metadata import version


def event_type(gender: str) -> str:
    """A greeting's kind, in the words of the Estimate sensor."""
    return "unsure" if gender == "unknown" else gender


def discovery_messages(discovery_prefix: str, prefix: str, camera: str) -> dict[str, str]:
    """Retained topics and their payloads. `camera` holds only letters, digits, _ and -."""
    base = f"{prefix}/{camera}"
    # Home Assistant takes only ASCII in ids, and they must differ between prefixes.
    node = "edgegait_" + hashlib.sha256(base.encode()).hexdigest()[:12]
    service, source = {"topic": f"{prefix}/available"}, {"topic": f"{base}/available"}

    def statistic(key: str) -> dict[str, object]:
        return {
            "state_topic": f"{prefix}/stats",
            "value_template": f"{{{{ value_json['cameras']['{camera}']['{key}'] }}}}",
            "state_class": "measurement",
            "entity_category": "diagnostic",
        }

    entities: dict[tuple[str, str], dict[str, object]] = {
        ("sensor", "people"): {
            "name": "People",
            "state_topic": f"{base}/person",
            "state_class": "measurement",
            "icon": "mdi:walk",
        },
        ("binary_sensor", "occupancy"): {
            "name": "Occupancy",
            "state_topic": f"{base}/person",
            "value_template": "{{ 'ON' if value | int > 0 else 'OFF' }}",
            "device_class": "occupancy",
        },
        ("sensor", "estimate"): {
            "name": "Estimate",
            "state_topic": f"{base}/estimate",
            "device_class": "enum",
            # To Home Assistant, the state "unknown" means that a sensor has no value.
            "value_template": "{{ 'unsure' if value == 'unknown' else value }}",
            "options": ["female", "male", "unsure", "nobody"],
        },
        ("event", "greet"): {
            "name": "Greeting",
            "state_topic": f"{base}/greet",
            "event_types": ["female", "male", "unsure"],
            "icon": "mdi:hand-wave",
        },
        ("binary_sensor", "online"): {
            "name": "Camera",
            "state_topic": source["topic"],
            "payload_on": "online",
            "payload_off": "offline",
            "device_class": "connectivity",
            "entity_category": "diagnostic",
            "availability": [service],
        },
        ("sensor", "fps"): {
            "name": "Frame rate",
            "unit_of_measurement": "fps",
            **statistic("process_fps"),
        },
        ("sensor", "latency"): {
            "name": "Latency",
            "unit_of_measurement": "ms",
            **statistic("latency_ms"),
        },
    }
    software = {"name": "edgegait", "sw_version": version("edgegait")}
    shared = {
        "availability": [service, source],
        "availability_mode": "all",
        "device": {**software, "name": f"{prefix} {camera}", "identifiers": [node]},
        "origin": software,
    }
    return {
        f"{discovery_prefix}/{component}/{node}/{key}/config": json.dumps(
            {**shared, "unique_id": f"{node}_{key}", **entity}
        )
        for (component, key), entity in entities.items()
    }
