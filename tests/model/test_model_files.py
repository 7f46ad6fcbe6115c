import dataclasses
import json
import subprocess
import zipfile

import pytest

from edgegait.errors import ModelError
from edgegait.model import Model, compiler, toolchain
from edgegait.model.boosters import TrainedModel


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def edit_manifest(path, **values):
    rewrite(path, "manifest.json", lambda text: json.dumps(json.loads(text) | values))


def test_a_saved_model_comes_back_the_same(trained, model_path, strangers):
    loaded = TrainedModel.load(model_path)
    assert loaded.manifest == trained.manifest
    assert loaded.predict_many(strangers.energies()) == trained.predict_many(strangers.energies())


def test_a_model_is_compiled_once_per_content(trained, model_path, monkeypatch, tmp_path):
    compiled = []
    real = compiler.compile_model
    monkeypatch.setattr(compiler, "compile_model", lambda one: compiled.append(one) or real(one))
    Model.load(model_path)
    Model.load(model_path.rename(tmp_path / "moved.model"))
    assert len(compiled) == 1

    (entry,) = (tmp_path / "cache").rglob("*.bin")
    entry.write_bytes(entry.read_bytes()[:-100] + bytes(99))
    Model.load(tmp_path / "moved.model")
    assert len(compiled) == 2

    trained.annotated(scores={"new": 1}).save(tmp_path / "moved.model")
    assert Model.load(tmp_path / "moved.model").manifest.scores == {"new": 1}


def test_a_cache_that_cannot_be_written_costs_only_time(model_path, monkeypatch, caplog):
    monkeypatch.setenv("XDG_CACHE_HOME", str(model_path))
    assert Model.load(model_path).manifest.angles == (0, 90)
    assert "cannot be cached" in caplog.text


def test_without_the_train_extra_the_compile_command_is_named(model_path, monkeypatch):
    monkeypatch.setattr(toolchain, "find_spec", lambda name: None)
    with pytest.raises(
        ModelError, match=r"edgegait compile \S+small.model --target \w+ -o small.so"
    ):
        Model.load(model_path)


@pytest.mark.parametrize(("machine", "installs"), [("x86_64", True), ("aarch64", False)])
def test_compile_advises_an_install_only_where_it_helps(edgegait, monkeypatch, machine, installs):
    monkeypatch.setattr(toolchain, "find_spec", lambda name: name != "tl2cgen")
    monkeypatch.setattr("platform.machine", lambda: machine)
    status, _, err = edgegait("compile", "default")
    assert (status, 'run pip install ".[train]"' in err) == (1, installs)
    assert "on an x86-64 machine" in err


def test_a_replaced_library_is_loaded_afresh_and_the_old_one_lives_on(
    trained, library_path, strangers
):
    old = Model.load(library_path)
    before = old.predict_many(strangers.energies())
    library_path.write_bytes(compiler.compile_model(trained.annotated(scores={"new": 1})))
    assert Model.load(library_path).manifest.scores == {"new": 1}
    assert old.predict_many(strangers.energies()) == before


@pytest.mark.parametrize("load", [Model.load, TrainedModel.load])
class TestDamage:
    def test_missing_empty_or_foreign(self, load, tmp_path):
        with pytest.raises(ModelError, match="No such file"):
            load(tmp_path / "x.model")
        for content in (b"", b"hello"):
            (tmp_path / "x.model").write_bytes(content)
            with pytest.raises(ModelError, match="not an edgegait model"):
                load(tmp_path / "x.model")

    def test_truncated_or_flipped(self, load, model_path):
        whole = model_path.read_bytes()
        middle = len(whole) // 2
        for content in (whole[:middle], whole[:middle] + bytes(64) + whole[middle + 64 :]):
            model_path.write_bytes(content)
            with pytest.raises(ModelError, match="corrupt"):
                load(model_path)

    def test_newer(self, load, model_path):
        edit_manifest(model_path, version=3, novelty=True)
        with pytest.raises(ModelError, match=r"version 3.*upgrade"):
            load(model_path)

    @pytest.mark.parametrize(
        "values",
        [
            {"blocks": [176]},
            {"blocks": [0]},
            {"blocks": [5]},
            {"coefficients": 65},
            {"angles": ["0); evil("]},
            {"angles": [45]},
            {"slope": None},
            {"walks": "AAAA"},
            {"walks": 5},
            {"band": [0.9, 0.1]},
        ],
    )
    def test_senseless_manifest(self, load, model_path, values):
        edit_manifest(model_path, **values)
        with pytest.raises(ModelError, match="corrupt"):
            load(model_path)

    @pytest.mark.parametrize("content", [b"", b'{"learner": 1}'])
    def test_senseless_forest(self, load, model_path, content):
        rewrite(model_path, "walker.json", lambda text: content)
        with pytest.raises(ModelError, match="corrupt forest"):
            load(model_path)


def test_native_code_cannot_pass_for_data(library_path):
    with pytest.raises(ModelError, match="native code"):
        Model.load(library_path.rename(library_path.with_suffix(".model")))


@pytest.mark.parametrize("kept", [10, 5000, -1])
def test_a_truncated_library_is_refused(library_path, library, kept):
    library_path.write_bytes(library[:kept])
    with pytest.raises(ModelError, match="truncated"):
        Model.load(library_path)


@pytest.mark.parametrize(
    ("code", "cause"),
    [("int other;", "not an edgegait model"), ("int edgegait_interface = 2;", "version 2")],
)
def test_a_foreign_or_newer_library_is_refused(tmp_path, code, cause):
    path = tmp_path / "other.so"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", path], input=code.encode(), check=True)
    with pytest.raises(ModelError, match=cause):
        Model.load(path)


def test_a_failed_save_leaves_the_earlier_model(trained, model_path):
    before = model_path.read_bytes()
    with pytest.raises(ValueError, match="shorter"):
        dataclasses.replace(trained, forests=trained.forests[:2]).save(model_path)
    assert model_path.read_bytes() == before
    assert [path.name for path in model_path.parent.iterdir()] == [model_path.name]
