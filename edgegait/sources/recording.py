"""Decoding a recording, from a file or a web server, to its end."""

import logging
import os
from collections.abc import Iterator
from typing import Any

import av
from av.container import InputContainer

from edgegait.errors import InputError, SourceError
from edgegait.sources.converter import Converter
from edgegait.sources.reader import DEFAULT_FPS, Frames

logger = logging.getLogger(__name__)

# Presentation times that FFmpeg makes up are out of order with B-frames.
DEMUXING = {"fflags": "-genpts"}

# FFmpeg renders text files as video.
_TEXT_FORMATS = {"tty", "bin", "xbin", "adf", "idf"}
# Containers whose header states the length; the others' is a guess from the file's size.
_STATED_LENGTH = {"mov", "matroska", "avi", "flv", "asf"}
# Containers that time their frames in the order of decoding.
_DECODING_ORDER = {"avi", "asf", "mxf"}
_MJPEG_FORMATS = {"mjpeg", "mpjpeg", "jpeg_pipe"}
_PIPED_AVI_FRAMES = 2**30  # what stands in a header that could not be filled in
_LENGTH_SLACK_SECONDS = 0.1
_SMALL_PIXELS = 800 * 600
_MAX_THREADS = 4


def has_timestamps(container: InputContainer) -> bool:
    """False for raw streams, where any times are FFmpeg's invention."""
    raw = av.format.Flags.no_timestamps in av.format.Flags(container.format.flags)
    return not raw and container.format.name not in _MJPEG_FORMATS


def video_stream(container: InputContainer) -> av.VideoStream | None:
    """The first moving picture that can be decoded; cover art does not count."""
    if container.format.name in _TEXT_FORMATS:
        return None
    for stream in container.streams.video:
        if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic:
            return stream
    return None


class NoFrames(SourceError):
    """A recording that opens, and gives nothing."""


class Recording:
    """Every frame of an open container, timed from 0, with damage and truncation reported."""

    def __init__(self, container: InputContainer, label: str, fps: float | None) -> None:
        stream = video_stream(container)
        if stream is None:
            container.close()
            raise SourceError(f"{label} holds no video that can be decoded")
        self._container, self._stream, self._label = container, stream, label
        self._kind = container.format.name.split(",")[0]
        stamped = has_timestamps(container)
        self._use_stamps = stamped and fps is None
        if stamped:
            own_rate = stream.average_rate or stream.guessed_rate
        else:
            own_rate = stream.codec_context.framerate
        self._rate_is_assumed = not (fps or own_rate or stamped)
        self.fps = float(fps or own_rate or DEFAULT_FPS)
        self._period = 1 / float(own_rate or DEFAULT_FPS)
        self._duration = (container.duration or 0) / av.time_base
        if self._kind == "avi" and stream.time_base:
            self._duration = float(stream.frames % _PIPED_AVI_FRAMES * stream.time_base)
        elif container.duration_estimation_method == "bitrate":
            self._duration = 0.0
        self.length = round(self._duration / self._period) or None
        self._ends: dict[int, int] = {}
        self._damaged = 0
        self._ends_damaged = False

    def frames(self) -> Frames:
        convert = Converter(self._stream)
        count, origin, seconds = 0, None, -1 / self.fps
        with self._container:
            for count, picture in enumerate(self._pictures(), 1):
                stamp = self._stamp(picture)
                if stamp is not None and origin is None:
                    origin = stamp - (count - 1) / self.fps
                stated = seconds if stamp is None or origin is None else stamp - origin
                # The frames that a decoder holds to the end have no decoding time to fall back on.
                if stated == seconds or (stated < seconds and picture.dts is None):
                    seconds += 1 / self.fps
                else:
                    seconds = stated
                if count == 2 and self._rate_is_assumed:
                    logger.warning(
                        "%s states no frame rate: taking %g; set fps if that is wrong",
                        self._label,
                        self.fps,
                    )
                try:
                    yield convert(picture, seconds)
                except InputError as error:
                    raise SourceError(f"{self._label}: {error}") from None
            self._check_whole(count, seconds + 1 / self.fps)

    def _stamp(self, picture: av.VideoFrame) -> float | None:
        ticks = picture.dts if self._kind in _DECODING_ORDER else picture.best_effort_timestamp
        base = self._stream.time_base
        if not self._use_stamps or ticks is None or base is None:
            return None
        return ticks * base.numerator / base.denominator

    def _pictures(self) -> Iterator[av.VideoFrame]:
        codec, index = self._stream.codec_context, self._stream.index
        codec.thread_count = _decoder_threads(codec.width * codec.height)
        codec.thread_type = "AUTO"
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                if (ticks := packet.dts if packet.pts is None else packet.pts) is not None:
                    end = ticks + (packet.duration or 0)
                    if end > self._ends.get(packet.stream_index, 0):
                        self._ends[packet.stream_index] = end
                if packet.stream_index == index:
                    self._ends_damaged = packet.is_corrupt
                    yield from self._decode(packet)
        except MemoryError:
            raise
        except av.FFmpegError:
            self._ends_damaged = True
        yield from self._decode(None)

    def _decode(self, packet: "av.Packet[Any] | None") -> list[av.VideoFrame]:
        try:
            pictures = self._stream.codec_context.decode(packet)
            damaged = sum(picture.is_corrupt for picture in pictures)
        except MemoryError:
            raise
        except av.FFmpegError:
            pictures, damaged = [], 1
        self._damaged += damaged
        self._ends_damaged |= damaged > 0
        return pictures

    def _check_whole(self, count: int, seconds: float) -> None:
        if not count:
            raise NoFrames(f"{self._label} holds no frame that can be decoded")
        if count == 1 and (self._kind == "image2" or self._kind.endswith("_pipe")):
            raise SourceError(
                f"{self._label} is one picture: give a video or a folder of frames, "
                "or for a GEI use edgegait predict"
            )
        streams = self._container.streams
        reach = max(
            (float(end * (streams[index].time_base or 0)) for index, end in self._ends.items()),
            default=self._duration,
        )
        missing = self._duration - reach if self._kind in _STATED_LENGTH else 0
        is_short = missing > _LENGTH_SLACK_SECONDS + 2 * self._period
        if is_short or self._ends_damaged:
            stated = f" of {self._duration:.1f}" if is_short else ""
            raise SourceError(
                f"{self._label} is truncated: it ends after {count} frames, "
                f"at {seconds:.1f}{stated} s"
            )
        if self._damaged:
            logger.warning("%s has damaged frames: %d of %d", self._label, self._damaged, count)


def _decoder_threads(pixels: int) -> int:
    """Small frames decode about as fast as they are processed, so the pipeline keeps a core."""
    cores = os.cpu_count() or 1
    return max(1, min(cores - 1 if pixels <= _SMALL_PIXELS else cores + 1, _MAX_THREADS))
