import os
import stat

import pytest

from edgegait.files import atomic_folder, atomic_path, nameless_path


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("writer", [atomic_path, nameless_path])
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400, 0o664])
def test_a_file_keeps_its_permissions_and_is_private_meanwhile(tmp_path, writer, mode):
    (path := tmp_path / "a.txt").touch()
    path.chmod(mode)
    with writer(path) as partial:
        assert mode_of(partial) == 0o600
        partial.write_text("new")
    assert (path.read_text(), mode_of(path), os.listdir(tmp_path)) == ("new", mode, ["a.txt"])


@pytest.mark.parametrize("writer", [atomic_path, nameless_path])
def test_a_new_file_is_like_any_other(tmp_path, writer):
    (tmp_path / "other").touch()
    with writer(tmp_path / "a.txt") as partial:
        partial.write_text("new")
    assert mode_of(tmp_path / "a.txt") == mode_of(tmp_path / "other")


def test_a_private_folder_stays_private(tmp_path):
    (tmp_path / "a").mkdir(0o700)
    with atomic_folder(tmp_path / "a"):
        pass
    assert mode_of(tmp_path / "a") == 0o700
