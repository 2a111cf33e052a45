"""The add-ons, their faults and traffic, each seen by other means than its own proof."""

import pytest

from kubefault.faults import (
    DegradeNetwork,
    DisturbDisk,
    DisturbRegistry,
    FreezeProcess,
    RemoveFile,
)

CLAIM = {
    "apiVersion": "v1",
    "kind": "PersistentVolumeClaim",
    "metadata": {"name": "data"},
    "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "64Mi"}}},
}
LOST_UNSTAGE = """
kubefault: 1
summary: A block volume is unstaged, even if the kubelet dies just before it does that.
lab: {distro: kubeadm, addons: storage}
steps:
  - apply:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: disk}
      spec:
        accessModes: [ReadWriteOnce]
        volumeMode: Block
        resources: {requests: {storage: 64Mi}}
  - pod:
      name: db
      container: {volumeDevices: [{name: disk, devicePath: /dev/disk0}]}
      spec: {volumes: [{name: disk, persistentVolumeClaim: {claimName: disk}}]}
  - {check: in-use, eventually: {leftovers: none}, within: 10s}
  - {fault: kill-process, process: kubelet, when: {enters: "(*csiBlockMapper).TearDownDevice"}}
  - {fault: delete-pod, pod: db, setup: true}
  - wait: {struck: kill-process}
  - wait: {gone: db}
  - {check: unstaged, eventually: {leftovers: none}, within: 40s}
"""
SERVER = "echo ok >/data/index.html; exec httpd -f -h /data"


@pytest.mark.lab(distro=["labsnap", "kubeadm"], addons="dns")
def test_each_kind_of_traffic_is_answered_until_its_server_is_not(lab):
    lab.pod("client")
    lab.pod("web", run=SERVER)
    lab.kubectl("expose pod web --port 80")
    quickly = {"rate": 2, "timeout": 2}
    web = [
        lab.traffic("page", http="http://web/", from_="client", **quickly),
        lab.traffic("port", tcp="web.default:80", **quickly),
    ]
    dns = [
        lab.traffic("name", dns="web", from_="client", **quickly),
        lab.traffic("flow", udp="kube-dns.kube-system:53", **quickly),
    ]
    lab.inject(FreezeProcess(process="coredns"))
    assert lab.check("web", always={"all": [c.requests(failed=0) for c in web]}, seconds=3)
    for client in dns:
        lab.wait({"not": client.requests(outage=1)})
    lab.undo()

    lab.inject(DegradeNetwork(pod="web", loss="100%"))
    for client in web:
        lab.wait({"not": client.requests(failed=2)})
    lab.undo()
    lab.wait({"all": [client.requests(failed=0) for client in web + dns]}, since="step")


@pytest.mark.lab
def test_a_client_ends_with_its_sandbox_and_blames_no_server(lab, node):
    lab.pod("web", run="mkdir -p /data; " + SERVER)
    lab.pod("client")
    lab.traffic("page", http="http://web/", from_="client", rate=10)
    lab.shell("pkill -KILL --newest --full '^sleep 2147483647'")  # a sandbox
    lab.wait({"event": "SandboxChanged"})
    lab.wait({"shell": "! pgrep -x lab-traffic"})
    requests = node.read("/run/kubefault-traffic/page.log").splitlines()
    assert {request.split(" ", 2)[2] for request in requests} == {""}


@pytest.mark.lab(distro=["kubeadm", "labsnap"], addons="storage")
def test_a_volumes_device_stalls_and_fails(lab):
    lab.apply(CLAIM)
    write = "while sleep 1; do dd if=/dev/zero of=/data/f bs=4k count=1 conv=fsync && echo ok; done"
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    db = lab.pod("db", run=write, spec={"volumes": volumes})
    volume, wrote = {"pod": "db", "volume": "data"}, {"logs": "^ok$", "pod": "db"}
    lab.wait({"all": [{"mounted": volume}, wrote]}, since="start")

    lab.inject(DisturbDisk(folder=volume, mode="stalled"))
    assert lab.check("stalled", never=wrote, seconds=4, since="step")
    lab.undo()
    lab.wait(wrote, since="step")
    lab.inject(DisturbDisk(folder=volume, mode="failing"))
    lab.wait({"logs": "Input/output error|Read-only", "pod": "db"})
    lab.undo()

    lab.kubectl("delete pod/db pvc/data --wait=false")
    assert lab.check("gone", eventually={"all": [db.gone(), {"leftovers": "none"}]}, seconds=60)


@pytest.mark.lab
def test_a_block_volume_that_stays_staged_is_left_over(project, run_project):
    project.makefile(".yaml", block=LOST_UNSTAGE)
    _, [result] = run_project("--lab-confirm=0")
    assert (result["verdict"], result["control"]) == ("violated", "held")
    assert result["checks"] == {"in-use": "held", "unstaged": "violated"}
    assert "/volumeDevices/staging/pvc-" in result["reason"]


@pytest.mark.lab(distro=["kubeadm", "labsnap"], addons="registry")
def test_a_pull_is_dropped_and_then_succeeds(lab):
    lab.inject(DisturbRegistry(mode="drop"))
    lab.pod("always", container={"imagePullPolicy": "Always"})
    lab.pod("web", wait=False, container={"image": "registry.lab/large:1"})
    lab.wait({"event": "connection reset by peer", "object": "web"}, seconds=40)
    lab.undo()
    assert lab.check("pulled", eventually={"ready": "web"}, seconds=60)


@pytest.mark.lab(distro=["kubeadm", "labsnap"], addons="devices")
def test_a_device_is_handed_out_and_another_falls_ill(lab):
    limits = {"limits": {"devices.lab/device": 1}}
    lab.pod("job", run="ls /dev/lab*; exec sleep 999", container={"resources": limits})
    lab.wait({"logs": "^/dev/lab[0-3]$", "pod": "job"}, since="start")
    lab.inject(RemoveFile(file="/var/lib/lab-devices/0"))
    healthy = {"object": "node/node1", "field": r"status.allocatable.devices\.lab/device"}
    assert lab.check("three", eventually=healthy | {"is": 3}, seconds=40)
