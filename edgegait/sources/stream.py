"""RTSP, HTTP and other network streams."""

import errno
import os
import ssl
import threading
import time
import zlib
from http.client import HTTPException
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from edgegait.errors import SourceError
from edgegait.redaction import safe_address
from edgegait.sources.converter import Converter
from edgegait.sources.live import LiveReader, Refused
from edgegait.sources.playlist import PlaylistFetcher
from edgegait.sources.reader import STALL_SECONDS, STALLED, Frames
from edgegait.sources.recording import DEMUXING, NoFrames, Recording, has_timestamps, video_stream

OPEN_SECONDS = 8.0
READ_SECONDS = STALL_SECONDS + 1
TLS_SCHEMES = ("rtsps", "https")
SCHEMES = ("rtsp", "http", "rtmp", "tcp", "udp", *TLS_SCHEMES)

# The length that a server states for these is not that of the video.
_ENDLESS_FORMATS = ("hls", "dash", "mpjpeg")


class Stream(LiveReader):
    def __init__(self, url: str, fps: float | None) -> None:
        self._given_fps = fps
        self._repeats = _Repeats()
        self.label = safe_address(url.strip())
        scheme, rest = url.strip().split("://", 1)
        self._scheme = scheme.lower()
        self._url = f"{self._scheme}://{rest}"
        if self._scheme not in SCHEMES:
            raise SourceError(f"cannot open {self.label}: use one of {', '.join(SCHEMES)}")
        try:
            parts = urlsplit(self._url)
            valid = bool(parts.hostname) and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise SourceError(
                f"{self.label} has no valid host and port; "
                "in a password, write / as %2F, # as %23, ? as %3F and a space as %20"
            )

    def capture(self, stop: threading.Event) -> Frames:
        self._repeats.reconnect()
        try:
            yield from self._connection(stop)
        except SourceError:
            if not self._repeats.is_whole_repeat:
                raise
            self.live = False
            raise SourceError(
                f"{self.label} is a file whose length its server does not state, so it was "
                "taken for a camera and frames were dropped: download it"
            ) from None

    def _connection(self, stop: threading.Event) -> Frames:
        try:
            with self._open() as container:
                if self._is_file(container):
                    yield from self._recorded(container)
                    return
                yield from self._decode(container, stop)
        # PyAV's errors quote the whole URL, so none is chained.
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            raise Refused("the server refused the user name or password") from None
        except (av.ExitError, TimeoutError):
            raise SourceError(STALLED) from None
        except av.FFmpegError as error:
            # FFmpeg has no code of its own for a failed handshake.
            if error.errno == errno.EIO and self._scheme in TLS_SCHEMES:
                raise SourceError(
                    "TLS failed; for a self-signed certificate, name it in SSL_CERT_FILE"
                ) from None
            raise SourceError(error.strerror) from None
        except SourceError:
            raise
        except (OSError, HTTPException):
            raise SourceError("the connection was lost") from None
        raise SourceError("the stream ended")

    def _open(self, *, spooled: bool = False) -> InputContainer:
        # The frames read while probing are stale by the time that they are decoded.
        options = DEMUXING | {"analyzeduration": "500000", "fpsprobesize": "0"}
        verify = os.environ.get("EDGEGAIT_TLS_VERIFY") != "0"
        if self._scheme == "https":
            fetcher = PlaylistFetcher(self._url, verify=verify, timeout=READ_SECONDS)
            if playlist := fetcher.locate():
                return av.open(
                    playlist,
                    format="hls",
                    container_options=options | {"http_persistent": "0", "http_multiple": "0"},
                    timeout=(OPEN_SECONDS, READ_SECONDS),
                    io_open=fetcher.fetch,
                )
        open_seconds: float | None = OPEN_SECONDS
        if self._scheme.startswith("rtsp"):
            # UDP loses packets, and a smeared frame looks like a person.
            options |= {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}
            options["timeout"] = str(round(READ_SECONDS * 1e6))
        elif self._scheme.startswith("http"):
            # Opening may have to read a whole file, so only silence is timed.
            options["rw_timeout"], open_seconds = str(round(OPEN_SECONDS * 1e6)), None
        if spooled:
            options["read_ahead_limit"] = "-1"
        url = f"cache:{self._url}" if spooled else self._url
        timeout = (open_seconds, READ_SECONDS)
        if self._scheme not in TLS_SCHEMES:
            try:
                return av.open(url, container_options=options, timeout=timeout)
            except av.FFmpegError as error:
                # An address may lead on to HTTPS, which needs the options below.
                if self._scheme != "http" or error.errno != errno.EIO:
                    raise
        options["tls_verify"] = str(int(verify))
        if authorities := ssl.get_default_verify_paths().cafile:
            options["ca_file"] = authorities
        return av.open(url, container_options=options, timeout=timeout)

    def _is_file(self, container: InputContainer) -> bool:
        has_size = (container.size or 0) > 0 and container.format.name not in _ENDLESS_FORMATS
        return self._scheme.startswith("http") and (has_size or bool(container.duration))

    def _recorded(self, container: InputContainer) -> Frames:
        """A file on a web server has an end, and drops nothing."""
        self.live = False
        recording = Recording(container, self.label, self._given_fps)
        self.fps, self.length = recording.fps, recording.length
        try:
            yield from recording.frames()
        except NoFrames:
            # An MP4's index is at its end, and this server cannot go back to the start.
            yield from Recording(self._open(spooled=True), self.label, self._given_fps).frames()

    def _decode(self, container: InputContainer, stop: threading.Event) -> Frames:
        stream = video_stream(container)
        if stream is None:
            raise Refused("it holds no video that can be decoded")
        # Frame threads would each hold a frame back.
        stream.codec_context.thread_type = "SLICE"
        stamped = has_timestamps(container)
        pace = _Pace() if container.format.name == "hls" else None
        convert = Converter(stream)
        may_be_file = (
            self._scheme.startswith("http") and container.format.name not in _ENDLESS_FORMATS
        )
        asked = time.monotonic()
        for packet in container.demux(stream):
            if stop.is_set() or not packet.size:
                return
            # When a read times out, FFmpeg first hands over what its parser still held.
            if time.monotonic() - asked >= READ_SECONDS:
                raise SourceError(STALLED)
            asked = time.monotonic()
            arrival = time.time()
            is_repeat = may_be_file and self._repeats.includes(packet)
            try:
                pictures = packet.decode()
            except av.InvalidDataError:
                self.skipped += 1
                continue
            if is_repeat:
                continue
            for picture in pictures:
                if picture.is_corrupt:
                    self.skipped += 1
                    continue
                ticks = picture.best_effort_timestamp if stamped else None
                seconds = time.monotonic() if ticks is None else float(ticks * stream.time_base)
                frame = convert(picture, seconds)
                if pace:
                    stop.wait(pace.delay(frame.seconds))
                else:
                    frame.wall_time = arrival
                yield frame


class _Repeats:
    """Tells the packets that the connection before has already brought."""

    def __init__(self) -> None:
        self._first_checksum = self._count = self._count_before = 0

    def reconnect(self) -> None:
        self._count_before, self._count = max(self._count, self._count_before), 0

    def includes(self, packet: "av.Packet[av.VideoStream]") -> bool:
        if not self._count and (checksum := zlib.crc32(bytes(packet))) != self._first_checksum:
            self._first_checksum, self._count_before = checksum, 0
        self._count += 1
        return self._count <= self._count_before

    @property
    def is_whole_repeat(self) -> bool:
        return self._count == self._count_before > 0


class _Pace:
    """Spreads out frames that come a segment at a time, which would else all be dropped."""

    def __init__(self) -> None:
        self._offset = 0.0

    def delay(self, seconds: float) -> float:
        delay = seconds + self._offset - time.monotonic()
        if not -0.1 < delay < 1:
            self._offset -= delay
            return 0.0
        return max(delay, 0.0)
