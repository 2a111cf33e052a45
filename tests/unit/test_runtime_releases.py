"""Upstream's archives of containerd, as the host and a guest fetch them from loopback."""

import hashlib
import os
import subprocess
import tarfile

import pytest

from kubefault.errors import LabError
from kubefault.guests import debian, debian_packages
from kubefault.guests.systems import ARCHITECTURE, Guest
from kubefault.host.archive import add_bytes
from kubefault.runtimes.containerd import RELEASE_SCRIPT, Containerd

RELEASES = ["1.7.9", "2.1.9", "2.1.10", "2.10.0"]


@pytest.fixture(autouse=True)
def archives(web_folder, monkeypatch):
    """By release. Each has a `containerd` whose content is that release."""
    folder, url = web_folder
    monkeypatch.setenv("KUBEFAULT_CONTAINERD_RELEASES", url)
    monkeypatch.delenv("KUBEFAULT_PROXY", raising=False)
    monkeypatch.setattr(debian, "build_obstacle", lambda: "not a Debian host")
    tags = [f"v{release}{peeled}" for release in RELEASES for peeled in ("", "^{}")]
    refs = [f"003f{'0' * 40} refs/tags/{tag}\n" for tag in [*tags, "v2.1.11-rc.0", "api/v2.1.12"]]
    (folder / "info").mkdir()
    (folder / "info/refs").write_text("".join(["0000 HEAD\0multi_ack\n", *refs, "0000"]))
    found = {}
    for release in RELEASES:
        name = f"containerd-{release}-linux-{ARCHITECTURE.debian}.tar.gz"
        found[release] = file = folder / f"releases/download/v{release}/{name}"
        file.parent.mkdir(parents=True)
        with tarfile.open(file, "w:gz") as archive:
            add_bytes(archive, "bin/containerd", release.encode())
        checksum = hashlib.sha256(file.read_bytes()).hexdigest()
        file.with_name(f"{name}.sha256sum").write_text(f"{checksum}  {name}\n")
    return found


@pytest.fixture(params=["host", "guest"])
def fetch(request, tmp_path):
    def in_a_guest(version):
        script = f'dpkg() {{ echo {ARCHITECTURE.debian}; }}; source "$0"; fetch_runtime "$@"'
        env = {name: os.environ[name] for name in ("PATH", "KUBEFAULT_CONTAINERD_RELEASES")}
        command = ["bash", "-c", script, RELEASE_SCRIPT, version, tmp_path / "fetched"]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        if done.returncode:
            raise LabError(done.stderr)
        return tmp_path / "fetched"

    return Containerd().programs if request.param == "host" else in_a_guest


@pytest.mark.parametrize(("wanted", "release"), [("2.1.9", "2.1.9"), ("2.1", "2.1.10")])
def test_a_bare_minor_is_its_newest_release(fetch, wanted, release):
    assert {file.name: file.read_text() for file in fetch(wanted).iterdir()} == {
        "containerd": release
    }


def test_a_damaged_archive_is_not_unpacked(fetch, archives, tmp_path):
    archives["2.1.9"].write_bytes(archives["1.7.9"].read_bytes())
    with pytest.raises(LabError, match=r"has the sha256|FAILED"):
        fetch("2.1.9")
    assert not list(tmp_path.rglob("containerd"))


@pytest.mark.parametrize(("wanted", "message"), [("2.2", "no release 2.2"), ("2.1.1", "2.1.1|404")])
def test_a_release_that_does_not_exist_is_refused(fetch, wanted, message):
    with pytest.raises(LabError, match=message):
        fetch(wanted)


def test_the_host_fetches_a_release_once_and_can_run_it(archives):
    first = Containerd().programs("2.1.9")
    archives["2.1.9"].unlink()
    assert Containerd().programs("2.1.9") == first
    assert os.access(first / "containerd", os.X_OK)


def test_another_architecture_gets_its_own_archive_and_none_of_debians(archives, monkeypatch):
    usual = Containerd().programs("2.1.9")
    monkeypatch.setattr(debian, "build_obstacle", lambda: "")
    monkeypatch.setattr(debian_packages, "unpacked", lambda *_: pytest.fail("asked Debian"))
    file = archives["2.1.9"].with_name("containerd-2.1.9-linux-arm64.tar.gz")
    with tarfile.open(file, "w:gz") as archive:
        add_bytes(archive, "bin/containerd", b"for arm64")
    checksum = hashlib.sha256(file.read_bytes()).hexdigest()
    file.with_name(f"{file.name}.sha256sum").write_text(f"{checksum}  {file.name}\n")
    assert (Containerd().programs("2.1.9", "arm64") / "containerd").read_text() == "for arm64"
    assert (usual / "containerd").read_text() == "2.1.9"


def test_a_stock_guest_can_have_every_final_release():
    assert Containerd().releases(Guest("ubuntu-24.04", "", ())) == RELEASES
