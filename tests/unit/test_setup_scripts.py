"""The shell behind set-up steps, on temporary files and with stand-ins for a node's programs."""

import os
import shlex
import subprocess
import tomllib
from dataclasses import replace

import pytest

from kubefault.lab.spec import LabSpec
from kubefault.schema import merged
from kubefault.setup.base import RESTART_SCRIPT
from kubefault.setup.contents import Provision
from kubefault.setup.kubelet import KubeletConfig
from kubefault.setup.runtime import ContainerdConfig

CRI = "io.containerd.grpc.v1.cri"
CONFIG = f"""version = 2
required_plugins = [
  "a]", # [not a table
  "b",
]

[plugins.'{CRI}']  # the kubelet's part
  sandbox_image = "pause"
  [plugins."{CRI}".cni]
    conf_dir = "/etc/cni"

[[plugins."{CRI}".unpack]]
  platform = "one"
[[plugins."{CRI}".unpack]]
  platform = "two"
"""
STAND_INS = """
systemctl() { [[ $1 != is-failed ]]; }
pgrep() { [[ $2 == "${RUNNING:-}" ]]; }
journalctl() {
    case "$*" in
    --sync) ;;
    *UNIT=${CRASHING:-none}*MESSAGE_ID*) seq "$RESTARTS" ;;
    *MESSAGE_ID*) ;;
    *) cat journal ;;
    esac
}
"""


@pytest.fixture
def bash(tmp_path):
    def run(script, **variables):
        spec = LabSpec()
        text = spec.parts.library + STAND_INS + script
        for path in ("/etc/default/kubelet", "/var/log/pods"):
            assert path in text
            text = text.replace(path, f"./{path.rpartition('/')[2]}")
        env = {"PATH": os.environ["PATH"], "INPUTS": str(tmp_path / "inputs")}
        env |= {"KUBELET_UNIT": "kubelet", "KUBELET_ROOT": str(tmp_path)}
        env |= {"RUNTIME_UNIT": "runtime", "RUNTIME_CONFIG": "config.toml"}
        command = ["bash", "-c", text]
        return subprocess.run(
            command, cwd=tmp_path, env=env | variables, capture_output=True, text=True, timeout=30
        )

    return run


@pytest.fixture
def apply(bash, tmp_path):
    def run(step, before=""):
        for name, content in step.inputs().items():
            (tmp_path / "inputs" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "inputs" / name).write_bytes(content)
        return bash(f"{before}\n{step.script}", **step.environment())

    return run


@pytest.mark.parametrize(
    "change",
    [
        {"oom_score": -999},
        {"required_plugins": ["c"]},
        {"plugins": {CRI: {"sandbox_image": 'a "b" \\ $c\té\n', "enable_cdi": True}}},
        {"plugins": {CRI: {"cni": {"max_conf_num": 2}}}},
        {"plugins": {CRI: {"unpack": [{"platform": "three"}]}}},
        {"timeouts": {"io.containerd.timeout.shim.load": "9s"}},
    ],
)
def test_an_edit_changes_what_it_names_and_nothing_else(apply, tmp_path, change):
    (config := tmp_path / "config.toml").write_text(CONFIG)
    done = apply(ContainerdConfig(change), "effective_config() { cat config.toml; }")
    assert (done.returncode, done.stderr) == (0, "")
    assert tomllib.loads(config.read_text()) == merged(tomllib.loads(CONFIG), change)
    assert (tmp_path / "restart-runtime").exists()


@pytest.mark.parametrize(
    ("dumped_as", "change", "complaint"),
    [
        (2, {"plugins": {CRI: {"sandbox_imag": "a"}}}, f'not know plugins."{CRI}".sandbox_imag'),
        (2, {"plugins": {CRI: {"conf_dir": "a"}}}, f'not know plugins."{CRI}".conf_dir'),
        (2, {"version": 3, "oom_score": 1}, "too old for version 3"),
        (3, {"plugins": {CRI: {"sandbox_imag": "a"}}}, f'not know plugins."{CRI}".sandbox_imag'),
        (3, {"plugins": {CRI: {"conf_dir": "moved by the migration"}}}, ""),
    ],
)
def test_a_key_that_is_not_in_containerds_dump_is_refused(
    apply, tmp_path, dumped_as, change, complaint
):
    (tmp_path / "config.toml").write_text(CONFIG)
    (tmp_path / "dump").write_text(CONFIG.replace("version = 2", f"version = {dumped_as}"))
    done = apply(ContainerdConfig(change), "effective_config() { cat dump; }")
    assert done.returncode == bool(complaint)
    assert complaint in done.stderr


def as_systemd_splits(file):
    [assignment] = shlex.split(file.read_text().splitlines()[-1])
    words = shlex.shlex(assignment.removeprefix("KUBELET_EXTRA_ARGS="), posix=True)
    words.whitespace_split, words.commenters, words.escapedquotes = True, "", "'\""
    return list(words)


@pytest.mark.parametrize("before", ["", "--v=1 --x\n", '"--v=1 --x"', "'--v=1 --x'\r\n"])
def test_the_kubelets_flags_survive_systemds_quoting(bash, tmp_path, before):
    flags = ["--a=two words", '--b=it\'s "so"', "--c=\\d $HOME `id` &", "--d=memory<5%"]
    if before:
        (tmp_path / "kubelet").write_text(f"KUBELET_EXTRA_ARGS={before}")
    done = bash(
        f"add_kubelet_flags {shlex.join(flags[:2])}; add_kubelet_flags {shlex.join(flags[2:])}"
    )
    assert done.returncode == 0
    assert as_systemd_splits(tmp_path / "kubelet") == ["--v=1", "--x"] * bool(before) + flags


@pytest.mark.parametrize(
    ("config", "flag"),
    [
        ({"evictionHard": {"memory.available": "1Gi"}}, "--eviction-hard"),
        ({"failSwapOn": True}, "--fail-swap-on"),
        ({"clusterDNS": ["10.0.0.10"]}, "--cluster-dns"),
        ({"imageGCHighThresholdPercent": 70}, "--image-gc-high-threshold"),
        ({"authentication": {"anonymous": {"enabled": True}}}, "--anonymous-auth"),
        ({"authorization": {"mode": "Webhook"}}, "--authorization-mode"),
    ],
)
def test_a_flag_that_would_win_over_the_kubelets_file_is_removed(bash, tmp_path, config, flag):
    (flags := tmp_path / "kubeadm-flags.env").write_text(f'ARGS="{flag}=1 {flag}-other=2"\n')
    rivals = KubeletConfig(config).environment()["RIVAL_FLAGS"]
    assert bash(f"ensure_kubelet_config {rivals}", KUBELET_CONFIG_FILE=str(flags)).returncode == 0
    assert flags.read_text() == f'ARGS=" {flag}-other=2"\n'


@pytest.mark.parametrize(
    "text", ["echo no licence; false; echo on", "#!/bin/sh\necho no licence >&2; exit 1"]
)
def test_a_failing_script_has_the_last_word(apply, tmp_path, text):
    (tmp_path / "my first.sh").write_text(text)
    (tmp_path / "second.sh").write_text("echo too far")
    done = apply(Provision([tmp_path / "my first.sh", tmp_path / "second.sh"]))
    assert (done.returncode, done.stderr) == (1, "running my first.sh\nno licence\n")


@pytest.mark.parametrize(
    ("restarts", "said"), [("2", ""), ("3", 'kubelet does not stay up.\nE1 "command failed" why\n')]
)
def test_three_restarts_of_a_unit_are_a_crash_loop(bash, tmp_path, restarts, said):
    (tmp_path / "journal").write_text('I1 starting\nE1 "command failed" why\nI1 starting\n')
    done = bash("crash_loop 0", CRASHING="kubelet", RESTARTS=restarts)
    assert (done.returncode, done.stdout) == (0 if said else 1, said)


@pytest.mark.parametrize(
    ("log", "line", "running", "is_loop"),
    [
        ("2.log", "Error: unknown flag", "", True),
        ("1.log", "Error: unknown flag", "", False),
        ("2.log", "Error: unknown flag", "kube-apiserver", False),
        ("2.log", "context deadline exceeded", "", False),
    ],
)
def test_a_pod_that_only_waits_for_another_is_in_no_crash_loop(
    bash, tmp_path, log, line, running, is_loop
):
    (folder := tmp_path / "pods/kube-system_api_1/kube-apiserver").mkdir(parents=True)
    (folder / log).write_text(f"2025-01-01T00:00:00Z stderr F {line}\n")
    said = bash("crash_loop 0", RUNNING=running).stdout
    assert said == (f"kube-apiserver does not stay up.\n{line}\n" if is_loop else "")


@pytest.mark.parametrize(
    ("unit", "journal", "variables", "last_line"),
    [
        ("runtime", "booted", {}, None),
        ("runtime", f"failed to load plugin {CRI}: why", {}, f"failed to load plugin {CRI}: why"),
        ("runtime", "containerd: why", {"RUNTIME_LIST": "false"}, "containerd: why"),
        ("kubelet", "Started kubelet", {}, None),
        (
            "kubelet",
            r'lenient err="strict decoding error: unknown field \"maxPodz\""',
            {},
            'kubelet_config: strict decoding error: unknown field "maxPodz"',
        ),
    ],
)
def test_a_restart_fails_in_the_components_words(
    bash, tmp_path, unit, journal, variables, last_line
):
    # More than a pipe holds, so that a reader that stops early breaks it.
    (tmp_path / "journal").write_text(f"{journal}\n" + f"{'routine ' * 60}\n" * 300)
    (tmp_path / f"restart-{unit}").touch()
    usual = {"RUNTIME_LIST": "true", "CRASHING": "runtime", "RESTARTS": "3"}
    done = bash(f"sleep() {{ :; }}\n{RESTART_SCRIPT.read_text()}", **usual | variables)
    assert done.returncode == bool(last_line)
    assert done.stderr.splitlines()[-1:] == ([last_line] if last_line else [])


@pytest.mark.parametrize("made", ["kubepods.slice", "kubepods"])
@pytest.mark.parametrize("usual", ["kubepods.slice", "kubepods"])
def test_scripts_follow_the_pods_cgroup_when_the_kubelet_moves_it(tmp_path, usual, made):
    layout = replace(LabSpec().layout, pods_cgroup=str(tmp_path / usual))
    for name in {usual, made}:
        (tmp_path / name).mkdir()
    command = ["bash", "-c", layout.prelude + 'printf %s "$PODS_CGROUP"']
    env = os.environ | layout.environment
    assert subprocess.check_output(command, env=env, text=True) == str(tmp_path / made)
