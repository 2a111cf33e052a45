"""The set-up keys of `lab:`, inline and as the files that people have."""

import json
import tomllib

import pytest

from kubefault.cli.searching import pinned, savable_draft
from kubefault.providers.base import Hardware
from kubefault.scenario.loader import load

HEAD = "kubefault: 1\nsummary: x\nsteps: [{check: up, always: {shell: uptime}, for: 1s}]\nlab:\n"
CRI = 'plugins."io.containerd.grpc.v1.cri"'

CONTAINERD_1 = f"""
version = 2
root = "/data/containerd"
plugin_dir = ""
[grpc]
  address = "/run/other.sock"
[plugins]
  [{CRI}]
    sandbox_image = "example.org/pause:1"
    systemd_cgroup = false
    max_concurrent_downloads = 7
    [{CRI}.cni]
      bin_dir = "/other/bin"
    [{CRI}.registry]
      config_path = ""
      [{CRI}.registry.mirrors]
    [{CRI}.containerd.runtimes.runc]
      sandbox_mode = "podsandbox"
      [{CRI}.containerd.runtimes.runc.options]
        SystemdCgroup = false
        NoNewKeyring = true
[timeouts]
  "io.containerd.timeout.shim.load" = "9s"
"""
CONTAINERD_2 = """
version = 3
imports = ['/etc/containerd/conf.d/*.toml']
[plugins.'io.containerd.cri.v1.images'.pinned_images]
  sandbox = 'example.org/pause:1'
[plugins.'io.containerd.cri.v1.runtime']
  cdi_spec_dirs = ['/a', '/b']
  [plugins.'io.containerd.cri.v1.runtime'.cni]
    bin_dirs = ['/other/bin']
"""
KUBEADM = """
apiVersion: kubeadm.k8s.io/{version}
kind: InitConfiguration
bootstrapTokens: [{{token: abcdef.0123456789abcdef}}]
localAPIEndpoint: {{advertiseAddress: 1.2.3.4}}
nodeRegistration: {{name: node, imagePullPolicy: Never, taints: null{node}}}
---
apiVersion: kubeadm.k8s.io/{version}
kind: ClusterConfiguration
kubernetesVersion: 1.30.0
imageRepository: example.org
dns: {{}}
networking: {{dnsDomain: own.local, podSubnet: 10.1.0.0/16}}
{cluster}
"""
V1BETA3 = KUBEADM.format(
    version="v1beta3",
    node="",
    cluster="apiServer: {timeoutForControlPlane: 4m0s, certSANs: [a.test], extraArgs: {v: 3}}",
)
V1BETA4 = KUBEADM.format(
    version="v1beta4",
    node=", imagePullSerial: true",
    cluster="encryptionAlgorithm: RSA-2048\ncertificateValidityPeriod: 8760h0m0s\n"
    "apiServer: {certSANs: [a.test], extraArgs: [{name: v, value: '3'}]}",
)
KUBELET = """
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: /other/ca.crt}}
cgroupDriver: systemd
staticPodPath: /other/manifests
evictionHard: {memory.available: 5%}
failSwapOn: false
maxPods: 42
"""


@pytest.fixture
def lab_of(load_text):
    return lambda keys: load_text(f"{HEAD}  {keys}\n")[None].lab


@pytest.fixture(params=["plain", "from Windows"])
def step_from(request, tmp_path, lab_of):
    """The step that a key makes of a file with that text."""

    def step(key, text):
        saved = text if request.param == "plain" else "\ufeff" + text.replace("\n", "\r\n")
        (tmp_path / "my node").mkdir()
        (tmp_path / "my node/its file").write_bytes(saved.encode())
        [found] = lab_of(f"{key}: my node/its file").steps
        return found

    return step


def changes_of(step):
    lines = (line.split("\t") for line in step.inputs()["changes.tsv"].decode().splitlines())
    return {f"{table}.{key}".lstrip("."): value for table, key, value in lines}


def test_a_file_of_containerd_1_loses_what_belongs_to_its_machine(step_from):
    step = step_from("containerd_config", CONTAINERD_1)
    assert step.environment() == {"VERSION": "2"}
    assert changes_of(step) == {
        f"{CRI}.max_concurrent_downloads": "7",
        f"{CRI}.containerd.runtimes.runc.options.NoNewKeyring": "true",
        'timeouts."io.containerd.timeout.shim.load"': '"9s"',
    }


def test_a_file_of_containerd_2_does_too(step_from):
    step = step_from("containerd_config", CONTAINERD_2)
    assert step.environment() == {"VERSION": "3"}
    assert changes_of(step) == {
        'plugins."io.containerd.cri.v1.runtime".cdi_spec_dirs': '["/a", "/b"]'
    }


def test_a_retired_key_that_someone_has_set_is_left_for_containerd_to_judge(step_from):
    step = step_from("containerd_config", f"[{CRI}]\ndisable_cgroup = true\n")
    assert changes_of(step) == {f"{CRI}.disable_cgroup": "true"}


@pytest.mark.parametrize("value", ["{root: /a}", "'root = \"/a\"'", "|\n    root = '/a'"])
def test_inline_settings_of_containerd_are_all_meant(lab_of, value):
    assert changes_of(lab_of(f"containerd_config: {value}").containerd_config) == {"root": '"/a"'}


@pytest.mark.parametrize(
    ("setting", "is_hidden"),
    [
        ('mirrors."a.test".endpoint = ["https://b.test"]', True),
        ('configs."a.test".tls.insecure_skip_verify = true', True),
        ('configs."a.test".auth.username = "me"', False),
    ],
)
def test_the_labs_folder_of_registries_yields_to_what_excludes_it(step_from, setting, is_hidden):
    step = step_from("containerd_config", f'[{CRI}.registry]\nconfig_path = ""\n{setting}\n')
    assert changes_of(step).get(f"{CRI}.registry.config_path") == ('""' if is_hidden else None)
    assert tomllib.loads("\n".join(f"{key} = {v}" for key, v in changes_of(step).items()))


@pytest.mark.parametrize("text", [V1BETA3, V1BETA4], ids=["v1beta3", "v1beta4"])
def test_both_of_kubeadms_versions_come_to_the_same(step_from, text):
    files = step_from("kubeadm_config", text).inputs()
    assert files["apiServer.args"] == b'v="3"\n'
    assert {name: json.loads(files[name]) for name in files if not name.endswith(".args")} == {
        "InitConfiguration.merge": {"nodeRegistration": {"imagePullPolicy": "Never"}},
        "InitConfiguration.append": [],
        "ClusterConfiguration.merge": {"networking": {"dnsDomain": "own.local"}},
        "ClusterConfiguration.append": [
            {"op": "add", "path": "/apiServer/certSANs/-", "value": "a.test"}
        ],
    }


def test_an_inline_mapping_for_kubeadm_is_a_cluster_configuration(lab_of):
    files = lab_of("kubeadm_config: {encryptionAlgorithm: RSA-2048}").kubeadm_config.inputs()
    assert json.loads(files["ClusterConfiguration.merge"]) == {"encryptionAlgorithm": "RSA-2048"}


@pytest.mark.parametrize("before", ["", f"{V1BETA4}---"], ids=["alone", "among kubeadm's"])
def test_a_kubelets_file_loses_what_belongs_to_its_machine(step_from, before):
    assert json.loads(step_from("kubelet_config", before + KUBELET).inputs()["patch.json"]) == {
        "kind": "KubeletConfiguration",
        "evictionHard": {"memory.available": "5%"},
        "failSwapOn": False,
        "maxPods": 42,
    }


def test_a_script_arrives_as_a_node_can_run_it(step_from):
    inputs = step_from("provision", "#!/bin/sh\necho é\n").inputs()
    assert inputs == {"000/its file": "#!/bin/sh\necho é\n".encode()}


@pytest.mark.parametrize(
    ("keys", "hardware"),
    [
        ("cpus: 4", Hardware(cpus=4)),
        ("memory: 4Gi", Hardware(memory=4096)),
        ("memory: 1.5 GiB", Hardware(memory=1536)),
        ("disk: 20Gi", Hardware(disk=20)),
        ("disk: 20GB", Hardware(disk=19)),
    ],
)
def test_sizes_are_written_as_in_kubernetes(lab_of, keys, hardware):
    assert lab_of(keys).hardware == hardware


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("provison: a.sh", "unknown key 'provison'; did you mean 'provision'?"),
        ("provision: none.sh", "there is no file none.sh"),
        ("provision: latin.sh", "latin.sh cannot be read as UTF-8"),
        ("images: [none.tar]", "there is no file none.tar"),
        ("files: [{from: none, to: /a}]", "there is no file or folder none"),
        ("files: [{from: bad.toml, to: etc}]", "'etc' is not an absolute path"),
        ("files: [{from: bad.toml}]", "`to` is missing"),
        ("files: [bad.toml]", "each of `files` is like {from:"),
        ("packages: jq curl", "'jq curl' is not the name of a package"),
        ("containerd_config: none.toml", "none.toml: No such file"),
        ("containerd_config: bad.toml", "bad.toml is not TOML: Invalid value (at line 2,"),
        ("containerd_config: {version: 1}", "must be of version 2 or 3"),
        ("containerd_config: {plugins: 3}", "`plugins` should be a mapping"),
        ("containerd_config: {plugins: {cri: {a: 1}}}", "name the plugin 'cri' in full"),
        ("containerd_config: {runc: {options: {SystemdCGroup: true}}}", "mean 'SystemdCgroup'?"),
        ("kubelet_config: bad.yaml", "bad.yaml:2: "),
        ("kubelet_config: pod.yaml", "pod.yaml has no KubeletConfiguration"),
        ("kubeadm_config: pod.yaml", "unknown kind 'Pod'"),
        ("kubeadm_config: {apiServer: {extraArgs: [v=3]}}", "extraArgs is a mapping, or a list"),
        (
            "kubeadm_config: {networking: {podSubnet: a}}",
            "the lab sets networking.podSubnet itself",
        ),
        ("containerd_config: {plugins: {io.containerd.grpc.v1.cry: {a: 1}}}", "unknown plugin"),
        ("kubelet_flags: [v=4]", "'v=4' is not a flag"),
        ("memory: 4096", "'4096' is not a size from 1Gi"),
        ("disk: large", "'large' is not a size"),
        ("cpus: 0", "`cpus`"),
        ("runtime: latest", "'latest' is not a version"),
        ("oci_runtime: crunn", "did you mean 'crun'?"),
    ],
)
def test_bad_input_is_refused_at_its_line(refusal, tmp_path, keys, message):
    (tmp_path / "latin.sh").write_bytes(b"echo \xe9\n")
    (tmp_path / "bad.toml").write_text("version = 2\nroot = /a\n")
    (tmp_path / "bad.yaml").write_text("maxPods: 1\na: b: c\n")
    (tmp_path / "pod.yaml").write_text("kind: Pod\n")
    said = refusal(f"{HEAD}  nodes: 1\n  {keys}\n")
    assert said.startswith("case.yaml:6: ")
    assert message in said


def test_a_saved_draft_has_the_same_set_up_from_another_folder(load_text, tmp_path):
    (folder := tmp_path / "my node").mkdir()
    for name, text in {"a.sh": "true", "c.toml": CONTAINERD_1, "k.yaml": V1BETA4}.items():
        (folder / name).write_text(text)
    keys = """
  provision: my node/a.sh
  images: my node/a.sh
  files: [{from: my node, to: /etc/own, executable: true}]
  packages: jq
  containerd_config: my node/c.toml
  kubeadm_config: my node/k.yaml
  kubelet_config: {maxPods: 42, featureGates: {A: false}, systemReserved: {cpu: "1"}}
  kubelet_flags: {v: 4}
  runtime_cgroup_driver: cgroupfs
  cpus: 3
  memory: 4Gi
  disk: 20Gi
"""
    scenario = load_text((HEAD + keys).encode())[None]
    draft = savable_draft(scenario)
    draft = draft.with_lab(pinned(draft.head["lab"], {"runtime": "1.10", "oci_runtime": "crun"}))
    (saved := folder / "small.yaml").write_text(draft.text)
    again = load(saved)[None].lab
    assert len(again.steps) == 9
    assert (again.steps, again.hardware) == (scenario.lab.steps, Hardware(3, 4096, 20))
    assert (again.runtime, again.oci_runtime) == (["1.10"], ["crun"])
