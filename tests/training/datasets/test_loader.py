import shutil
import tarfile
import zipfile
from collections import Counter

import numpy as np
import pytest
from made_up import figure, save, save_gei, save_stride, stride, volunteers

from edgegait.energy import gei
from edgegait.errors import InputError
from edgegait.sources import pictures
from edgegait.training.datasets import extraction, load

OU_LABELS = "ID,gender,age\n1,M,-\n2,F,30\n3,F,8\n4,M,51\n"
OU_SPLIT = "# The split\n\nTraining subject ID, Testing subject ID\n1,2\n4,\n,3\n"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "set").mkdir()
    return tmp_path / "set"


def rows(samples):
    columns = (samples.person, samples.female, samples.view, samples.condition)
    return sorted(zip(*(column.tolist() for column in columns), strict=True))


def reasons(dataset):
    return Counter(skip.why for skip in dataset.skipped)


def ou_mvlp(root, silhouettes=False):
    for person in range(1, 5):
        for view in (15, 270):
            if silhouettes:
                save_stride(root / f"Silhouette_{view:03}-01/{person:05}", stride(view=view))
            else:
                save_gei(root / f"GEI/{view:03}-01/{person:05}.png", view=view)
    (root / "subject_info_OUMVLP.csv").write_text(OU_LABELS)
    (root / "ID_list.csv").write_text(OU_SPLIT)
    return root


@pytest.mark.parametrize(("silhouettes", "inside"), [(False, ""), (False, "GEI"), (True, "")])
def test_ou_mvlp_with_its_labels_and_split(root, silhouettes, inside):
    dataset = load(ou_mvlp(root, silhouettes) / inside)
    assert dataset.layout == ("OU-MVLP silhouettes" if silhouettes else "OU-MVLP GEIs")
    assert rows(dataset.samples) == [
        (person, person in "23", view, "normal") for person in "1234" for view in (15, 270)
    ]
    assert [set(side.person) for side in dataset.sides()] == [{"1", "4"}, {"2", "3"}]
    assert not dataset.skipped
    assert load(root, split=False).tested is None


def test_ou_mvlp_without_its_list_is_split_by_the_rule(root, caplog):
    (ou_mvlp(root) / "ID_list.csv").unlink()
    assert set(load(root).sides()[1].person) == {"2", "4"}
    assert "no ID_list.csv" in caplog.text


@pytest.mark.parametrize("name", ["007/cl-02/072.jpg", "gei/007/cl-02/007-cl-02-072.png"])
def test_casia_b_geis(root, name):
    save_gei(root / name)
    (root / "subjects-info-pub.txt").write_text("Subject ID\tGender\n007\tF\n")
    samples = load(root).samples
    assert (rows(samples), samples.origin) == ([("7", True, 72, "coat")], "casia-b")


def test_casia_b_as_downloaded_equals_it_unpacked(root, tmp_path):
    labels = tmp_path / "people.csv"
    labels.write_text("id,sex\n1,m\n2,f\n")
    with zipfile.ZipFile(tmp_path / "B.zip", "w") as download:
        for person in ("001", "002"):
            save_stride(root / person / "bg-01/090", stride(female=person == "002"))
            with tarfile.open(tmp_path / f"{person}.tar.gz", "w:gz") as tar:
                tar.add(root / person, person)
            download.write(tmp_path / f"{person}.tar.gz", f"GaitDatasetB-silh/{person}.tar.gz")
    unpacked = load(root, labels).samples.energies()
    shutil.rmtree(root / "002")
    shutil.move(tmp_path / "002.tar.gz", root)
    for packed in (tmp_path / "B.zip", root):
        samples = load(packed, labels).samples
        assert rows(samples) == [("1", False, 90, "bag"), ("2", True, 90, "bag")]
        np.testing.assert_array_equal(samples.energies(), unpacked)


def test_the_real_casia_b_geis(data):
    dataset = load(data / "casia-b-gei", data / "casia-b-labels/casia_b_gender.csv")
    samples = dataset.samples
    assert (len(samples), samples.headcount()) == (2190, (4, 16))
    assert set(samples.person[samples.female]) == {"7", "8", "12", "16"}
    expected = pictures.read_energy(data / "casia-b-gei/001/bg-01/000.jpg")
    np.testing.assert_allclose(samples[:1].energies()[0], expected, atol=1e-5)


def test_a_table_of_folders_and_pictures(root):
    masks = stride()
    save_stride(root / "ones", [mask // 255 for mask in masks])
    save_stride(root / "in/full", masks)
    picture = save_gei(root / "her.png", female=True)
    (root / "mine.tsv").write_text(
        "Volunteers\nid\tName\tAngle (deg)\tFile\tSex\n"
        "1\tA 1\t90°\tones\tm\n2\ta 1\t-90\tin\\full\t\n3\tB\t22,6\ther.png\tF\n"
    )
    samples = load(root).samples
    assert rows(samples) == [("a 1", False, 90, ""), ("a 1", False, 270, ""), ("b", True, 23, "")]
    expected = [gei(masks), gei(masks), pictures.read_energy(picture)]
    np.testing.assert_allclose(samples.energies(), expected, atol=1e-5)


def test_a_table_cannot_pass_a_public_sets_people_off_as_new(root):
    save_gei(root / "007/nm-01/090.png")
    (root / "walks.csv").write_text("path,person,gender,view\n007/nm-01/090.png,7,F,90\n")
    assert load(root).samples.origin == "casia-b"


def test_what_is_skipped_is_counted_and_listed(root):
    blank = np.zeros_like(figure())
    save_stride(root / "gaps", [blank, *stride(), blank])
    (root / "gaps/0099.png").write_bytes(b"not a picture")
    save_stride(root / "short", stride(3))
    save_stride(root / "photos", np.random.default_rng(0).integers(99, 200, (12, 40, 40), np.uint8))
    save(root / "blank.png", blank)
    (root / "torn.png").write_bytes(b"")
    save_gei(root / "shy.png")
    names = ["gaps", "gaps", "short", "photos", "blank.png", "torn.png", "gone.png"]
    table = "".join(f"{name},a,F,90\n" for name in names)
    (root / "walks.csv").write_text(f"path,person,gender,view\n{table}shy.png,b,-,90\nshy.png,,F,9")
    for _ in ("fresh", "cached"):
        dataset = load(root)
        assert reasons(dataset) == {
            **{"empty_frame": 2, "unreadable": 2, "short": 1, "not_silhouettes": 1, "missing": 1},
            **{"empty_picture": 1, "repeated": 1, "unlabelled": 1, "nameless": 1},
        }
        assert f"unreadable\t{root / 'gaps/0099.png'}\n" in dataset.skipped_list.read_text()
        np.testing.assert_allclose(dataset.samples.energies(), [gei(stride())], atol=1e-5)


def test_labels_beside_the_data_count_only_if_they_are_that_sets_own(root):
    save_gei(root / "001/nm-01/090.png")
    for name in ("labels.csv", "subject_info_OUMVLP.csv"):
        (root.parent / name).write_text(OU_LABELS)
    with pytest.raises(InputError, match="--labels"):
        load(root)


def test_unmatched_labels_are_named(root):
    (ou_mvlp(root) / "subject_info_OUMVLP.csv").write_text("ID,gender\n1,M\n2,F\n3,F\n44,M\n")
    assert load(root).skipped == [("unlabelled", "4"), ("unmatched_label", "44")]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("path,person,gender,view\na.png,a,F,side", "row 2: the view must be"),
        ("path,person,gender\na.png,a,F\nb.png,A,M", "both female and male"),
        ("path,person,gender\na.png,a,F\na.png,b,F", "row 2 and .* row 3 disagree about a.png"),
        ("path,person,gender,split\na.png,a,F,train\nb.png,a,F,Test", "both training and testing"),
        ("path,person,gender,version\na.png,a,F,2", "upgrade edgegait"),
        ("path,person\na.png,a", "--labels"),
        ("path,person,gender\nc.png,a,F", "no usable walk.*missing.*c.png"),
    ],
)
def test_a_bad_table_is_refused(root, table, message):
    save_gei(root / "a.png")
    save_gei(root / "b.png")
    (root / "walks.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        load(root)


def test_a_folder_of_something_else(root):
    (root / "loop").symlink_to(root)
    with pytest.raises(InputError, match="not laid out as OU-MVLP or CASIA-B"):
        load(root)


@pytest.fixture
def decoded(monkeypatch):
    paths, read = [], pictures.read_picture
    monkeypatch.setattr(pictures, "read_picture", lambda path: paths.append(path) or read(path))
    return paths


def test_an_interrupted_run_resumes(root, decoded, monkeypatch):
    volunteers(root, people=4)
    monkeypatch.setattr(extraction, "PICTURES_A_TASK", 5)

    def interrupt(caption, done, total):
        if done >= 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load(root, progress=interrupt)
    decoded.clear()
    assert len(load(root).samples) == 24
    assert len(decoded) == 14


def test_the_cache_follows_changes_and_forgets_what_is_deleted(root, decoded):
    first = load(volunteers(root, people=2)).samples
    erased = pictures.read_picture(root / "p1/90-0.png").tobytes()[5000:5400]
    database = next((root / ".edgegait-cache").glob("*.sqlite"))
    assert erased in database.read_bytes()
    changed = save_gei(root / "p0/90-0.png", girth=20)
    shutil.rmtree(root / "p1")
    decoded.clear()
    second = load(root).samples
    assert decoded == [str(changed)]
    np.testing.assert_array_equal(second[:1].energies()[0], pictures.read_energy(changed))
    np.testing.assert_array_equal(second[1:].energies(), first[1:6].energies())
    assert erased not in database.read_bytes()
