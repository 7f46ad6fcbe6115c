"""A health report in Prometheus's text format."""

from typing import Any

# The report's key, then the metric's name, help and the label that splits it, if any.
_CAMERA = (
    ("online", "camera_online", "Whether frames are arriving.", None),
    ("camera_moving", "camera_moving", "Whether the whole picture is moving.", None),
    ("process_fps", "frames_per_second", "Frames processed in the last second.", None),
    ("latency_ms", "latency_seconds", "Smoothed time from capture to events.", None),
    ("frames", "frames_total", "Frames processed.", None),
    ("dropped_frames", "dropped_frames_total", "Live frames that were never processed.", None),
    ("outages", "outages_total", "Times that the source was lost.", None),
    ("present", "people_present", "Open tracks.", None),
    ("walkers", "walkers_total", "Ended tracks, by estimate.", "gender"),
    ("reasons", "unknown_total", "Tracks that ended as unknown, by reason.", "reason"),
)
_MQTT = (
    ("connected", "mqtt_connected", "Whether the broker is connected.", None),
    ("delivered", "mqtt_delivered_total", "Events that the broker acknowledged.", None),
    ("waiting", "mqtt_waiting", "Events that wait for the broker.", None),
    ("lost", "mqtt_lost_total", "Events that a full queue dropped.", "type"),
)


def exposition(health: dict[str, Any]) -> str:
    """Camera names hold only letters, digits, _ and -, so no label needs escaping."""
    cameras = [([f'camera="{name}"'], report) for name, report in health["cameras"].items()]
    brokers: list[tuple[list[str], Any]] = [([], health["mqtt"])] if "mqtt" in health else []
    lines = []
    for metrics, reports in ((_CAMERA, cameras), (_MQTT, brokers)):
        for key, name, description, split in metrics if reports else ():
            kind = "counter" if name.endswith("_total") else "gauge"
            lines += [f"# HELP edgegait_{name} {description}", f"# TYPE edgegait_{name} {kind}"]
            for labels, report in reports:
                for part, value in report[key].items() if split else [(None, report[key])]:
                    inside = ",".join([*labels, f'{split}="{part}"'] if split else labels)
                    series = f"{name}{{{inside}}}" if inside else name
                    number = value / 1000 if key.endswith("_ms") else value
                    lines.append(f"edgegait_{series} {number:.15g}")
    return "\n".join(lines) + "\n"
