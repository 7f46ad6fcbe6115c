import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgegait.redaction import redact


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rtsp://admin:hunter2@cam:554/a", "rtsp://***@cam:554/a"),
        ("rtsp://a:b@one/ and mqtt://c:d@two/", "rtsp://***@one/ and mqtt://***@two/"),
        ("http://cam/v?user=a&Password=hunter2&n=1", "http://cam/v?user=a&Password=***&n=1"),
        ("rtsp://cam/user=admin_password=hunter2_channel=1", "rtsp://cam/user=admin_password=***"),
        ("rtsp://cam/stream", "rtsp://cam/stream"),
        ("clips/walk@2x.mp4", "clips/walk@2x.mp4"),
        ("clips/monkey=1.mp4 is empty", "clips/monkey=1.mp4 is empty"),
    ],
)
def test_examples(text, expected):
    assert redact(text) == expected


@given(st.text("ab1 @/#?%&=!", min_size=1))
def test_any_password_goes(password):
    assert redact(f"rtsp://admin:x{password}@cam/a") == "rtsp://***@cam/a"
