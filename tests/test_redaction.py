import pytest
from hypothesis import given
from hypothesis import strategies as st
from servers import free_port, until

from edgegait.redaction import redact, safe_address
from edgegait.sources import open_source


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://admin:hunter2@cam:554/a", "rtsp://cam:554"),
        ("http://[::1]:80/v?u=a&p=hunter2", "http://[::1]:80"),
        ("rtsp://cam/user=admin_password=hunter2_channel=1", "rtsp://cam"),
        ("http://cam/v?pw=hun@ter2", "http://..."),
        ("rtsp://admin:1234/5@cam", "rtsp://..."),
        ("rtsp://admin:hunter2", "rtsp://..."),
        ("admin:hunter2@cam/a", "..."),
    ],
)
def test_only_the_scheme_host_and_port_are_shown(address, shown):
    assert safe_address(address) == shown


@pytest.mark.parametrize("name", ["clips/walk@2x.mp4", "door=a.toml", "12:30.mp4", "door=1,2,3"])
def test_other_arguments_stay(name):
    assert redact(f"cannot read {name}", [name]) == f"cannot read {name}"


@given(
    st.text("XYZ @/#?%&=!:'\\", min_size=1),
    st.sampled_from(["rtsp://a:X{}@cam/a", "rtsp:/a:X{}@cam", "a:X{}@cam", "http://cam/v?p=X{}"]),
)
def test_any_password_goes(password, form):
    address = form.format(password)
    assert not set("XYZ") & set(redact(f"{address} or {address!r}", [f"--option={address}"]))


@pytest.mark.parametrize(
    "form",
    [
        "admin:SECRET@HOST/sub",
        "rtsp:/admin:SECRET@HOST/sub",
        "rtsp//admin:SECRET@HOST/sub",
        "HOST/v?u=a&p=SECRET",
        "rtsp://admin:SECRET two@HOST/sub",
        "rtsp://admin:12 SECRET SECRET@HOST/sub",
        "door=rtsp://admin:SECRET#1@HOST/sub",
    ],
)
def test_a_mistyped_address_is_not_repeated(edgegait, monkeypatch, form):
    address = form.replace("HOST", f"127.0.0.1:{free_port()}")
    monkeypatch.setenv("EDGEGAIT_SOURCE", address)
    for arguments in (["run"], ["run", *address.split()], address.split()):
        status, out, err = edgegait(*arguments)
        assert status != 0
        assert "SECRET" not in out + err


def test_nor_is_the_query_of_a_camera_that_is_offline(caplog):
    with open_source(f"http://127.0.0.1:{free_port()}/SECRET?pw=SECRET") as source:
        until(lambda: source.read() or source.problem)
    assert "offline" in caplog.text
    assert "SECRET" not in caplog.text + source.label
