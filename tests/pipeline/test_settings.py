import numpy as np
import pytest

from edgegait import Config, Pipeline
from edgegait.errors import InputError

# Settings as the first release stored them; they must always open.
VERSION_1 = """\
view = 90
rotate = 180
median = 8
energy_threshold = 0.1
reduce = 2
watch = [[0, 100, 640, 380]]
ignore = [[500, 0, 140, 90], [0, 0, 50, 50]]
"""
EXPECTED = Config([(0, 100, 640, 380)], [(500, 0, 140, 90), (0, 0, 50, 50)], 90, 180, 8, 0.1, 2)


def load(tmp_path, content):
    path = tmp_path / "camera.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return Config.load(path)


@pytest.mark.parametrize(
    "text",
    [
        VERSION_1,
        "\ufeff" + VERSION_1.replace("\n", "\r\n\r\n"),
        VERSION_1.replace(" = ", "\u00a0= ").replace("180", '"180"').replace("640", '"640"'),
        VERSION_1.upper().replace("_", "-"),
        VERSION_1.replace("[[0, 100, 640, 380]]", "[0, 100, 640, 380]").replace("= 90", "= 90.0"),
    ],
)
def test_settings_as_people_type_them(tmp_path, text):
    assert load(tmp_path, text) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("veiw = 90", "unknown key 'veiw': did you mean view"),
        ("view = 400", "view must be"),
        ("view = true", "view must be"),
        ("view = 1\nVIEW = 2", "view is set twice"),
        ("rotate = 45", "rotate must be"),
        ("energy_threshold = nan", "energy_threshold must be"),
        ("watch = [[0.1, 0.1, 0.5, 0.5]]", "watch zones must be .* in pixels"),
        ("ignore = 'door'", "ignore zones must be"),
        ("fov = 0", "fov must be"),
        ("greet_distance = -1", "greet_distance must be"),
        ("lines = [0, 0, 9, 9]", "lines must give each a name"),
        ("zones.a = [0, 0, 9, 9]", "zone a must be x, y of 3 to"),
        ("lines.a = [0.1, 0.5, 0.9, 0.5]", "line a is under 2 px"),
        ("lines.'a:b' = [0, 0, 9, 9]", "lines take names"),
        ("[lines]\nfov = 60", "fov is a setting, and must stand above"),
        ("view = ", "line 1|end of document"),
        ("view = 90".encode("utf-16"), "UTF-8"),
    ],
)
def test_errors_name_the_file_and_the_key(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"camera.toml: .*({cause})"):
        load(tmp_path, content)


def test_a_zone_outside_the_picture_is_refused():
    pipeline = Pipeline(config=Config(watch=[(900, 0, 50, 50)]))
    with pytest.raises(InputError, match=r"watch zone .* outside the 64x48 picture"):
        pipeline.process(np.zeros((48, 64), np.uint8), 0)


@pytest.mark.parametrize(
    "text",
    [
        'fov = 70\n[zones]\n"Front Left" = [0, 0, 9, 0, 0, 9]\n[lines]\nDoor = [0, 5, 9, 5]',
        'FOV = "70"\nzones."Front Left" = [[0, 0], [9, 0], [0, 9]]\nLines = {Door = [0,"5",9,5]}',
    ],
)
def test_zones_and_lines_keep_their_names(tmp_path, text):
    shapes = {"zones": {"Front Left": (0, 0, 9, 0, 0, 9)}, "lines": {"Door": (0, 5, 9, 5)}}
    assert {load(tmp_path, text)} == {Config(fov=70, **shapes)}


def test_a_line_outside_the_picture_is_refused():
    pipeline = Pipeline(config=Config(lines={"door": (0, 50, 64, 90)}))
    with pytest.raises(InputError, match="line door is outside the 64x48 picture"):
        pipeline.process(np.zeros((48, 64), np.uint8), 0)
