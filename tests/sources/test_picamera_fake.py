"""What libcamera's virtual camera cannot show: padding, sensor modes, exposure, a pulled cable."""

import itertools
import json
import os
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from edgegait.errors import InputError, MissingExtraError, SourceError
from edgegait.sources import live, open_source, picamera, tuning


def mode(size, fps, view):
    return {"size": size, "fps": fps, "bit_depth": 10, "crop": (0, 0, *view)}


IMX219 = [
    mode((640, 480), 206, (1280, 960)),
    mode((1640, 1232), 41, (3280, 2464)),
    mode((1920, 1080), 47, (1920, 1080)),
    mode((3280, 2464), 21, (3280, 2464)),
]
IMX708 = [
    mode((1536, 864), 120, (3072, 1728)),
    mode((2304, 1296), 56, (4608, 2592)),
    mode((4608, 2592), 14, (4608, 2592)),
]


class Rig:
    """The scene and the hardware, which outlast a Picamera2 object."""

    def __init__(self):
        self.modes, self.light, self.cable, self.tick = IMX219, 1 / 600, True, 0
        self.cameras, self.model = [], "imx219"


class FakeCamera:
    """A Pi 5's: rows padded to 128, and automatic exposure that prefers a long shutter."""

    rig = None

    def __init__(self, number):
        names = ["AeEnable", "AwbEnable", "ExposureTime", "AeFlickerMode", "AeFlickerPeriod"]
        self.camera_controls = dict.fromkeys(names) | {"AnalogueGain": (1.0, 10.7, 1.0)}
        sizes = [SimpleNamespace(width=m["size"][0], height=m["size"][1]) for m in self.rig.modes]
        formats = SimpleNamespace(pixel_formats=["SRGGB10_CSI2P"], sizes=lambda layout: sizes)
        raw = SimpleNamespace(at=lambda index: SimpleNamespace(formats=formats))
        self.camera = SimpleNamespace(generate_configuration=lambda roles: raw)
        self.camera_properties = {"Model": self.rig.model}
        self.controls, self.job, self.closed = {}, None, False
        self.rig.cameras.append(self)

    @staticmethod
    def global_camera_info():
        return [{}]

    def create_video_configuration(self, **configuration):
        return configuration | {"controls": {}}

    def configure(self, configuration):
        assert configuration["raw"] is None, "raw buffers are more than a Zero 2 can spare"
        self.configuration = configuration
        size = configuration["sensor"]["output_size"]
        (chosen,) = (mode for mode in self.rig.modes if mode["size"] == size)
        self.camera_controls["FrameDurationLimits"] = (1e6 / chosen["fps"], 10**6, None)
        self.camera_controls["ScalerCrop"] = ((0, 0, 64, 64), chosen["crop"], None)
        self.set_controls(configuration["controls"])
        width, height = configuration["main"]["size"]
        shape = (configuration["buffer_count"], height * 3 // 2, -(-width // 128) * 128)
        self.free = list(np.full(shape, 255, np.uint8))

    def camera_configuration(self):
        return self.configuration

    def set_controls(self, controls):
        assert controls.keys() <= self.camera_controls.keys()
        self.controls |= controls

    def start(self):
        pass

    def capture_request(self, wait):
        self.job = object()
        return self.job

    def wait(self, job, timeout):
        assert self.free, "every buffer is held"
        if not self.rig.cable:
            self.rig.cable = len(self.rig.cameras) > 1
            raise TimeoutError
        self.job = None
        self.rig.tick += 1
        exposure = self.controls.get("ExposureTime") or 30_000
        gain = self.controls.get("AnalogueGain") or 100 / self.rig.light / exposure
        width, height = self.configuration["main"]["size"]
        array = self.free.pop(0)
        array[:height, :width] = min(255, round(self.rig.light * exposure * gain))
        array[0, 0] = self.rig.tick % 256
        array[height:].reshape(2, height // 2, -1)[:, :, : width // 2] = [[[50]], [[60]]]
        metadata = {"SensorTimestamp": self.rig.tick * 10**9 // 30, "FrameDuration": 33333}
        metadata |= {"ExposureTime": exposure, "AnalogueGain": gain}
        return SimpleNamespace(
            array=array, get_metadata=lambda: metadata, release=lambda: self.free.append(array)
        )

    def cancel_all_and_flush(self):
        self.job = None

    def close(self):
        assert self.job is None, "close() would block"
        self.closed = True


class FakeMapping:
    def __init__(self, request, stream, write):
        self.array = request.array

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        del self.array


@pytest.fixture
def rig(monkeypatch):
    monkeypatch.setattr(FakeCamera, "rig", Rig())
    module = SimpleNamespace(Picamera2=FakeCamera, MappedArray=FakeMapping)
    monkeypatch.setitem(sys.modules, "picamera2", module)
    libcamera = SimpleNamespace(StreamRole=SimpleNamespace(Raw="raw"))
    monkeypatch.setitem(sys.modules, "libcamera", libcamera)
    monkeypatch.setenv("TZ", "Europe/London")
    monkeypatch.setenv("EDGEGAIT_MAINS_HZ", "")
    return FakeCamera.rig


def capture(fps=None, size=(320, 240)):
    return closing(picamera.PiCamera(0, fps, size).frames(threading.Event()))


def after(frames, seconds):
    return next(itertools.islice(frames, round(seconds * 30), None))


def test_padding_is_left_out_without_a_copy(rig):
    with capture() as frames:
        frame = after(frames, 1)
        assert (frame.pixels.shape, frame.pixels.strides) == ((240, 320), (384, 1))
        assert (frame.pixels[1:] == 100).all()
        assert [np.unique(plane).tolist() for plane in frame.chroma] == [[50], [60]]
        assert np.shares_memory(frame.pixels, rig.cameras[0].free[0].base)


def test_frames_that_are_kept_stay_whole_and_do_not_starve_the_camera(rig):
    with capture() as frames:
        kept = [frame.pixels[:1] for frame in itertools.islice(frames, 20)]
    assert [row[0, 0] for row in kept] == list(range(1, 21))


@pytest.mark.parametrize(
    ("modes", "fps", "sensor", "size"),
    [
        (IMX219, None, (1640, 1232), (640, 480)),
        (IMX219, 15, (1640, 1232), (640, 480)),
        (IMX708, None, (2304, 1296), (640, 360)),
        (IMX708, 90, (2304, 1296), (640, 360)),
        (IMX219, 60, (1640, 1232), (640, 480)),
    ],
)
def test_the_whole_sensor_is_used(rig, modes, fps, sensor, size):
    rig.modes = modes
    with capture(fps, None) as frames:
        frame = next(frames)
    assert rig.cameras[0].configuration["sensor"]["output_size"] == sensor
    assert (frame.width, frame.height) == size


def test_exposure_settles_locks_short_and_follows_the_day(rig):
    with capture() as frames:
        assert after(frames, 3).pixels[9, 9] == 100
        controls = rig.cameras[0].controls
        assert controls["ExposureTime"] == 10_000
        assert controls["AeEnable"] is controls["AwbEnable"] is False
        rig.light /= 2
        assert after(frames, 2).pixels[9, 9] == 50
        rig.light *= 2
        assert {after(frames, 0.2).pixels[9, 9] for _ in range(30)} == {100}
        rig.light /= 2
        assert after(frames, 8).pixels[9, 9] == 100
        assert (controls["ExposureTime"], controls["AeEnable"]) == (20_000, False)


def test_frames_that_the_camera_dropped_are_counted(rig):
    reader = picamera.PiCamera(0, None, None)
    with closing(reader.frames(threading.Event())) as frames:
        next(frames)
        rig.tick += 4
        assert (next(frames).seconds, reader.skipped) == (pytest.approx(5 / 30), 4)


def test_a_pulled_cable_reopens_the_camera(rig, monkeypatch):
    monkeypatch.setattr(picamera, "STALL_SECONDS", 0.05)
    monkeypatch.setattr(live, "FIRST_RETRY_SECONDS", 0.01)
    with capture() as frames:
        before = after(frames, 1).seconds
        rig.cable = False
        assert next(frames).seconds > before
        assert [camera.closed for camera in rig.cameras] == [True, False]


def test_a_missing_camera_or_library_is_named(rig, monkeypatch):
    with pytest.raises(SourceError, match="cannot open picamera:1: no such camera"):
        next(open_source("picamera:1"))
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(MissingExtraError, match="apt install python3-picamera2"):
        open_source("picamera")


def test_a_rate_that_only_a_crop_reaches_is_lowered_aloud(rig, caplog):
    with capture(60) as frames:
        next(frames)
    assert rig.cameras[0].controls["FrameDurationLimits"] == (round(1e6 / 41),) * 2
    assert "up to 41 frames a second" in caplog.text


@pytest.mark.parametrize(
    ("zone", "hertz", "period"),
    [
        ("Europe/Berlin", "", 10_000),
        ("America/Chicago", "", 8333),
        (":/usr/share/zoneinfo/Asia/Seoul", "", 8333),
        ("America/Argentina/Cordoba", "", 10_000),
        ("Asia/Tokyo", "60 Hz", 8333),
    ],
)
@pytest.mark.parametrize("light", [1 / 400, 1 / 900, 1 / 1900])
def test_the_shutter_lasts_whole_periods_of_the_mains(rig, monkeypatch, zone, hertz, period, light):
    monkeypatch.setenv("TZ", zone)
    monkeypatch.setenv("EDGEGAIT_MAINS_HZ", hertz)
    rig.light = light
    with capture() as frames:
        assert after(frames, 2).pixels[9, 9] == 100
    controls = rig.cameras[0].controls
    assert (controls["AeFlickerMode"], controls["AeFlickerPeriod"]) == (1, period)
    assert controls["ExposureTime"] % period == 0
    assert controls["AnalogueGain"] <= 8


def test_mains_of_another_frequency_is_refused(rig, monkeypatch):
    monkeypatch.setenv("EDGEGAIT_MAINS_HZ", "220")
    with pytest.raises(InputError, match="50 or 60"):
        open_source("picamera")


def test_libcamera_is_given_tunings_with_a_fixed_tone_curve(rig, tmp_path, monkeypatch):
    stock = tmp_path / "stock/rpi/vc4/imx219.json"
    stock.parent.mkdir(parents=True)
    monkeypatch.setattr(tuning, "STOCK_FOLDERS", [tmp_path / "stock"])
    monkeypatch.setenv(tuning.SEARCH_PATH, "/mine")
    for version, contrast in enumerate([{"ce_enable": 1, "gamma_curve": [0, 9]}, {}]):
        stock.write_text(json.dumps({"algorithms": [{"rpi.agc": {}}, {"rpi.contrast": contrast}]}))
        os.utime(stock, (version, version))
        open_source("picamera").close()
        mine, ours = os.environ[tuning.SEARCH_PATH].split(":")
        with open(f"{ours}/rpi/vc4/imx219.json") as copy:
            algorithms = json.load(copy)["algorithms"]
        assert algorithms == [{"rpi.agc": {}}, {"rpi.contrast": contrast | {"ce_enable": 0}}]
        assert mine == "/mine"


@pytest.mark.parametrize("part", [(FakeMapping, "__exit__"), (FakeCamera, "cancel_all_and_flush")])
def test_the_camera_is_closed_whatever_fails_on_the_way(rig, monkeypatch, part):
    def fail(*arguments):
        raise BufferError

    with capture() as frames:
        after(frames, 1)
        monkeypatch.setattr(*part, fail)
    assert rig.cameras[0].closed


@pytest.mark.parametrize(
    ("model", "modes", "size", "fov"),
    [
        ("imx219", IMX219, None, 62.2),
        ("imx708_wide_noir", IMX708, None, 102),
        ("imx708", IMX708, (320, 240), 51.9),
        ("imx477", IMX219, None, None),
    ],
)
def test_a_module_with_a_fixed_lens_states_its_view(rig, model, modes, size, fov):
    rig.model, rig.modes = model, modes
    with capture(size=size) as frames:
        assert next(frames).fov == pytest.approx(fov, abs=0.1)
