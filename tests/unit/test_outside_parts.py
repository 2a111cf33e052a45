"""Distros, runtimes and faults from another package, which edits no file of this one."""

import sys

import pytest
from fake_provider import FakeProvider

from kubefault.cli import main
from kubefault.distros import known_distros
from kubefault.faults import known_faults
from kubefault.lab.placement import placements
from kubefault.lab.snapshot import LabSnapshot
from kubefault.runtimes import known_runtimes
from kubefault.scenario.requirements import Requirements

MODULE = """
from pathlib import Path

from kubefault.distros import Distro, Layout, RuntimeLayout
from kubefault.faults import Fault
from kubefault.runtimes import Runtime

HERE = Path(__file__).parent


class Tiny(Distro):
    name = "tiny"
    scripts = HERE
    library = HERE / "library.sh"

    def layout(self, runtime):
        return Layout(runtime, "tiny.service", "/tiny", "/tiny/kubelet.yaml", "/tiny/cni",
                      "/sys/fs/cgroup/tiny", "/tiny/admin.conf", 7443, "/tiny/manifests")


class Boxd(Runtime):
    name = "boxd"
    scripts = HERE / "boxd"
    library = "install_runtime() { echo boxd; }"
    layout = RuntimeLayout("boxd.service", "/run/boxd.sock", "BOXD_SOCKET", "/etc/boxd.conf",
                           "boxd", "boxd-shim", "boxctl list", "boxd-default")

    def releases(self, guest): return ["3.0.1"]
    def programs(self, version): return HERE / "programs"
    def download(self, version): raise NotImplementedError


class Namesake(Fault):
    name = "reboot"
"""
FILES = {
    "tiny.sh": "echo installing tiny",
    "tiny/unit": "the unit of tiny",
    "library.sh": "add_kubelet_flags() { echo tiny; }",
    "boxd/runtime.sh": "ensure_runtime() { :; }",
    "programs/boxd": "the program",
    "__init__.py": MODULE,
}


@pytest.fixture
def offer(tmp_path, monkeypatch):
    """Installs the package `outside`, with this one entry point."""

    def forget():
        sys.modules.pop("outside", None)
        for known in (known_distros, known_runtimes, known_faults):
            known.cache_clear()

    def install(group, entry):
        files = {f"outside/{name}": text for name, text in FILES.items()} | {
            "outside-1.dist-info/METADATA": "Name: outside\nVersion: 1\n",
            "outside-1.dist-info/entry_points.txt": f"[kubefault.{group}]\n{entry}\n",
        }
        for name, text in files.items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / name).write_text(text)
        monkeypatch.syspath_prepend(tmp_path / "site")
        forget()

    yield install
    forget()


def build(lab, **asked):
    [placement] = placements(Requirements.model_validate(lab), asked)
    assert placement.obstacle == ""
    LabSnapshot(placement.spec)


@pytest.mark.parametrize(
    ("keys", "flags"), [("", ["--lab-distro=tiny"]), ("lab: {distro: tiny}", [])]
)
def test_a_distro_can_be_chosen(offer, add_scenario, collected, keys, flags):
    offer("distros", "tiny = outside:Tiny")
    add_scenario(keys=keys)
    assert collected(*flags) == ["web[tiny,debian-13,1.32.3]"]


def test_a_distro_is_installed_by_its_script_and_set_up_with_its_library(offer, monkeypatch):
    offer("distros", "tiny = outside:Tiny")
    provider = FakeProvider(monkeypatch)
    build({"distro": "tiny", "kubelet_flags": "--v=4"})
    assert provider.uploads["/usr/local/lib/kubefault/tiny.sh"] == b"echo installing tiny"
    assert provider.uploads["/usr/local/lib/kubefault/tiny/unit"] == b"the unit of tiny"
    [env] = provider.environments_of("bash /usr/local/lib/kubefault/tiny.sh")
    assert (env["KUBELET_UNIT"], env["RUNTIME_UNIT"]) == ("tiny.service", "containerd.service")
    assert provider.machines.api_port == 7443
    assert provider.environments_of(FILES["library.sh"])[0]["FLAGS"] == "--v=4"


def test_a_runtime_can_be_chosen_and_is_installed(offer, add_scenario, collected, monkeypatch):
    offer("runtimes", "boxd = outside:Boxd")
    add_scenario()
    assert collected("--lab-runtime=boxd,boxd:3.0") == [
        "web[kubeadm,debian-13,1.32.3,boxd]",
        "web[kubeadm,debian-13,1.32.3,boxd-3.0]",
    ]
    provider = FakeProvider(monkeypatch)
    build({}, runtime="boxd:3.0")
    [env] = provider.environments_of("install_runtime() { echo boxd; }")
    assert provider.uploads[f"{env['INPUTS']}/programs/boxd"] == b"the program"
    assert "/usr/local/lib/kubefault/boxd/runtime.sh" in provider.uploads
    [env] = provider.environments_of("bash /usr/local/lib/kubefault/kubeadm.sh")
    assert (env["RUNTIME"], env["RUNTIME_SOCKET"]) == ("boxd", "/run/boxd.sock")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("own = outside:Namesake", "faults.power and outside both have a fault called 'reboot'"),
        ("own = outside:Gone", "cannot load the fault 'own' from outside:Gone"),
    ],
)
def test_a_fault_that_cannot_be_added_is_a_clear_error(offer, project, capsys, entry, message):
    offer("faults", entry)
    steps = "[{fault: reboot}, {check: up, always: {shell: uptime}, for: 1s}]"
    project.makefile(".yaml", web=f"kubefault: 1\nsummary: x\nsteps: {steps}")
    run = project.runpytest("--collect-only")
    assert run.ret == pytest.ExitCode.INTERRUPTED
    assert message in run.stdout.str()
    assert "Traceback" not in run.stdout.str()
    for command in (["faults"], ["schema"], ["validate", "web.yaml"]):
        assert main(command) == 2
        assert message in capsys.readouterr().err
