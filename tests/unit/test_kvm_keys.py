"""What the answer of the KVM probe, and a snapshot under KVM, depend on. Nothing boots."""

import os
from dataclasses import replace

import pytest

from kubefault.guests.systems import Guest
from kubefault.host.cache import cached, entry_for
from kubefault.providers.base import Hardware, Machines
from kubefault.providers.qemu import accelerator, provider
from kubefault.providers.qemu.media import BootMedia

CPU = "vendor_id\t: GenuineIntel\nmodel\t\t: 85\ncpu MHz\t\t: 2000.1\nflags\t\t: sse avx\n\n"


def media_of(guest):
    folder = cached(guest, [], lambda folder: None)
    return BootMedia(guest, folder / "disk.raw", folder, folder, [], kernel_args=())


@pytest.fixture(autouse=True)
def cpu_info(tmp_path, monkeypatch):
    (file := tmp_path / "cpuinfo").write_text(CPU)
    monkeypatch.setattr(accelerator, "_CPU_INFO", file)
    return file


@pytest.fixture
def probed(monkeypatch):
    """The guests that were tried. Only `good` boots."""
    tried = []

    def boots(media):
        tried.append(media.identity)
        return media.identity == "good" and not media.kernel_args

    monkeypatch.setattr(os, "access", lambda *_: True)
    monkeypatch.setattr(accelerator, "qemu_version", lambda: "11")
    monkeypatch.setattr(accelerator, "_kernel_boots", boots)
    return tried


@pytest.fixture
def snapshot_under(monkeypatch):
    monkeypatch.setattr(provider, "qemu_version", lambda: "11")
    monkeypatch.setattr(provider, "media_for", lambda _: media_of("good"))
    monkeypatch.setattr(provider, "choose_accelerator", lambda wanted, _: wanted)
    monkeypatch.setattr(provider, "cached", lambda name, inputs, *_, **__: entry_for(name, inputs))

    def entry(wanted):
        machines = Machines(Guest(), "1.32.3", 1, Hardware(), wanted, 6443)
        return provider.QemuProvider(machines).snapshot("lab", [], print)

    return entry


def test_a_guest_that_does_not_boot_under_kvm_does_not_answer_for_another(probed):
    good = media_of("good")
    guests = [media_of("bad"), replace(good, kernel_args=("maxcpus=0",)), good]
    chosen = [accelerator.choose_accelerator("auto", media) for media in guests]
    assert chosen == ["tcg", "tcg", "kvm"]


def test_a_guest_is_tried_once_whatever_its_kubernetes(probed):
    for media in (media_of("good"), replace(media_of("good"), identity="another payload")):
        assert accelerator.choose_accelerator("auto", media) == "kvm"
    assert probed == ["good"]


@pytest.mark.parametrize(
    ("wanted", "cpu", "is_reused"),
    [
        ("kvm", CPU.replace("85", "106"), False),
        ("kvm", CPU.replace(" avx", ""), False),
        ("kvm", 2 * CPU.replace("2000.1", "800.0"), True),
        ("tcg", CPU.replace("85", "106"), True),
    ],
    ids=["another model", "fewer features", "more and slower cores", "emulated"],
)
def test_a_snapshot_under_kvm_is_for_one_kind_of_cpu(
    snapshot_under, cpu_info, wanted, cpu, is_reused
):
    first = snapshot_under(wanted)
    cpu_info.write_text(cpu)
    assert (snapshot_under(wanted) == first) == is_reused
