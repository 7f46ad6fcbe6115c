"""How fast lamps flicker here. libcamera cannot detect it on a Pi, so the time zone tells."""

import os

from edgegait.errors import InputError

# The time zones of 60 Hz countries, by how their names begin, and the 50 Hz ones among those.
_SIXTY = (
    *("America/", "US/", "Canada/", "Mexico/", "Brazil/", "Atlantic/Bermuda"),
    *("Asia/Manila", "Asia/Riyadh", "Asia/Seoul", "Asia/Taipei"),
    *("Pacific/Galapagos", "Pacific/Guam", "Pacific/Honolulu", "Pacific/Tahiti"),
)
_FIFTY_IN_AMERICA = (
    *("Argentina/", "Asuncion", "Barbados", "Buenos_Aires", "Cayenne", "Coyhaique", "Dominica"),
    *("Grenada", "Guadeloupe", "Jamaica", "La_Paz", "Martinique", "Montevideo", "Nuuk"),
    *("Punta_Arenas", "Santiago", "St_Lucia", "St_Vincent"),
)


def flicker_period() -> int:
    """Microseconds between a lamp's peaks, of which there are two in a cycle of the mains."""
    hertz = os.environ.get("EDGEGAIT_MAINS_HZ", "").lower().removesuffix("hz").strip()
    if hertz not in ("", "50", "60"):
        raise InputError("EDGEGAIT_MAINS_HZ must be 50 or 60")
    return round(500_000 / int(hertz or _local_hertz()))


def _local_hertz() -> int:
    link = os.readlink("/etc/localtime") if os.path.islink("/etc/localtime") else ""
    zone = (os.environ.get("TZ") or link).rpartition("zoneinfo/")[2].lstrip(":")
    is_exception = zone.removeprefix("America/").startswith(_FIFTY_IN_AMERICA)
    return 60 if zone.startswith(_SIXTY) and not is_exception else 50
