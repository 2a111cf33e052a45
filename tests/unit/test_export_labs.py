"""What an export carries of its lab. The scripts are read here, and run in tests/lab."""

import re
import subprocess
import tarfile

import pytest

from kubefault.cli import main
from kubefault.distros import Distro, known_distros
from kubefault.faults import CutNetwork, Fault, Reboot, RestartService
from kubefault.faults.base import Target
from kubefault.judge import history as h
from kubefault.judge.selection import Pods
from kubefault.lab.setting_up import record_of, split_at_the_install
from kubefault.lab.spec import LabSpec
from kubefault.providers.base import Hardware
from kubefault.run.setup_inputs import keep_inputs
from kubefault.scenario.steps import FaultStep, ShellStep
from kubefault.setup.contents import Files, Images, Packages, Provision
from kubefault.setup.kubelet import KubeadmConfig, KubeletConfig, KubeletFlags
from kubefault.setup.programs import OwnBinaries
from kubefault.setup.runtime import ContainerdConfig, ShimPath

TEST = "refresh-duplicates-pods_revision_labsnap_debian-13_1.32.3"
CAUSE = ShellStep(shell="true", control=False)
PRIVATE_KEY = "-----BEGIN PRIVATE KEY-----\nLEAK1aB3dE5gH7jK9mN0pQ\n-----END PRIVATE KEY-----\n"


@pytest.fixture
def record(stored_run):
    """Makes the stored test one that ran these steps on this lab, and then failed a check."""

    def write(spec, steps=(CAUSE,), **began):
        file = stored_run / TEST / "history.jsonl"
        old = h.History.load(file)
        early, _ = split_at_the_install(spec.steps)
        facts = {
            "lab": old.of(h.Began)[0].lab | {"distro": spec.distro},
            "settings": spec.departures,
            "setup": [record_of(step, precedes_install=step in early) for step in spec.steps],
            "setup_library": spec.parts.library,
        }
        entries = [h.Began(at=0, epoch=0, **facts | began), *old.of(h.ObjectSeen)]
        for index, step in enumerate(steps):
            entries += [h.StepBegan(at=1, index=index, step=step.plain(), role="cause")]
            entries += [h.StepEnded(at=2, index=index), *injection_of(step, index, spec)]
        check = {"check": "it", "never": {"journal": "oops"}, "for": 2}
        window = h.Window(opened=1, reached=3, until=4, baseline=1)
        entries += [
            h.StepBegan(at=3, index=len(steps), step=check),
            h.Checked(at=4, name="it", verdict="violated", evidence="-", window=window),
            h.StepEnded(at=4, index=len(steps)),
        ]
        file.write_text("".join(f"{entry.model_dump_json()}\n" for entry in entries))
        keep_inputs(stored_run, spec)

    return write


def injection_of(step, index, spec):
    if isinstance(step, FaultStep):
        variables = step.fault.environment(Target(spec.layout, lambda pods: "the-labs-uid"))
        yield h.FaultBegan(
            at=1, index=index, name=step.fault.name, node=step.node, setup=False,
            environment={"STATE": "/the-labs-state"} | variables, scripts=step.fault.scripts(),
        )  # fmt: skip


@pytest.fixture
def export(stored_run, tmp_path, capsys):
    """The folder, whose scripts are sound shell; or what was said instead."""

    def run():
        if main(["export", str(stored_run / TEST), "--out", str(out := tmp_path / "bug")]):
            return capsys.readouterr().err
        for script in [out / "reproduce.sh", *out.glob("provisioning/set-up-*")]:
            subprocess.run(["bash", "-n", script], check=True)
        return out

    return run


@pytest.fixture
def own(tmp_path):
    def write(name, content):
        (file := tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write


def steps_in(script):
    return re.findall(r"\bsetup_step (\w+) [0-9a-f]{12}", script.read_text())


def members_of(archive):
    with tarfile.open(archive) as tar:
        return {m.name: (m.mode, m.isfile() and tar.extractfile(m).read()) for m in tar}


def test_the_script_has_the_set_up_that_ran_word_for_word(record, export, own):
    provision = Provision([own("mine.sh", "echo node1 >/etc/mine\n")])
    spec = LabSpec(setup=(KubeletFlags(["--v=4"]), KubeletConfig({"maxPods": 7}), provision))
    record(spec)
    out = export()
    script = (out / "reproduce.sh").read_text()
    assert steps_in(out / "reproduce.sh") == ["provision", "kubelet_config", "kubelet_flags"]
    assert script.count(spec.parts.library) == 1
    for text in [*(step.script for step in spec.steps), "\necho node1 >/etc/mine\n", "FLAGS=--v=4"]:
        assert text in script
    assert '"maxPods": 7' in script
    assert "\nset_up\n" in script
    assert not (out / "inputs").exists()


def test_with_no_fault_the_control_leaves_the_set_up_out(record, export):
    record(LabSpec(setup=(KubeletFlags(["--v=4"]),)), steps=())
    script = (export() / "reproduce.sh").read_text()
    assert "if $CONTROL; then ensure_not_set_up; else set_up; fi" in script
    assert "--control must come before any other run" in script


def test_large_and_binary_inputs_go_beside_the_script(record, export, own):
    image, program = b"\0\0\1image", own("tree/bin/tool", b"\x7fELF\2\1")
    program.chmod(0o700)
    files = Files([{"from": program.parents[1], "to": "/opt/tree"}])
    long = Provision([own("long.sh", "# a line\n" * 10_000)])
    record(LabSpec(setup=(files, long, Images([own("app.tar", image)]))))
    out = export()
    assert members_of(out / "inputs/images.tar") == {"000/app.tar": (0o644, image)}
    assert members_of(out / "inputs/files.tar") == {
        "plan": (0o644, b"0/opt/tree\0"),
        "0": (0o755, False),
        "0/bin": (0o755, False),
        "0/bin/tool": (0o755, b"\x7fELF\2\1"),
    }
    for key in ("files", "provision", "images"):
        assert f"needs_beside inputs/{key}.tar" in (out / "reproduce.sh").read_text()
        assert f"destination: 'inputs/{key}.tar'" in (out / "Vagrantfile").read_text()


@pytest.mark.parametrize("company", [b"small\n", b"\0\0binary"])
def test_secrets_are_in_no_input_environment_or_setting(record, export, own, company):
    own("conf/other", company)
    own("conf/old.env", b"# caf\xe9\nDB_PASSWORD=LEAK4latin\n" if b"\0" in company else b"")
    files = Files([{"from": own("conf/key.pem", PRIVATE_KEY).parent, "to": "/etc/conf"}])
    logins = {"a.example": "LEAK2registry", "b.example": "LEAK3"}
    configs = {host: {"auth": {"password": word}} for host, word in logins.items()}
    runtime = {"plugins": {"io.containerd.grpc.v1.cri": {"registry": {"configs": configs}}}}
    spec = LabSpec(setup=(files, ContainerdConfig(runtime), KubeletFlags(["--token=LEAK5flag"])))
    record(spec)
    out = export()
    digest = record_of(spec.steps[1], precedes_install=False).inputs.encode()
    contents = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
    assert [file for file, held in contents.items() if b"LEAK" in held or digest in held] == []
    assert (out / "reproduce.sh").read_text().count('\tpassword\t"redacted') == 2


def test_what_precedes_the_install_is_in_the_vagrant_lab(record, export, own):
    config = KubeadmConfig([{"apiServer": {"extraArgs": {"v": "4"}}}])
    setup = (config, Packages(["jq"]), KubeletFlags(["--v=4"]))
    setup += (OwnBinaries({"kubelet": own("kubelet", "my build")}),)
    record(LabSpec(runtime_version="2.1", nodes=2, hardware=Hardware(4, 8192, 40), setup=setup))
    out = export()
    install, script = out / "provisioning/set-up-and-install.sh", out / "reproduce.sh"
    assert steps_in(install) == ["runtime", "packages", "kubeadm_config"]
    assert install.read_text().endswith("\nset_up\nbash provisioning/kubeadm.sh\n")
    assert steps_in(script) == ["runtime", "packages", "kubelet_flags"]
    # The same mark, so that what Vagrant has applied is not applied again.
    assert re.search(r"setup_step packages .*", install.read_text())[0] in script.read_text()
    said = re.findall(r"(?m)^say .*cannot apply the lab\S+ `(\w+)`", script.read_text())
    assert said == ["kubeadm_config", "binaries"]
    assert "has_runtime 2.1 || setup_step runtime" in script.read_text()
    assert "my build" not in script.read_text()
    settings = dict(
        re.findall(r"KUBEFAULT_(\w+)\"\] \|*= '(.*)'", (out / "Vagrantfile").read_text())
    )
    assert settings == {
        "OS": "ubuntu-24.04", "KUBERNETES": "1.32.3", "DISTRO": "set-up-and-install",
        "NODES": "2", "CPUS": "4", "MEMORY": "8192", "DISK": "40",
    }  # fmt: skip
    assert not (out / "provisioning/microk8s.sh").exists()


def test_a_distro_with_a_runtime_of_its_own_keeps_it(record, export):
    record(LabSpec(distro="labsnap", runtime_version="2.1"))
    out = export()
    assert "microk8s brings its own containerd" in (out / "reproduce.sh").read_text()
    assert (steps_in(out / "reproduce.sh"), list(out.glob("provisioning/set-up-*"))) == ([], [])


def test_a_run_with_only_settings_gets_todays_steps(record, export):
    settings = {"shim_path": "revision", "kubelet_config": {"maxPods": 7}, "images": ["a.tar"]}
    record(LabSpec(distro="labsnap"), settings=settings, setup=None, setup_library="", format=1)
    script = export() / "reproduce.sh"
    assert steps_in(script) == ["shim_path", "kubelet_config"]
    for text in (ShimPath("revision").script, "add_args() {", '"maxPods": 7', "`images`: the run"):
        assert text in script.read_text()


def test_inputs_are_kept_once_and_their_loss_is_named(record, export, own, stored_run, caplog):
    spec = LabSpec(setup=(Images([image := own("app.tar", b"\0\0")]),))
    record(spec)
    [kept] = (stored_run / "setup-inputs").iterdir()
    inode = kept.stat().st_ino
    keep_inputs(stored_run, spec)
    assert kept.stat().st_ino == inode
    kept.unlink()
    image.unlink()
    keep_inputs(stored_run, spec)
    assert "the inputs of `images` are not kept" in caplog.text
    assert "the inputs of the lab's `images` are not in" in export()


def test_each_step_is_aimed_at_its_node(record, export):
    restart = FaultStep(fault=RestartService(unit="runtime"), node="node3")
    shell = ShellStep(shell="ping node3", node="node2")
    record(LabSpec(nodes=3), [restart, shell, FaultStep(fault=Reboot(), node="node2")])
    out = export()
    script = (out / "reproduce.sh").read_text()
    assert '\non node3 inject 1 fault_restart_service 1 UNIT="$RUNTIME_UNIT"' in script
    assert "\non node2 run 120 'ping '\"${NODE3_NAME:-node3}\"\n" in script
    assert "\non node2 reboot_and_wait 3 fault_reboot" in script
    assert "steps_2" not in script
    assert "ssh-keygen" in (out / "Vagrantfile").read_text()


def test_a_fault_that_would_cut_the_script_off_is_refused(record, export):
    record(LabSpec(nodes=2), [FaultStep(fault=CutNetwork(peer="nodes"), node="node2")])
    assert "could not reach node2 to undo it" in export()


def test_a_fault_with_no_entry_point_is_taken_from_the_history(record, export, own):
    class Nudge(Fault):
        name = "nudge"
        script = own("nudge.sh", "inject() {\n    my-nudge\n}\n\nlanded() {\n    my-proof\n}\n")
        unit: str
        pod: Pods
        times: int

    record(LabSpec(distro="labsnap"), [FaultStep(fault=Nudge(unit="kubelet", pod="web", times=3))])
    out = export()
    script = (out / "reproduce.sh").read_text()
    [line] = re.findall(r"(?m)^inject 1 fault_nudge .*", script)
    assert re.search(r'UNIT="\$KUBELET_UNIT" POD_UID="\$\(uid_on_node .*=web.*\)" TIMES=3$', line)
    assert ("my-nudge" in script, "the-labs" in script) == (True, False)
    assert (
        "the fault nudge (unit: kubelet, pod: pod/web, times: 3)" in (out / "issue.md").read_text()
    )


def test_another_packages_distro_needs_to_say_nothing_about_exports(
    record, export, own, monkeypatch
):
    class Tiny(Distro):
        name = "tiny"
        scripts = own("tiny.sh", "install tiny\n").parent
        library = own("library.sh", "")

        def layout(self, runtime):
            return known_distros()["labsnap"].layout(runtime)

    with monkeypatch.context() as patch:
        patch.setitem(known_distros(), "tiny", Tiny())
        record(LabSpec(distro="tiny"))
    assert "the run used the distro tiny; install the package" in export()
    monkeypatch.setitem(known_distros(), "tiny", Tiny())
    out = export()
    assert (out / "provisioning/tiny.sh").read_text() == "install tiny\n"
    assert "\n### What happened?" in (out / "issue.md").read_text()
    assert "KUBELET_ROOT=/var/snap/labsnap/" in (out / "reproduce.sh").read_text()
