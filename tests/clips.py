"""Small videos, written for a test."""

import subprocess
from fractions import Fraction

import av
import numpy as np
from peers import program


def numbered(count, width=96, height=64):
    """BGR pictures whose brightness is their index, with a bright top left corner and texture."""
    noise = np.random.default_rng(0).integers(0, 256, (count, height // 4, width, 3), np.uint8)
    for index in range(count):
        picture = np.full((height, width, 3), 20 + 4 * (index % 50), np.uint8)
        picture[:12, :12] = 255
        picture[-(height // 4) :] = noise[index]
        yield picture


def index_of(frame):
    """The index, below 50, of a frame from `numbered` that was stored as limited-range YUV."""
    luma = frame.pixels[frame.height // 2 - 4 : frame.height // 2 + 4, 30:40].mean()
    return round(((luma - 16) * 255 / 219 - 20) / 4)


def write_video(
    path, pictures, codec="libx264", layout="yuv420p", rate=25, times=None, rotation=0, **options
):
    with av.open(f"file:{path}", "w", options=options) as container:
        stream = container.add_stream(codec, rate)
        encoder = stream.codec_context
        encoder.pix_fmt = layout
        if codec == "libx264":
            encoder.options = {"g": "25", "preset": "veryfast"}
        if codec == "mpeg4":
            encoder.options = {"qmin": "2", "qmax": "2"}
        if rotation:
            stream.set_display_rotation(rotation)
        if times:
            stream.time_base = encoder.time_base = Fraction(1, 1000)
        for index, picture in enumerate(pictures):
            if not index:
                encoder.height, encoder.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "bgr24")
            if times:
                frame.pts, frame.time_base = round(times[index] * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def ffmpeg(source, options, target, *, piped=False):
    """What another program than ours makes of `source`."""
    command = [program("ffmpeg", "ffmpeg"), "-v", "error", "-i", source, *options.split()]
    written = subprocess.run([*command, "-" if piped else target], check=True, capture_output=True)
    if piped:
        target.write_bytes(written.stdout)
    return target


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path
