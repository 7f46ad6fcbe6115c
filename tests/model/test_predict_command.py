import json

import cv2
import numpy as np
import pytest

from edgegait import Model, gei
from edgegait.simulation import crossing
from edgegait.sources.pictures import is_silhouette, read_energy, read_picture


@pytest.fixture(scope="module")
def masks():
    walk_scene = crossing(size=(320, 240), tall=110, seed=1)
    walker = walk_scene.walkers[0]
    start = (walker.start + walker.end - walker.period) / 2
    return [walk_scene.render(start + walker.period * step / 24).mask for step in range(24)]


def save(folder, pictures, suffix=".png"):
    folder.mkdir(parents=True, exist_ok=True)
    for index, picture in enumerate(pictures):
        cv2.imwrite(str(folder / f"{index}{suffix}"), picture)
    return folder


def as_picture(energy):
    return np.round(energy * 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("store", "suffix"),
    [
        (lambda mask: mask, ".png"),
        (lambda mask: mask // 255, ".png"),
        (lambda mask: mask.astype(np.uint16) // 255, ".png"),
        (lambda mask: cv2.cvtColor(mask, cv2.COLOR_GRAY2BGRA), ".PNG"),
        (lambda mask: 255 - mask, ".png"),
        (lambda mask: mask, ".jpg"),
    ],
    ids=["plain", "0 and 1", "16 bits", "colour", "black on white", "JPEG"],
)
def test_silhouettes_however_saved_give_the_same_gei(masks, tmp_path, store, suffix):
    save(tmp_path, map(store, [0 * masks[0], *masks]), suffix)
    assert is_silhouette(read_picture(tmp_path / f"3{suffix}"))
    np.testing.assert_allclose(read_energy(tmp_path), gei(masks), atol=1e-6)


def test_predict_agrees_with_the_model(edgegait, masks, tmp_path):
    folder = save(tmp_path / "walk", masks)
    picture = save(tmp_path / "gei", [as_picture(gei(masks))]) / "0.png"
    status, out, err = edgegait("predict", folder, picture, "--view", 90)
    model = Model.load()
    first, second = map(json.loads, out.splitlines())
    assert (status, err) == (0, "")
    assert first == {"path": str(folder), **model.predict_silhouettes(masks, 90)._asdict()}
    assert second["p_female"] == pytest.approx(model.predict(gei(masks), 90).p_female, abs=0.05)


def test_a_folder_of_geis_is_not_taken_for_one_walk(edgegait, masks, tmp_path):
    save(tmp_path / "a", [as_picture(gei(masks))] * 150)
    save(tmp_path / "b" / "090", masks)
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    paths = [json.loads(line)["path"] for line in edgegait("predict", tmp_path)[1].splitlines()]
    assert paths == [*(f"{tmp_path}/a/{index}.png" for index in range(150)), f"{tmp_path}/b/090"]


def test_bad_paths_are_named_and_the_rest_answered(edgegait, masks, tmp_path):
    save(tmp_path, [as_picture(gei(masks))])
    (tmp_path / "text.png").write_text("words")
    (tmp_path / "empty").mkdir()
    save(tmp_path / "blank", [0 * masks[0]] * 3)
    bad = ["missing.png", "text.png", "empty", "blank"]
    status, out, err = edgegait("predict", *(tmp_path / name for name in [*bad, "0.png"]))
    assert status == 1
    assert json.loads(out)["path"].endswith("0.png")
    assert all(name in line for name, line in zip(bad, err.splitlines(), strict=True))


def test_real_geis_and_silhouettes_are_told_apart(edgegait, data):
    out = edgegait("predict", data / "casia-b-gei/007/nm-01", data / "casia-a-silhouettes/fyc")[1]
    paths = [json.loads(line)["path"] for line in out.splitlines()]
    assert sum(path.endswith(".jpg") for path in paths) == 11
    assert len(paths) == 11 + len(list((data / "casia-a-silhouettes/fyc").iterdir()))
