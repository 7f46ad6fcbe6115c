import gc
import threading
import time

import av
import cv2
import numpy as np
import pytest
from clips import cut, index_of, numbered, write_video

from edgegait.errors import InputError, SourceError
from edgegait.frame import Frame
from edgegait.sources import Replay, Source, open_source


@pytest.fixture(autouse=True, params=[2, 8])
def cores(request, monkeypatch):
    """With more cores FFmpeg decodes on several threads, and reports errors later."""
    monkeypatch.setattr("os.cpu_count", lambda: request.param)


@pytest.mark.parametrize(
    ("name", "codec", "layout"),
    [
        ("a.mp4", "libx264", "yuv420p"),
        ("12:30 caf\u00e9 100%d.MKV", "libx264", "yuv444p"),
        ("deep.mkv", "libx264", "yuv420p10le"),
        ("a.ts", "libx264", "yuv422p"),
        ("b-frames.avi", "libx264", "yuv420p"),
        ("raw.avi", "rawvideo", "bgr24"),
        ("raw.h264", "libx264", "yuv420p"),
        ("a.mov", "mpeg4", "yuv420p"),
    ],
)
def test_every_frame_comes_in_order_and_on_time(tmp_path, caplog, name, codec, layout):
    path = write_video(tmp_path / name, numbered(30), codec, layout, rate=15)
    frames = list(open_source(path))
    assert [index_of(frame) for frame in frames] == list(range(30))
    assert [frame.seconds for frame in frames] == pytest.approx(np.arange(30) / 15, abs=1e-3)
    assert not caplog.records


def test_planes_are_the_decoders_own(tmp_path):
    path = write_video(tmp_path / "a.mp4", numbered(3, width=100))
    frame = next(open_source(path))
    with av.open(path) as container:
        expected = next(container.decode()).to_ndarray()
    assert isinstance(frame.pixels.base, av.video.plane.VideoPlane)
    np.testing.assert_array_equal(frame.pixels, expected[:64])
    np.testing.assert_array_equal(frame.chroma, expected[64:].reshape(2, 32, 50))


@pytest.mark.parametrize("layout", ["gray", "yuv420p", "yuv422p", "bgr0"])
def test_odd_sizes(tmp_path, layout):
    frames = list(open_source(write_video(tmp_path / "a.mkv", numbered(4, 97, 65), "ffv1", layout)))
    assert [(frame.width, frame.height) for frame in frames] == [(97, 65)] * 4
    assert (frames[0].chroma is None) == (layout == "gray")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_variable_rate_keeps_its_times_unless_a_rate_is_given(tmp_path, name):
    times = [0, 0.033, 0.066, 0.1, 0.2, 0.3, 0.4, 1.5, 1.6]
    path = write_video(tmp_path / name, numbered(len(times)), times=times)
    assert [frame.seconds for frame in open_source(path)] == pytest.approx(times)
    assert [frame.seconds for frame in open_source(path, fps=10)] == pytest.approx(np.r_[:9] / 10)


def test_an_assumed_rate_is_stated(tmp_path, caplog):
    path = write_video(tmp_path / "a.mjpeg", numbered(5), "mjpeg", "yuvj420p")
    assert list(open_source(path))[-1].seconds == pytest.approx(4 / 25)
    assert "states no frame rate: taking 25" in caplog.text


@pytest.mark.parametrize("share", [0.5, 0.85])
@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp4", "libx264", {"movflags": "faststart"}),
        ("a.mkv", "libx264", {}),
        ("a.avi", "mpeg4", {}),
        ("a.avi", "rawvideo", {}),
    ],
)
def test_truncation_is_reported_after_the_frames_before_it(tmp_path, name, codec, options, share):
    path = cut(write_video(tmp_path / name, numbered(50), codec, **options), share)
    frames = []
    with pytest.raises(SourceError, match="is truncated: it ends after"):
        frames.extend(open_source(path))
    assert [index_of(frame) for frame in frames[:12]] == list(range(12))


def test_sound_that_outlasts_the_picture_is_no_truncation(tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as container:
        video, sound = container.add_stream("ffv1", 25), container.add_stream("pcm_s16le", 8000)
        video.codec_context.width, video.codec_context.height = 96, 64
        for picture in numbered(10):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 24000), np.int16), layout="mono")
        silence.sample_rate = 8000
        container.mux(sound.encode(silence) + sound.encode() + video.encode())
    assert len(list(open_source(tmp_path / "a.mkv"))) == 10


def test_damage_in_the_middle_is_passed_over_and_reported(tmp_path, caplog):
    path = write_video(tmp_path / "a.mp4", numbered(50), movflags="faststart")
    with av.open(path) as container:
        packet = list(container.demux())[20]
    data = bytearray(path.read_bytes())
    data[packet.pos : packet.pos + 8] = b"\xff" * 8
    path.write_bytes(data)
    assert index_of(list(open_source(path))[-1]) > 40
    assert "damaged frames" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("missing.mp4", None, "No such file"),
        ("empty.mp4", b"", "is empty"),
        ("noise.mp4", np.random.default_rng(0).bytes(20000), "is not a video"),
        ("notes.txt", b"a line of notes\n" * 500, "holds no video"),
        ("one.png", cv2.imencode(".png", np.zeros((64, 64), np.uint8))[1], "is one picture"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_video_is_named(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=message):
        list(open_source(tmp_path / name))


@pytest.mark.parametrize("arguments", [{"fps": 0}, {"fps": float("nan")}, {"size": (8, 8)}])
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        open_source("a.mp4", **arguments)


def test_a_folder_is_read_in_natural_order(tmp_path, caplog):
    for index in range(12):
        cv2.imwrite(str(tmp_path / f"f{index}.PNG"), np.full((32, 32), index, np.uint8))
    (tmp_path / "._f0.PNG").write_bytes(b"a resource fork")
    (tmp_path / "Thumbs.db").write_bytes(b"thumbnails")
    frames = list(open_source(tmp_path, fps=10))
    assert [(frame.pixels[0, 0], frame.seconds) for frame in frames] == [
        (index, index / 10) for index in range(12)
    ]
    assert not caplog.records
    assert list(open_source(tmp_path))[-1].seconds == 11 / 25
    assert "25 frames a second" in caplog.text


def test_a_folder_names_what_is_wrong(tmp_path):
    with pytest.raises(SourceError, match="holds no pictures"):
        open_source(tmp_path)
    (tmp_path / "1.jpg").write_bytes(b"")
    with pytest.raises(SourceError, match=r"1\.jpg is not a picture"):
        list(open_source(tmp_path))


def test_leaving_the_loop_early_stops_the_thread(tmp_path):
    path = write_video(tmp_path / "a.mp4", numbered(50))
    before = set(threading.enumerate())
    for _ in open_source(path):
        (reader,) = set(threading.enumerate()) - before
        break
    gc.collect()
    reader.join(10)
    assert not reader.is_alive()


def test_closing_waits_for_a_picture_that_is_being_decoded(monkeypatch):
    monkeypatch.setattr("edgegait.sources.source.CLOSE_SECONDS", 0)
    decoding, decoded = threading.Event(), []

    def frames():
        decoding.set()
        time.sleep(0.05)
        decoded.append(True)
        yield Frame(np.zeros((16, 16), np.uint8), 0)

    with Source(Replay(frames())) as source:
        source.read(0)
        decoding.wait()
    assert decoded
