"""Recordings and playlists on a web server."""

import base64
import itertools

import pytest
from clips import ffmpeg, index_of, numbered, write_video
from peers import home_made_certificate
from servers import PASSWORD, until, web_server

from edgegait.errors import SourceError
from edgegait.sources import open_source

HLS = "-g 10 -f hls -hls_time 0.4 -hls_list_size 0"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("plain") / "a.mp4", numbered(40, 320, 240))


def files_in(folder, *, ranges=False, lengths=True, login=None):
    def respond(handler):
        if (
            login
            and handler.headers["Authorization"] != f"Basic {base64.b64encode(login).decode()}"
        ):
            handler.send_response(401)
            handler.send_header("WWW-Authenticate", 'Basic realm="camera"')
            return handler.end_headers()
        data = (folder / handler.path[1:]).read_bytes()
        if ranges and (asked := handler.headers["Range"]):
            first, last = asked.removeprefix("bytes=").split("-")
            data = data[int(first) : int(last) + 1]
        handler.send_response(200)
        if lengths:
            handler.send_header("Content-Length", len(data))
        handler.end_headers()
        handler.wfile.write(data)

    return respond


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("-c copy -movflags faststart", "a.mp4"),
        ("-c copy", "index-last.mp4"),
        ("-c copy", "a.ts"),
        ("-q:v 2", "a.mpg"),
        ("-c copy", "a.h264"),
        ("-c copy -live 1", "a.mkv"),
        (HLS, "a.m3u8"),
    ],
)
def test_a_file_drops_nothing_and_ends(plain, tmp_path, options, name):
    ffmpeg(plain, options, tmp_path / name)
    with web_server(files_in(tmp_path)) as host, open_source(f"http://{host}/{name}") as source:
        assert list(map(index_of, itertools.islice(source, 50))) == list(range(40))
        assert not source.live


def test_a_file_of_no_stated_length_is_not_played_twice(plain, tmp_path):
    ffmpeg(plain, "-c copy", tmp_path / "a.ts")
    seen = []
    with (
        web_server(files_in(tmp_path, lengths=False)) as host,
        pytest.raises(SourceError, match="download it"),
    ):
        seen.extend(map(index_of, itertools.islice(open_source(f"http://{host}/a.ts"), 50)))
    assert seen == sorted(set(seen)) != []


@pytest.mark.parametrize(
    "options", ["", "-hls_segment_type fmp4", "-hls_flags single_file", "-hls_flags omit_endlist"]
)
@pytest.mark.parametrize("trust", ["SSL_CERT_FILE", "EDGEGAIT_TLS_VERIFY"])
def test_hls_over_https(plain, tmp_path, monkeypatch, trust, options):
    authority, *tls = home_made_certificate(tmp_path)
    monkeypatch.setenv(trust, str(authority) if trust == "SSL_CERT_FILE" else "0")
    ffmpeg(plain, f"-vf setsar=2 {HLS} {options}", tmp_path / "live")
    respond = files_in(tmp_path, ranges=True, login=f"me:{PASSWORD}".encode())
    with (
        web_server(respond, tls) as host,
        open_source(f"https://me:{PASSWORD}@{host}/live") as source,
    ):
        frame = until(lambda: source.read() or source.problem)
        assert frame.pixel_aspect == 2
        assert source.live == ("omit_endlist" in options)
        if not source.live:
            assert list(map(index_of, source)) == list(range(1, 40))


def test_an_untrusted_server_is_asked_for_nothing(tmp_path):
    asked = []
    with (
        web_server(asked.append, home_made_certificate(tmp_path)[1:]) as host,
        open_source(f"https://me:{PASSWORD}@{host}/a.m3u8") as source,
    ):
        assert "TLS failed" in until(lambda: source.read() or source.problem)
    assert not asked


def test_a_redirection_to_https_is_followed_and_checked(plain, tmp_path, monkeypatch):
    authority, *tls = home_made_certificate(tmp_path)

    def redirect(handler):
        handler.send_response(302)
        handler.send_header("Location", f"https://{secure}/a.mp4")
        handler.end_headers()

    with web_server(files_in(plain.parent), tls) as secure, web_server(redirect) as host:
        with open_source(f"http://{host}/") as source:
            assert isinstance(until(lambda: source.read() or source.problem), str)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        with open_source(f"http://{host}/") as source:
            assert index_of(until(source.read, 10)) == 0
