"""Cloud images, and labs that cannot be reached. The servers are on loopback."""

import hashlib
import json
import socket
import subprocess

import pytest

from kubefault.errors import LabError
from kubefault.guests.cloud import cloud_image, image_source
from kubefault.host import environment
from kubefault.lab.snapshot import LabSnapshot, os_named
from kubefault.lab.spec import LabSpec

CONTENT = b"disk" * 128


@pytest.fixture
def served(web_folder):
    """A folder that has `a.img`, and its URL."""
    (web_folder[0] / "a.img").write_bytes(CONTENT)
    return web_folder


@pytest.fixture
def nowhere():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unanswered.getsockname()[1]}"


@pytest.fixture
def broken_vagrant(tmp_path, monkeypatch):
    """Vagrant need not be installed where the tests run, and must not be started by them."""
    (folder := tmp_path / "programs").mkdir()
    (folder / "vagrant").symlink_to("/bin/false")
    monkeypatch.setenv("PATH", str(folder), prepend=":")


def facts_of(disk):
    return json.loads(subprocess.check_output(["qemu-img", "info", "--output=json", disk]))


@pytest.mark.parametrize(("algorithm", "mark"), [("sha256", " "), ("sha256", "*"), ("sha512", " ")])
def test_an_image_is_checked_against_the_sums_beside_it(served, algorithm, mark):
    folder, url = served
    checksum = hashlib.new(algorithm, CONTENT).hexdigest()
    sums = f"{'0' * len(checksum)}  not-a.img\n{checksum} {mark}a.img\n"
    (folder / f"{algorithm.upper()}SUMS").write_text(sums)
    facts = facts_of(cloud_image(f"{url}/a.img"))
    assert (facts["format"], facts["virtual-size"]) == ("qcow2", 20 * 2**30)


def test_a_damaged_image_is_refused_and_not_kept(served, cache):
    _, url = served
    with pytest.raises(LabError, match=f"has the sha256 {hashlib.sha256(CONTENT).hexdigest()}"):
        cloud_image(f"{url}/a.img#sha256={'0' * 64}")
    assert not [entry for entry in cache.iterdir() if entry.is_dir()]


def test_an_image_without_a_checksum_is_refused(served):
    with pytest.raises(LabError, match="add #sha256="):
        cloud_image(f"{served[1]}/a.img")


def test_an_image_that_was_fetched_is_not_fetched_again(served):
    folder, url = served
    source = f"{url}/a.img#sha256={hashlib.sha256(CONTENT).hexdigest()}"
    first = cloud_image(source)
    (folder / "a.img").unlink()
    assert cloud_image(source) == first


def test_a_local_image_is_known_by_its_content(served):
    file = served[0] / "a.img"
    first = cloud_image(str(file))
    file.write_bytes(CONTENT * 2)
    assert cloud_image(str(file)) != first
    with pytest.raises(LabError, match="neither a file nor"):
        cloud_image(f"{file}.missing")


def test_ubuntu_is_canonicals_cloud_image():
    assert image_source(LabSpec(os="ubuntu-22.04").guest) == (
        "https://cloud-images.ubuntu.com/jammy/current/jammy-server-cloudimg-amd64.img"
    )


@pytest.mark.parametrize("provider", ["qemu", "vagrant"])
@pytest.mark.parametrize(
    ("distro", "missing", "instead"),
    [
        ("kubeadm", "the binaries of Kubernetes 1.32.3", "--lab-os=debian-13"),
        ("labsnap", "the binaries of Kubernetes 1.32.3", "--lab-os=debian-13"),
        ("microk8s", "the microk8s snap", "--lab-distro=labsnap"),
    ],
)
def test_a_lab_that_cannot_be_reached_says_what_is_missing_and_what_to_do(
    monkeypatch, nowhere, broken_vagrant, provider, distro, missing, instead
):
    monkeypatch.setenv("KUBEFAULT_PROXY", nowhere)
    with pytest.raises(LabError) as caught:
        LabSnapshot(LabSpec(provider=provider, os="ubuntu-24.04", distro=distro))
    for expected in ("cannot fetch container images", f"cannot fetch {missing}", instead):
        assert expected in str(caught.value)


def test_what_was_handed_in_is_not_asked_for(monkeypatch, nowhere, tmp_path):
    for part in ("bin", "images"):
        (tmp_path / "payload" / part).mkdir(parents=True)
    monkeypatch.setenv("KUBEFAULT_PAYLOAD", str(tmp_path / "payload"))
    monkeypatch.setenv("KUBEFAULT_PROXY", nowhere)
    with pytest.raises(LabError, match=r"^cannot fetch the cloud image .*\n.*--lab-image a file"):
        LabSnapshot(LabSpec(os="ubuntu-24.04"))


@pytest.mark.parametrize(
    ("given", "in_guest"),
    [
        ("http://localhost:3128/", "http://10.0.2.2:3128"),
        ("http://me:secret@127.0.0.1:3128", "http://me:secret@10.0.2.2:3128"),
        ("http://localhost.example.org", "http://localhost.example.org"),
    ],
)
def test_a_guest_is_told_its_way_to_the_hosts_loopback(monkeypatch, given, in_guest):
    monkeypatch.setenv("KUBEFAULT_PROXY", given)
    assert environment.download_settings()["KUBEFAULT_PROXY"] == in_guest


def test_reports_name_the_system_that_the_node_reports():
    assert os_named("Ubuntu 24.04.1 LTS") == "ubuntu-24.04"
    assert os_named("Debian GNU/Linux 13 (trixie)") == "debian-13"
