"""`kubefault doctor` and `gc`, and the same questions before a run."""

import os
import socket
import subprocess
import sys
import time

import pytest

from kubefault.cli import main
from kubefault.errors import LabError
from kubefault.guests import conda, debian
from kubefault.host import cache as cache_module
from kubefault.host import programs, resources
from kubefault.host.cache import cached, entry_for, lock_named, seal_of
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec

LONG_AGO = (time.time() - 31 * 24 * 3600,) * 2


@pytest.fixture
def fit_host(monkeypatch):
    monkeypatch.setattr(programs, "find", lambda name, *_: name)
    monkeypatch.setattr(resources, "free_memory", lambda: 16 * resources.GB)
    monkeypatch.setattr(cache_module, "free_disk", lambda _: 100 * resources.GB)
    monkeypatch.setattr(conda, "available_versions", lambda: ["1.32.3"])
    monkeypatch.setattr(debian, "ensure_reachable", lambda _: None)


@pytest.mark.usefixtures("fit_host")
def test_a_fit_host_has_no_problem(capsys):
    assert main(["doctor"]) == 0
    assert "ok       building debian-13" in capsys.readouterr().out


@pytest.mark.usefixtures("fit_host")
@pytest.mark.parametrize(
    ("module", "name", "answer", "cure"),
    [
        (
            resources,
            "free_memory",
            resources.GB,
            "at least 2 GB of memory, and 1.0 GB are free; end other",
        ),
        (cache_module, "free_disk", resources.GB, "1.0 GB free; run `kubefault gc`"),
        (conda, "available_versions", ["1.32.2"], "the nearest are 1.32.2"),
        (debian, "build_obstacle", "no user namespaces", "--lab-os=ubuntu-24.04 boots a cloud"),
    ],
)
def test_the_doctor_and_a_run_name_the_same_cure(monkeypatch, capsys, module, name, answer, cure):
    monkeypatch.setattr(module, name, lambda *_: answer)
    assert main(["doctor", "--os=debian-13"]) == 1
    assert cure in capsys.readouterr().out
    with pytest.raises(LabError, match=cure):
        LabSnapshot(LabSpec())


def test_all_that_is_missing_is_named_at_once_and_nothing_is_built(monkeypatch, tmp_path, cache):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{unserved.getsockname()[1]}"
        monkeypatch.setenv("KUBEFAULT_DEBIAN_MIRROR", nowhere)
        monkeypatch.setenv("KUBEFAULT_CONDA_CHANNEL", f"{nowhere}/channel")
        monkeypatch.setattr(programs, "search_path", lambda: str(tmp_path))
        with pytest.raises(LabError) as caught:
            LabSnapshot(LabSpec())
    for cure in ("package qemu-system-x86", "KUBEFAULT_DEBIAN_MIRROR", "KUBEFAULT_CONDA_CHANNEL"):
        assert cure in str(caught.value)
    assert not list(cache.glob("*.lock"))


@pytest.fixture
def old_entry(monkeypatch, tmp_path):
    """Built by a process that has ended."""
    monkeypatch.chdir(tmp_path)
    build = "from kubefault.host.cache import cached; cached('old', [], print)"
    subprocess.run([sys.executable, "-c", build], check=True)
    os.utime(seal_of(entry := entry_for("old", [])), LONG_AGO)
    return entry


def test_gc_frees_what_is_old_or_half_built_and_nothing_else(old_entry, cache, capsys):
    recent = cached("recent", [], print)
    (half_built := cache / "half-0123456789ab.partial").mkdir()
    (foreign := cache / "photos-202401311200").mkdir()
    os.utime(foreign, LONG_AGO)

    assert main(["gc", "--dry-run"]) == 0
    assert f"old      0.00 GB  {old_entry}" in capsys.readouterr().out
    assert old_entry.exists()

    assert main(["gc"]) == 0
    folders = (old_entry, half_built, recent, foreign)
    assert [folder.exists() for folder in folders] == [False, False, True, True]


def test_gc_leaves_what_a_run_is_using_or_building(old_entry, cache):
    assert cached("old", [], pytest.fail) == old_entry
    (building := cache / "new-0123456789ab.partial").mkdir()
    with lock_named(building.stem):
        assert main(["gc", "--older-than", "0"]) == 0
    assert old_entry.exists()
    assert building.exists()


def test_gc_frees_old_runs_but_never_the_latest(stored_run, tmp_path):
    older, notes = stored_run.with_name("20200101T000000Z-abcd"), stored_run.with_name("notes")
    for folder in (older, notes, stored_run):
        folder.mkdir(exist_ok=True)
        os.utime(folder, LONG_AGO)
    assert main(["gc", "--reports", str(tmp_path / "reports")]) == 0
    assert [folder.exists() for folder in (older, notes, stored_run)] == [False, True, True]
