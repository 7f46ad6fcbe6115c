"""What recorders, cameras and phones really save, with the ffmpeg program as the other party."""

import av
import cv2
import numpy as np
import pytest
from clips import cut, ffmpeg, index_of, numbered, write_video

from edgegait import Frame
from edgegait.errors import InputError, SourceError
from edgegait.sources import open_source


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("plain") / "a.mp4", numbered(30))


def oriented(source, target, degrees, mirrored):
    with av.open(source) as original, av.open(target, "w") as copy:
        stream = copy.add_stream_from_template(original.streams.video[0])
        stream.set_display_rotation(degrees, hflip=mirrored)
        for packet in original.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    return target


@pytest.mark.parametrize(
    ("options", "name", "aspect"),
    [
        ("-vf setsar=2", "a.mp4", 2),
        ("-vf setsar=6/11 -c:v libx264", "a.ts", 6 / 11),
        ("-vf setsar=2", "a.h264", 2),
        ("-vf setsar=3/4", "a.avi", 3 / 4),
        ("-c copy -aspect 2:1", "container-only.mkv", 4 / 3),
        ("-vf setsar=0", "untagged.mp4", 1),
        ("-vf setsar=50", "junk.mp4", 1),
    ],
)
def test_the_shape_of_pixels_is_read_and_can_be_overruled(plain, tmp_path, options, name, aspect):
    path = ffmpeg(plain, options, tmp_path / name)
    frames = list(open_source(path))
    assert [frame.pixel_aspect for frame in frames] == pytest.approx([aspect] * 30)
    assert frames[0].pixels.shape == (64, 96)
    assert next(open_source(path, pixel_aspect=1.5)).pixel_aspect == 1.5


@pytest.mark.parametrize("aspect", [0, -1, 9, float("nan"), "2:1"])
def test_a_shape_that_no_pixel_has_is_refused(plain, aspect):
    with pytest.raises(InputError, match="width over its height"):
        open_source(plain, pixel_aspect=aspect)
    with pytest.raises(InputError, match="width over its height"):
        Frame(np.zeros((16, 16), np.uint8), 0, pixel_aspect=aspect)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_all_eight_orientations_are_shown_as_a_player_does(plain, tmp_path, degrees, mirrored):
    wide = ffmpeg(plain, "-vf setsar=2 -frames 2", tmp_path / "wide.mp4")
    path = oriented(wide, tmp_path / "a.mp4", degrees, mirrored)
    frame = next(open_source(path))
    shown = ffmpeg(path, "-frames 1", tmp_path / "shown.yuv").read_bytes()
    assert b"".join(plane.tobytes() for plane in (frame.pixels, *frame.chroma)) == shown
    assert (frame.width, frame.pixel_aspect) == ((64, 0.5) if degrees % 180 else (96, 2))


@pytest.mark.parametrize(
    ("options", "name", "piped"),
    [
        ("-c:v libx264", "b-frames.asf", False),
        ("-c:v libx264 -f asf", "b-frames.asf", True),
        ("-c:v mpeg4 -bf 2 -q:v 2", "b-frames.wmv", False),
        ("-c:v libx264", "b-frames.mxf", False),
        ("-c:v libx264", "b-frames.flv", False),
        ("-c:v mpeg2video -bf 2 -q:v 2", "b-frames.mpg", False),
        ("-c:v mpeg4 -q:v 2 -f avi", "a.avi", True),
        ("-c:v libx264 -f avi", "a.avi", True),
        ("-c:v libx264 -f matroska", "a.mkv", True),
    ],
)
def test_a_whole_recording_comes_whole_and_on_time(plain, tmp_path, options, name, piped):
    source = open_source(ffmpeg(plain, options, tmp_path / name, piped=piped))
    frames = list(source)
    assert list(map(index_of, frames)) == list(range(30))
    assert [frame.seconds for frame in frames] == pytest.approx(np.arange(30) / 25, abs=1e-3)
    assert source.length is None or source.length == pytest.approx(30, abs=3)


def test_a_raw_stream_wrapped_without_its_times_never_runs_backwards(plain, tmp_path):
    path = ffmpeg(ffmpeg(plain, "", tmp_path / "a.h264"), "-c copy", tmp_path / "a.mp4")
    assert np.diff([frame.seconds for frame in open_source(path)]).min() > 0


def test_an_mp4_that_was_cut_before_its_index_says_so(tmp_path):
    with pytest.raises(SourceError, match="no whole index"):
        open_source(cut(write_video(tmp_path / "a.mp4", numbered(30)), 0.6))


@pytest.mark.parametrize(
    "options",
    [
        "-c:v libx264 -pix_fmt yuv420p",
        "-c:v libx264 -pix_fmt yuvj420p",
        "-c:v mjpeg -pix_fmt yuvj444p",
        "-c:v ffv1 -vf scale=out_range=full -color_range pc -pix_fmt yuv420p",
        "-c:v ffv1 -vf scale=out_range=full -color_range pc -pix_fmt yuv420p10le",
        "-c:v ffv1 -pix_fmt gray",
        "-c:v ffv1 -pix_fmt bgr0",
    ],
)
def test_contrast_and_shape_reach_the_annotated_video(edgegait, tmp_path, options):
    greys = np.repeat(np.uint8([[10, 128, 245]]), 32, 1).repeat(64, 0)
    cv2.imwrite(str(tmp_path / "a.png"), cv2.cvtColor(greys, cv2.COLOR_GRAY2BGR))
    path = ffmpeg(tmp_path / "a.png", options, tmp_path / "a.mkv")
    out = tmp_path / "out.mp4"
    assert edgegait("run", path, "--annotate", out, "--pixel-aspect", "2:1")[0] == 0
    shown = cv2.imread(str(ffmpeg(out, "-vf scale=iw*sar:ih", tmp_path / "shown.png")))
    assert shown.shape == (64, 192, 3)
    assert shown[32, 32::64, 1] == pytest.approx([10, 128, 245], abs=3)
