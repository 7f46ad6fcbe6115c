"""Options that several commands share."""

import dataclasses
import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from edgegait.errors import InputError

if TYPE_CHECKING:
    from edgegait.config import Config

Command = TypeVar("Command", bound=Callable[..., Any])

_SEPARATORS = re.compile(r"[\s,;xX\u00d7]+")
_NAMED = re.compile(r"([A-Za-z0-9_-]+)=(.+)", re.DOTALL)


def numbers(form: str, example: str) -> dict[str, Any]:
    """An option's arguments for whole numbers in one word, such as 640x480 or 10,20,300,200."""

    def convert(text: str) -> tuple[int, ...]:
        parts = _SEPARATORS.split(text.strip(" []()"))
        if len(parts) != len(_SEPARATORS.split(example)) or not all(map(str.isdecimal, parts)):
            raise click.BadParameter(f"{text!r} is not {form}, such as {example}")
        return tuple(map(int, parts))

    return {"type": convert, "metavar": form}


def _ratio(text: str) -> float:
    width, *height = re.split(r"[:/xX\u00d7]", text.replace(",", "."), maxsplit=1)
    try:
        return float(width) / float(height[0] if height else 1)
    except (ValueError, ZeroDivisionError):
        raise click.BadParameter(f"{text!r} is not W:H, such as 2:1") from None


def _decimal(text: str) -> float:
    try:
        return float(text.replace(",", ".").rstrip("m\u00b0"))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number") from None


def _shapes(form: str, example: str) -> dict[str, Any]:
    """A repeatable option's arguments for named lists of points."""

    def convert(
        context: click.Context, option: click.Parameter, texts: Sequence[str]
    ) -> dict[str, list[float]]:
        shapes: dict[str, list[float]] = {}
        for text in texts:
            name, _, points = (part.strip() for part in text.rpartition("="))
            parts = re.split(r"[\s,;()\[\]]+", points.strip("()[]"))
            if not name or not all(re.fullmatch(r"-?\d+(\.\d+)?", part) for part in parts):
                raise click.BadParameter(f"{text!r} is not {form}, such as {example}")
            if name in shapes:
                raise click.BadParameter(f"two are named {name}")
            shapes[name] = list(map(float, parts))
        return shapes

    return {"multiple": True, "callback": convert, "metavar": form}


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


_ZONE = numbers("X,Y,W,H", "0,120,640,360")

model_option = click.option(
    "--model",
    metavar="M",
    help="default, open, simulated, NAME.model or NAME.so.  [default: default]",
)

annotate_option = click.option(
    "--annotate", metavar="OUT.mp4", help="Write a video with boxes, labels and GEIs."
)

source_options = together(
    click.option(
        "--fps",
        type=float,
        help="Frames a second: of a folder (25 unless given), of a file in place of its own "
        "times, or to ask a camera for.",
    ),
    click.option("--size", **numbers("WxH", "640x480"), help="The size to ask a camera for."),
)

pixel_aspect_option = click.option(
    "--pixel-aspect",
    type=_ratio,
    metavar="W:H",
    help="The shape of one pixel, where a recorder states none or a wrong one.",
)

config_options = together(
    click.option(
        "--config",
        "config_files",
        metavar="[NAME=]FILE",
        multiple=True,
        help="A TOML file of the settings below, for every camera or the one named.",
    ),
    click.option(
        "--watch", **_ZONE, multiple=True, help="Track only feet in this zone. Repeatable."
    ),
    click.option("--ignore", **_ZONE, multiple=True, help="See nothing here. Repeatable."),
    click.option("--view", type=int, help="Everyone's path, either way: 0 along, 90 across."),
    click.option("--rotate", type=int, help="Degrees clockwise that make the picture upright."),
    click.option("--median", type=int, help="The median filter's side, 1 to 8."),
    click.option("--energy-threshold", type=float, help="GEI values below this become 0."),
    click.option("--reduce", type=int, help="Divide the frame's sides by 1, 2, 4 or 8."),
    click.option(
        "--silhouettes",
        metavar="cutter|mixture",
        help="What outlines people.  [default: the model's own]",
    ),
    click.option("--fov", type=_decimal, metavar="DEGREES", help="The view across the picture."),
)

visit_options = together(
    click.option(
        "--greet-distance",
        type=_decimal,
        metavar="METRES",
        help="Greet whoever walks up, or stops, this near.  [default: 3]",
    ),
    click.option(
        "--zone",
        "zones",
        **_shapes("NAME=X,Y,X,Y,X,Y...", "till=0,300,200,300,100,480"),
        help="Name a polygon, to know who is in it and for how long. Repeatable.",
    ),
    click.option(
        "--line",
        "lines",
        **_shapes("NAME=X,Y,X,Y", "door=0,300,640,300"),
        help="Count crossings: drawn left to right, 'in' is downward. Repeatable.",
    ),
)


def split_name(argument: str) -> tuple[str | None, str]:
    """The parts of NAME=VALUE. A file that exists is never split."""
    named = _NAMED.fullmatch(argument)
    return (named[1], named[2]) if named and not os.path.exists(argument) else (None, argument)


def take_configs(options: dict[str, Any], names: Sequence[str]) -> dict[str, "Config"]:
    """Remove the values of the settings' flags from `options`; return each camera's settings."""
    from edgegait.config import Config

    flags = {field.name: options.pop(field.name, None) for field in dataclasses.fields(Config)}
    flags = {key: value for key, value in flags.items() if value not in (None, (), {})}
    files: dict[str | None, Config] = {}
    for name, path in map(split_name, options.pop("config_files")):
        if name is not None and name not in names:
            raise InputError(f"--config names {name}, but the cameras are {', '.join(names)}")
        if name in files:
            raise InputError(f"--config is given twice for {name or 'every camera'}")
        files[name] = Config.load(path)
    shared = files.get(None, Config())
    return {name: dataclasses.replace(files.get(name, shared), **flags) for name in names}


def refuse_overwriting(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Stop before an output replaces an input or another output, by whatever name."""
    taken = [path for path in inputs if path]
    for output in filter(None, outputs):
        for other in taken:
            if _is_same(output, other) or _is_frame_of(output, other):
                raise InputError(f"writing {output} would overwrite {other}: choose another name")
            if _is_among_recordings(output, other):
                raise InputError(
                    f"{output} would overwrite or join the recordings in {other}: "
                    "choose another folder"
                )
        taken.append(output)


def _is_same(first: str, second: str) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def _is_among_recordings(path: str, folder: str) -> bool:
    real = os.path.realpath
    if not (os.path.isdir(folder) and real(path).startswith(os.path.join(real(folder), ""))):
        return False
    from edgegait.sources.recordings import is_recording, list_recordings

    return is_recording(os.path.basename(real(path))) and bool(list_recordings(folder))


def _is_frame_of(path: str, folder: str) -> bool:
    if not os.path.isdir(folder):
        return False
    from edgegait.sources.pictures import is_picture

    return any(
        is_picture(os.path.basename(name)) and _is_same(os.path.dirname(name), folder)
        for name in (os.path.abspath(path), os.path.realpath(path))
    )
