"""The pipeline's settings."""

import dataclasses
import difflib
import os
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, Self

from edgegait.errors import InputError

Zone = tuple[float, float, float, float]

MAX_ZONES = 64
MAX_CORNERS = 256
MAX_NAME = 64
MAX_FILE_BYTES = 1 << 20


@dataclass(frozen=True)
class Config:
    """Settings that describe a camera. The defaults suit most footage.

    watch, ignore: rectangles (x, y, width, height) in the source's pixels. Only people whose
        feet are in a watched zone are tracked; nothing in an ignored zone is seen.
    view: the path everyone walks along, 0 to 359, either way; estimated for each walker if None.
    rotate: degrees clockwise that make the picture upright.
    median: the side of the median filter, 1 to 8; follows the frame size if None.
    energy_threshold: GEI values below this become 0.
    reduce: divide every side by 1, 2, 4 or 8; walkers must be that many times taller.
    silhouettes: "mixture" for the paper's own, or "cutter"; those of the model if None.
    fov: degrees across the source's width; if None, what the camera states, or else a usual view.
    greet_distance: the metres within which someone is greeted.
    zones, lines: polygons and directed lines by name, as x, y, x, y... in the source's pixels.
    """

    watch: Sequence[Zone] = ()
    ignore: Sequence[Zone] = ()
    view: int | None = None
    rotate: int = 0
    median: int | None = None
    energy_threshold: float = 0.0
    reduce: int = 1
    silhouettes: Literal["cutter", "mixture"] | None = None
    fov: float | None = None
    greet_distance: float = 3.0
    zones: Mapping[str, Sequence[float]] = dataclasses.field(default_factory=dict, hash=False)
    lines: Mapping[str, Sequence[float]] = dataclasses.field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        for key in ("watch", "ignore"):
            object.__setattr__(self, key, _zones(key, getattr(self, key)))
        for key in ("zones", "lines"):
            object.__setattr__(self, key, _shapes(key, getattr(self, key)))
        if self.fov is not None and not (_is_number(self.fov) and 5 <= self.fov <= 170):
            raise InputError(f"fov must be 5 to 170 degrees, not {self.fov!r}")
        if not (_is_number(self.greet_distance) and 0 < self.greet_distance <= 50):
            raise InputError(
                f"greet_distance must be above 0 and at most 50 metres, not {self.greet_distance!r}"
            )
        self._check_whole("view", range(360), "a whole number from 0 to 359")
        self._check_whole("rotate", (0, 90, 180, 270), "0, 90, 180 or 270")
        self._check_whole("median", range(1, 9), "a whole number from 1 to 8")
        self._check_whole("reduce", (1, 2, 4, 8), "1, 2, 4 or 8")
        if self.silhouettes is not None:
            kind = str(self.silhouettes).strip().lower()
            if kind not in ("cutter", "mixture"):
                raise InputError(f"silhouettes must be cutter or mixture, not {self.silhouettes!r}")
            object.__setattr__(self, "silhouettes", kind)
        if not (_is_number(self.energy_threshold) and 0 <= self.energy_threshold < 1):
            raise InputError(
                f"energy_threshold must be at least 0 and under 1, not {self.energy_threshold!r}"
            )

    def _check_whole(self, key: str, allowed: Sequence[int], wording: str) -> None:
        value = getattr(self, key)
        if value is None and getattr(Config, key) is None:
            return
        if not _is_number(value) or value not in allowed:
            raise InputError(f"{key} must be {wording}, not {value!r}")
        object.__setattr__(self, key, int(value))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a TOML file whose keys are this class's fields, in any letter case."""
        try:
            with Path(path).open(encoding="utf-8-sig") as file:
                text = file.read(MAX_FILE_BYTES + 1)
            if len(text) > MAX_FILE_BYTES:
                raise InputError("a settings file may hold at most 1 MB")
            return cls(**_known_keys(tomllib.loads(unicodedata.normalize("NFKC", text))))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: save the file as UTF-8, as TOML requires") from error
        except RecursionError:
            raise InputError(f"{path}: its brackets are nested too deeply") from None
        except (tomllib.TOMLDecodeError, InputError) as error:
            raise InputError(f"{path}: {error}") from error


def _known_keys(table: dict[str, Any]) -> dict[str, Any]:
    names = [field.name for field in dataclasses.fields(Config)]
    values: dict[str, Any] = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key not in names:
            close = difflib.get_close_matches(key, names, 1)
            hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(names)}"
            raise InputError(f"unknown key {written!r}: {hint}")
        if key in values:
            raise InputError(f"{key} is set twice")
        values[key] = _unquoted(value)
    return values


def _unquoted(value: Any) -> Any:
    """A number in quotes means the same."""
    if isinstance(value, list):
        return [_unquoted(item) for item in value]
    if isinstance(value, dict):
        return {name: _unquoted(item) for name, item in value.items()}
    with suppress(ValueError):
        return float(value) if isinstance(value, str) else value
    return value


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Integral) and not isinstance(value, bool)


def _zones(key: str, zones: Any) -> tuple[Zone, ...]:
    if not isinstance(zones, list | tuple) or (zones and _is_number(zones[0])):
        zones = [zones]
    if len(zones) > MAX_ZONES:
        raise InputError(f"{key} may hold at most {MAX_ZONES} zones, not {len(zones)}")
    for zone in zones:
        if not (
            isinstance(zone, list | tuple)
            and len(zone) == 4
            and all(_is_number(value) and 0 <= value < 1e6 for value in zone)
            and min(zone[2:]) >= 2
        ):
            raise InputError(
                f"{key} zones must be [x, y, width, height] in pixels, "
                f"at least 2 wide and high, not {zone!r}"
            )
    return tuple(tuple(zone) for zone in zones)


def _shapes(key: str, shapes: Any) -> dict[str, tuple[float, ...]]:
    if not isinstance(shapes, Mapping):
        raise InputError(f"{key} must give each a name, as in door = [x, y, x, y] under [{key}]")
    if len(shapes) > MAX_ZONES:
        raise InputError(f"there may be at most {MAX_ZONES} {key}, not {len(shapes)}")
    for name in shapes:
        is_text = isinstance(name, str) and name.isprintable() and name == name.strip()
        if not (is_text and 0 < len(name) <= MAX_NAME and ":" not in name):
            raise InputError(f"{key} take names of 1 to {MAX_NAME} characters but ':': {name!r}")
    return {name: _points(key[:-1], name, points) for name, points in shapes.items()}


def _points(kind: str, name: str, points: Any) -> tuple[float, ...]:
    is_line = kind == "line"
    numbers: list[float] = []
    for item in points if isinstance(points, list | tuple) else [points]:
        numbers += item if isinstance(item, list | tuple) and len(item) == 2 else [item]
    counts = (4,) if is_line else range(6, 2 * MAX_CORNERS + 1, 2)
    if len(numbers) not in counts or not all(_is_number(n) and abs(n) < 1e6 for n in numbers):
        wanted = "two points" if is_line else f"3 to {MAX_CORNERS} corners"
        hint = f": {name} is a setting, and must stand above [{kind}s]" * hasattr(Config, name)
        raise InputError(f"the {kind} {name} must be x, y of {wanted}{hint}")
    spans = [max(axis) - min(axis) for axis in (numbers[::2], numbers[1::2])]
    if (max if is_line else min)(spans) < 2:
        raise InputError(f"the {kind} {name} is under 2 px across: give its points in pixels")
    return tuple(numbers)
