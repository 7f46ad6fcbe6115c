"""RTSP, HTTP and other network streams."""

import errno
import os
import ssl
import threading
import time
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from edgegait.errors import SourceError
from edgegait.redaction import redact
from edgegait.sources.converter import Converter
from edgegait.sources.live import LiveReader, Refused
from edgegait.sources.reader import STALL_SECONDS, STALLED, Frames
from edgegait.sources.video import Recording, has_timestamps, video_stream

OPEN_SECONDS = 8.0
READ_SECONDS = STALL_SECONDS + 1
TLS_SCHEMES = ("rtsps", "https")
SCHEMES = ("rtsp", "http", "rtmp", "tcp", "udp", *TLS_SCHEMES)


class Stream(LiveReader):
    def __init__(self, url: str) -> None:
        self.label = redact(url)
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
                "in a password, write / as %2F, # as %23 and ? as %3F"
            )

    def capture(self, stop: threading.Event) -> Frames:
        try:
            with self._open() as container:
                if self._scheme.startswith("http") and container.duration:
                    yield from self._recorded(container)
                    return
                yield from self._decode(container, stop)
        # PyAV's errors quote the whole URL, so none is chained.
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            raise Refused("the server refused the user name or password") from None
        except (av.ExitError, av.TimeoutError):
            raise SourceError(STALLED) from None
        except av.FFmpegError as error:
            # FFmpeg has no code of its own for a failed handshake.
            if error.errno == errno.EIO and self._scheme in TLS_SCHEMES:
                raise SourceError(
                    "TLS failed; for a self-signed certificate, name it in SSL_CERT_FILE"
                ) from None
            raise SourceError(error.strerror) from None
        raise SourceError("the stream ended")

    def _open(self) -> InputContainer:
        # The frames read while probing are stale by the time that they are decoded.
        options = {"analyzeduration": "500000", "fpsprobesize": "0"}
        if self._scheme.startswith("rtsp"):
            # UDP loses packets, and a smeared frame looks like a person.
            options |= {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}
            options["timeout"] = str(round(READ_SECONDS * 1e6))
        # Left alone, FFmpeg sends the password to whoever answers.
        options["tls_verify"] = "0" if os.environ.get("EDGEGAIT_TLS_VERIFY") == "0" else "1"
        if authorities := ssl.get_default_verify_paths().cafile:
            options["ca_file"] = authorities
        return av.open(
            self._url,
            container_options=options,
            timeout=(OPEN_SECONDS, READ_SECONDS),
        )

    def _recorded(self, container: InputContainer) -> Frames:
        """A file on a web server has an end, and drops nothing."""
        self.live = False
        recording = Recording(container, self.label, None)
        self.fps, self.length = recording.fps, recording.length
        return recording.frames()

    def _decode(self, container: InputContainer, stop: threading.Event) -> Frames:
        stream = video_stream(container)
        if stream is None:
            raise Refused("it holds no video that can be decoded")
        # Frame threads would each hold a frame back.
        stream.codec_context.thread_type = "SLICE"
        stamped = has_timestamps(container)
        pace = _Pace() if container.format.name == "hls" else None
        convert = Converter()
        asked = time.monotonic()
        for packet in container.demux(stream):
            if stop.is_set() or not packet.size:
                return
            # When a read times out, FFmpeg first hands over what its parser still held.
            if time.monotonic() - asked >= READ_SECONDS:
                raise SourceError(STALLED)
            asked = time.monotonic()
            arrival = time.time()
            try:
                pictures = packet.decode()
            except av.InvalidDataError:
                self.skipped += 1
                continue
            for picture in pictures:
                if picture.is_corrupt:
                    self.skipped += 1
                    continue
                timed = stamped and picture.pts is not None
                frame = convert(picture, picture.time if timed else time.monotonic())
                if pace:
                    stop.wait(pace.delay(frame.seconds))
                else:
                    frame.wall_time = arrival
                yield frame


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
