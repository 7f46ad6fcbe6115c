import csv
import json
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from made_up import save_gei

from edgegait.errors import InputError
from edgegait.events import Walk
from edgegait.model.angles import angle_between
from edgegait.simulation import Person, Scene, Walker
from edgegait.training.datasets import load
from edgegait.training.datasets.collector import Collector
from edgegait.training.outlines import companion

LEFT, RIGHT = (-2.2, 5.5), (2.2, 5.5)


def filmed(path, *walkers):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 25, (400, 300))
    for frame in Scene(walkers, size=(400, 300)).frames(25):
        writer.write(frame.pixels)
    writer.release()
    return path


@pytest.fixture(scope="module")
def pacing(tmp_path_factory):
    """In from the right, then to and fro: four straight walks."""
    route = ((4, 5.5), LEFT, RIGHT, LEFT, (4, 5.5))
    walker = Walker.along(Person.random(1), *route, start=1)
    return filmed(tmp_path_factory.mktemp("clips") / "pacing.avi", walker)


def rows(folder):
    with (folder / "walks.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_walks_are_stored_as_geis_and_silhouettes_and_nothing_else(pacing, tmp_path, printed):
    folder = tmp_path / "walks"
    lines = printed("collect", pacing, "--person", "Zoë 1", "--gender", "F", "-o", folder)
    files = {path for path in folder.rglob("*") if path.is_file()}
    geis = [Path(line["path"]) for line in lines]
    assert files == {folder / "walks.csv", *geis, *map(companion, geis)}
    assert folder.stat().st_mode & 0o077 == 0
    samples = load(folder).samples
    assert (set(samples.person), samples.female.all()) == ({"zoë 1"}, True)
    assert (angle_between(samples.view, [90, 270, 90, 270]) < 45).all()
    assert not samples.view_known.any()
    assert (samples.silhouettes >= 5).all()


def test_a_listed_clip_gives_what_collect_gives(pacing, tmp_path, printed):
    printed("collect", pacing, "--person", "a", "--gender", "m", "-o", tmp_path / "walks")
    (tmp_path / "clips.csv").write_text(f"clip,person,gender,angle\n{pacing},a,m,90\n")
    listed = load(tmp_path / "clips.csv").samples
    assert listed.view.tolist() == [90, 270, 90, 270]
    collected = load(tmp_path / "walks").samples
    assert len(set(listed.digest)) == 1, "a clip is known by its file"
    np.testing.assert_allclose(listed.energies(), collected.energies(), atol=0.51 / 255)


def test_a_kill_loses_no_finished_walk(pacing, tmp_path):
    command = [sys.executable, "-m", "edgegait", "collect", pacing, "-o", tmp_path]
    with subprocess.Popen(
        [*command, "--person=a", "--gender=f"], stdout=subprocess.PIPE
    ) as running:
        first = running.stdout.readline()
        running.kill()
        reported = [json.loads(line)["path"] for line in [first, *running.stdout]]
    assert set(reported) <= {str(tmp_path / row["path"]) for row in rows(tmp_path)}
    dataset = load(tmp_path)
    assert len(dataset.samples) >= len(reported)
    assert not dataset.skipped


def test_a_passer_by_is_not_recorded_as_the_volunteer(tmp_path, edgegait, printed):
    clip = filmed(
        tmp_path / "two.avi",
        Walker.along(Person.random(1), (-4, 5.5), (4, 5.5), start=1),
        Walker.along(Person.random(2), (-6.5, 5.5), (4, 5.5), start=1),
    )
    command = ("collect", clip, "--person=a", "--gender=f", "-o", tmp_path / "walks")
    status, _, err = edgegait(*command)
    assert status == 1
    assert "someone else was walking" in err
    assert not list((tmp_path / "walks").iterdir())
    assert len(printed(*command, "--in-company")) == 2


def add_walk(folder, person="a", gender="f", **options):
    collector = Collector(folder, person, gender, **options)
    collector.open([])
    collector.on_walk(Walk(1, np.tri(128, 88, dtype=np.float32), 90, 2.0, 1.0, ()))


def test_a_table_edited_in_a_spreadsheet_is_added_to(tmp_path):
    add_walk(tmp_path, "Zoë")
    edited = "Spring\r\nSex;Name;File;Notes\r\nF;Zoë;zoë/0001.png;tall, quick"
    (tmp_path / "walks.csv").write_bytes(edited.encode("cp1252"))
    with pytest.raises(InputError, match="save it as CSV in UTF-8"):
        add_walk(tmp_path)
    (tmp_path / "walks.csv").write_bytes(edited.encode("utf-8-sig"))
    add_walk(tmp_path, "zoë", view=270, condition="bag")
    assert '"tall, quick"' in (tmp_path / "walks.csv").read_text("utf-8")
    samples = load(tmp_path).samples
    assert (samples.headcount(), samples.view[1], samples.condition[1]) == ((1, 0), 270, "bag")


@pytest.mark.parametrize(
    ("person", "gender", "message"),
    [
        ("=cmd()", "f", "the person takes"),
        ("'-1", "f", "the person takes"),
        ("a;@b", "f", "the person takes"),
        ("../up", "f", "the person takes"),
        ("b", "1", "must be female or male"),
        ("A", "male", "both female and male"),
    ],
)
def test_bad_labels_are_refused_before_filming(tmp_path, edgegait, person, gender, message):
    add_walk(tmp_path)
    status, _, err = edgegait(
        "collect", "absent.avi", "--person", person, "--gender", gender, "-o", tmp_path
    )
    assert status == 1
    assert message in err
    assert len(rows(tmp_path)) == 1


@pytest.mark.parametrize(
    "spellings",
    [
        ["प्रिया"],
        ["สมศักดิ์"],
        ["Jose\u0301", "JOS\u00c9"],
        ["O\u2019Brien", "o'brien"],
        ["علی\u200cپور"],
        ["Smith, J.  Jr.", "smith, j. jr."],
        ["'t Hart"],
        ["walks.csv"],
        ["\U00020bb7" * 64],
    ],
)
def test_a_name_in_any_script_is_one_person_with_one_folder(tmp_path, spellings):
    for name in spellings * 2:
        add_walk(tmp_path, name)
    samples = load(tmp_path).samples
    assert (len(samples), samples.headcount()) == (2 * len(spellings), (1, 0))
    assert len({Path(path).parent for path in samples.source}) == 1


def test_people_never_share_a_folder(tmp_path):
    (tmp_path / "ann-marie").mkdir()
    (tmp_path / "walks.csv").write_text("path,person,gender\nann-marie/0001.png,Ann Marie,F\n")
    names = ["Ann-Marie", "Ann Marie", "Ann.Marie", "Ann_Marie", "ann-marie (2)"]
    for name in names * 2:
        add_walk(tmp_path, name)
    owners = {(Path(row["path"]).parent, row["person"]) for row in rows(tmp_path)}
    assert len(owners) == len(dict(owners)) == len(names)
    assert dict(owners)[Path("ann-marie")] == "Ann Marie"


def test_collecting_needs_no_extra(tmp_path):
    add_walk(tmp_path)
    script = (
        "import sys, pathlib; sys.modules.update(dict.fromkeys(['bs4', 'scipy', 'xgboost']));"
        "from edgegait.training.datasets.collector import Collector;"
        "Collector(pathlib.Path(sys.argv[1]), 'a', 'm')"
    )
    ran = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert "both female and male" in ran.stderr


def test_collect_takes_the_shape_of_a_pixel(pacing, tmp_path, printed):
    def width(*options):
        folder = tmp_path / str(len(options))
        printed("collect", pacing, "--person", "a", "--gender", "m", "-o", folder, *options)
        return load(folder).samples.energies().mean()

    assert width("--pixel-aspect", "6:5") == pytest.approx(1.2 * width(), rel=0.05)


def test_damaged_silhouettes_are_named(tmp_path):
    save_gei(tmp_path / "a/0001.png")
    companion(tmp_path / "a/0001.png").write_bytes(b"PK\x03\x04 cut short")
    (tmp_path / "walks.csv").write_text("path,person,gender\na/0001.png,a,F\n")
    with pytest.raises(InputError, match=r"0001\.silhouettes\.npz.*delete it"):
        load(tmp_path)
