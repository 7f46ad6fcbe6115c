"""Real stream servers on loopback."""

import http.server
import signal
import socket
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import av

PASSWORD = "hunter2secret"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


class RtspServer:
    """mediamtx, with a camera that plays `clip` in a loop whenever the server is up."""

    def __init__(self, program, folder, clip):
        port = free_port()
        self.url = f"rtsp://viewer:{PASSWORD}@127.0.0.1:{port}/cam"
        self._command = [program, folder / "mediamtx.yml"]
        off = ("rtmp", "hls", "webrtc", "srt")
        self._command[1].write_text(
            f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\n"
            + "".join(f"{protocol}: false\n" for protocol in off)
            + f"authInternalUsers:\n- user: viewer\n  pass: {PASSWORD}\n"
            "  permissions: [{action: read}, {action: publish}]\npaths: {cam: {}}\n"
        )
        self._clip = clip
        self._process = None
        self._done = threading.Event()
        self.publishing = threading.Event()
        threading.Thread(target=self._publish_for_ever, daemon=True).start()

    def start(self):
        self._process = subprocess.Popen(
            self._command, stdout=subprocess.DEVNULL, cwd=self._command[1].parent
        )
        assert self.publishing.wait(30)

    def stall(self):
        self._process.send_signal(signal.SIGSTOP)

    def resume(self):
        self._process.send_signal(signal.SIGCONT)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def close(self):
        self._done.set()
        self.kill()

    def _publish_for_ever(self):
        while not self._done.wait(0.1):
            with suppress(av.FFmpegError):
                self._publish()
            self.publishing.clear()

    def _publish(self):
        with (
            av.open(self._clip) as clip,
            av.open(self.url, "w", "rtsp", options={"rtsp_transport": "tcp"}) as output,
        ):
            original = clip.streams.video[0]
            stream = output.add_stream_from_template(original)
            offset = 0
            while True:
                clip.seek(0)
                for packet in clip.demux(original):
                    if self._done.wait(1 / 25):
                        return
                    if packet.size:
                        packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                        packet.stream = stream
                        output.mux(packet)
                        self.publishing.set()
                offset += original.duration


@contextmanager
def web_server(respond, tls=None):
    """Serve each GET with `respond(handler)`. Yields the host and port.

    `tls` is a certificate and its key.
    """

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                respond(self)

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*tls)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
