import gzip
import io
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from edgegait.errors import InputError
from edgegait.training.datasets import downloads


def tar_bytes(files, links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, target, kind in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = kind, target
            tar.addfile(link)
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zip_bytes(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return buffer.getvalue()


PACKERS = {"a.zip": zip_bytes, "a.tar.gz": tar_bytes}


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "MIN_BUDGET", 1 << 20)

    def run(name, content):
        (tmp_path / name).write_bytes(content)
        return downloads.unpack(tmp_path / name, tmp_path / "cache")

    return run


def written(folder):
    return sorted(path.name for path in folder.rglob("*") if not path.is_dir())


def test_a_zip_of_tars_is_unpacked_once(unpack, tmp_path):
    folder = unpack("a.zip", zip_bytes({"B/001.tar.gz": tar_bytes({"./001/x.png": b"x"})}))
    assert written(folder) == ["x.png"]
    assert downloads.unpack(tmp_path / "a.zip", tmp_path / "cache", pytest.fail) == folder


def test_a_second_run_waits_for_the_first_to_unpack(tmp_path):
    (tmp_path / "a.zip").write_bytes(zip_bytes({"d/x": b"", "d/y": b""}))
    places, second = (tmp_path / "a.zip", tmp_path / "cache"), []

    def start_second():
        if not second:
            second.append(pool.submit(downloads.unpack, *places))
            wait(second, 0.2)

    with ThreadPoolExecutor(1) as pool:
        assert downloads.unpack(*places, start_second) == second[0].result()
    assert written(tmp_path / "cache") == ["x", "y"]


def test_a_new_download_replaces_the_old_copy(unpack, tmp_path):
    unpack("a.zip", zip_bytes({"old": b""}))
    unpack("a.zip", zip_bytes({"newer": b""}))
    assert written(tmp_path / "cache") == ["newer"]


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize("member", ["../../../../out", "a/../../out", "..\\..\\out", "{}/out"])
def test_nothing_is_written_outside(unpack, tmp_path, name, member):
    with pytest.raises(InputError, match="points outside"):
        unpack(name, PACKERS[name]({"fine": b"", member.format(tmp_path): b"x"}))
    assert written(tmp_path) == [name]


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_links_are_never_made(unpack, tmp_path, kind):
    folder = unpack("a.tar.gz", tar_bytes({"door/out": b"x"}, [("door", str(tmp_path), kind)]))
    assert not (tmp_path / "out").exists()
    assert not (folder / "door").is_symlink()


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize(
    "files",
    [
        {"zeros": bytes(8 << 20)},
        {f"{number}.tar.gz": tar_bytes({"zeros": bytes(400_000)}) for number in range(8)},
        {f"{number}/a/b/c/d/e/f/g": b"" for number in range(200)},
    ],
    ids=["one file", "inner archives", "folders"],
)
def test_expansion_is_bounded(unpack, tmp_path, name, files):
    with pytest.raises(InputError, match="expands to over"):
        unpack(name, PACKERS[name](files))
    assert written(tmp_path) == [name]


def test_a_vast_tar_header_is_bounded_too(unpack):
    header = tarfile.TarInfo("././@LongLink")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 8 << 20
    with pytest.raises(InputError, match="expands to over"):
        unpack("a.tar.gz", gzip.compress(header.tobuf() + bytes(header.size)))


def test_nesting_is_bounded(unpack):
    with pytest.raises(InputError, match="nested"):
        unpack("a.zip", zip_bytes({"b.zip": zip_bytes({"c.zip": zip_bytes({"x": b""})})}))


@pytest.mark.parametrize("name", PACKERS)
def test_a_cut_download_is_named(unpack, name):
    whole = PACKERS[name]({f"{number}": str(3**number).encode() for number in range(2000, 2040)})
    with pytest.raises(InputError, match=f"cannot unpack .*{name}"):
        unpack(name, whole[: len(whole) // 2])
