"""A node that is set up the user's way. The first run builds a cluster, and is long."""

import pytest

from kubefault.faults import SwapBinary
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec

pytestmark = pytest.mark.lab

PROJECT = {
    "pytest.ini": "[pytest]\nlab_setup = our node/node.yaml\n",
    "our node/node.yaml": """
cpus: 3
memory: 3584Mi
disk: 14Gi
packages: [jq]
files:
  - {from: conf, to: /etc/own}
  - {from: greet, to: /usr/local/bin/, executable: true}
provision: tune.sh
containerd_config: containerd.toml
kubeadm_config:
  apiServer: {extraArgs: {event-ttl: 7h}}
  networking: {serviceSubnet: 10.100.0.0/16}
kubelet_config: {cpuManagerPolicy: static, reservedSystemCPUs: "0", maxPods: 42}
""",
    "our node/conf/deep/name.json": '{"name": "ours"}',
    "our node/greet": "#!/bin/sh\njq -r .name /etc/own/deep/name.json\n",
    "our node/tune.sh": '\ufeff#!/bin/bash\r\necho "$(greet) $NODE" >>/root/provisioned\r\n',
    "our node/containerd.toml": """
version = 2
root = "/of/another/machine"
[plugins."io.containerd.grpc.v1.cri"]
  max_container_log_line_size = 100
""",
    "own.yaml": """
kubefault: 1
summary: The project's set-up reaches the node.
steps:
  - pod:
      name: pinned
      run: printf %0150d 0; echo; exec sleep 7001
      container: {resources: {limits: {cpu: 1, memory: 64Mi}}}
  - check: hardware
    eventually:
      all:
        - {shell: nproc --all, is: 3}
        - {shell: "free -m | sed -n 's/^Mem: *\\\\([0-9]*\\\\).*/\\\\1/p'", at_least: 3200}
        - {shell: "df --output=size -BM / | tr -dc 0-9", at_least: 13000}
    within: 30s
  - check: package-files-and-script
    eventually: {shell: cat /root/provisioned, is: ours 1}
    within: 30s
  - check: containerd
    eventually: {shell: "grep -qE ' P 0{100}$' /var/log/pods/default_pinned_*/*/0.log"}
    within: 30s
  - check: kubeadm
    eventually:
      all:
        - {shell: "pgrep -f 'kube-apiserver .*--event-ttl=7h'"}
        - {shell: "kubectl get service kubernetes -o 'jsonpath={.spec.clusterIP}'", is: 10.100.0.1}
    within: 60s
  - check: kubelet
    eventually:
      all:
        - {object: node/node1, field: status.capacity.pods, is: 42}
        - shell: grep -P '^Cpus_allowed_list:\\t[12]$' "/proc/$(pgrep -xf 'sleep 7001')/status"
    within: 60s
""",
}
CHECKS = ["hardware", "package-files-and-script", "containerd", "kubeadm", "kubelet"]

BROKEN = """
kubefault: 1
summary: The lab is never built.
lab: {{distro: labsnap, {keys}}}
steps: [{{check: up, always: {{shell: uptime}}, for: 1s}}]
"""


def snapshots(cache, distro):
    """A folder that is built again has another inode."""
    return {(f.name, f.stat().st_ino) for f in cache.glob(f"{distro}-*") if f.is_dir()}


def test_a_projects_set_up_takes_effect_and_is_built_once(project, run_project, real_cache):
    for name, text in PROJECT.items():
        (project.path / name).parent.mkdir(parents=True, exist_ok=True)
        (project.path / name).write_bytes(text.encode())
    status, [result] = run_project()
    assert (status, result["checks"]) == (0, dict.fromkeys(CHECKS, "held")), result["reason"]

    built = snapshots(real_cache, "kubeadm")
    status, [result] = run_project()
    assert (status, result["verdict"]) == (0, "held")
    assert built
    assert snapshots(real_cache, "kubeadm") == built


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("provision: fails.sh", "the licence server said no"),
        ("kubelet_config: {maxPodz: 3}", 'unknown field "maxPodz"'),
        ("containerd_config: {oom_scor: 1}", "containerd does not know oom_scor"),
        ("kubelet_config: {cpuManagerPolicy: static}", "static policy"),
    ],
    ids=["script", "kubelet's key", "containerd's key", "kubelet that cannot start"],
)
def test_a_bad_set_up_ends_the_build_in_its_own_words(
    project, run_project, real_cache, keys, words
):
    project.makefile(".sh", fails="echo starting\necho the licence server said no\nexit 3")
    project.makefile(".yaml", broken=BROKEN.format(keys=keys))
    LabSnapshot(LabSpec(distro="labsnap"))
    before = snapshots(real_cache, "labsnap")
    status, [result] = run_project()
    assert (status, result["outcome"]) == (125, "error")
    assert words in result["reason"].splitlines()[0]
    assert snapshots(real_cache, "labsnap") == before


@pytest.mark.lab(distro=["labsnap", "kubeadm"])
def test_containerd_is_upgraded_under_a_running_pod(lab, node):
    def reports(version):
        field = "status.nodeInfo.containerRuntimeVersion"
        return {"object": "node/node1", "field": field, "matches": f"//{version}"}

    def shim_version(command):
        parent = f"$(ps -o ppid= -p $(pgrep -xf '{command}') | xargs)"
        return node.must(f"/proc/{parent}/exe -v")

    old = lab.pod("old", run="exec sleep 7001")
    process = node.must("pgrep -xf 'sleep 7001'")
    lab.wait(reports(r"1\."))

    lab.inject(SwapBinary(component="containerd", version="2.1"))
    lab.wait(reports(r"2\.1\."))
    new = lab.pod("new", run="exec sleep 7002")
    assert " 2.1." in shim_version("sleep 7002")
    assert " 2.1." not in shim_version("sleep 7001")
    assert lab.check("kept", always=old.same_containers(), seconds=5)

    # containerd 1 cannot talk to the shim of containerd 2.
    lab.kubectl("delete pod new --grace-period=1 --wait=false")
    lab.wait(new.gone())
    lab.undo()
    lab.wait(reports(r"1\."))
    lab.pod("later", run="exec sleep 7003")
    assert " 2.1." not in shim_version("sleep 7003")
    assert node.must("pgrep -xf 'sleep 7001'") == process


@pytest.mark.lab(distro="labsnap", runtime="1.6")
def test_a_containerd_older_than_the_guests_apparmor_can_stop_a_pod(lab):
    web = lab.pod("web")
    lab.kubectl("delete pod web --grace-period=1 --wait=false")
    lab.wait(web.gone())
    assert lab.check("stopped", always=web.copies(is_=0), seconds=1)
