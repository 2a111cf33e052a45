"""When a cached snapshot is used, and by how many."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import pytest

from kubefault.errors import GuestPanicked
from kubefault.guests import debian
from kubefault.lab import snapshot
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.providers.qemu import provider

pytestmark = pytest.mark.lab

SPEC = LabSpec(distro="labsnap")


@pytest.mark.parametrize(
    "change",
    [
        (provider, "qemu_version", lambda: "QEMU emulator version 99.0.0"),
        (snapshot, "time", SimpleNamespace(time=lambda: time.time() + 365 * 24 * 3600)),
        (debian, "_KERNEL_ARGS", "root=/dev/vda"),
    ],
    ids=["another QEMU", "a year later", "another kernel command line"],
)
def test_a_stale_snapshot_is_built_again(monkeypatch, change):
    def boot(*_):
        raise InterruptedError("a build began")

    LabSnapshot(SPEC)
    monkeypatch.setattr(provider.QemuFleet, "start", boot)
    LabSnapshot(SPEC)
    monkeypatch.setattr(*change)
    with pytest.raises(Exception, match="a build began"):
        LabSnapshot(SPEC)


def test_a_boot_that_panics_is_noticed_and_tried_once_more(caplog):
    caplog.set_level("INFO", "kubefault")
    without_init = replace(SPEC, kernel_args=("rdinit=/nothing", "root=/dev/nothing"))
    with pytest.raises(GuestPanicked, match=r"(?s)kernel panicked.*Unable to mount root"):
        LabSnapshot(without_init)
    assert caplog.text.count("booting the lab ...") == 2


def test_two_labs_from_one_snapshot_share_nothing():
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: LabSnapshot(SPEC).restore(), range(2))
    with first, second:
        first.node().must("touch /etc/mine; kubectl create namespace mine")
        assert not second.node().run("test -e /etc/mine").ok
        names = [
            [item["metadata"]["name"] for item in cluster.api.get("/api/v1/namespaces")["items"]]
            for cluster in (first, second)
        ]
        assert set(names[0]) - set(names[1]) == {"mine"}
