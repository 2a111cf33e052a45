"""Each condition that stands in for shell, seen true and seen false on a real node."""

import pytest

from kubefault.faults import FuseMount, KillProcess, StopService, WriteFile

DISTROS = ["labsnap", "kubeadm"]
RUNTIME_METRICS = {"metrics": {"address": "127.0.0.1:1338"}}
# The runtime splits a line at 16 KiB.
TALKER = (
    "echo hello; printf 'a%20000sz\\n' ''; echo 7 >/data/n; mkdir -p /data/sub; "
    "trap 'echo bye; exit' TERM; while true; do sleep 1 & wait; done"
)
LABELS = {"app": "shop"}
SLEEPER = {
    "name": "main",
    "image": "docker.io/library/busybox:stable",
    "command": ["sleep", "9999"],
}
SHOP = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "shop"},
    "spec": {
        "selector": {"matchLabels": LABELS},
        "template": {"metadata": {"labels": LABELS}, "spec": {"containers": [SLEEPER]}},
    },
}


def sees(lab, *true, false=(), since="start"):
    """What is unknown fails either way."""
    for condition in [*true, *({"not": each} for each in false)]:
        lab.wait(condition, since=since)


@pytest.mark.lab(distro=DISTROS, nodes=2, containerd_config=RUNTIME_METRICS)
def test_each_condition_is_true_and_false_on_a_worker(lab):
    there, data = {"node": "node2"}, {"pod": "web", "volume": "data"}
    count, below = data | {"path": "n"}, data | {"path": "sub"}
    web = lab.pod("web", run=TALKER, **there)
    hello, bye = {"logs": "^hello$", "pod": "web"}, {"logs": "^bye$", "pod": "web"}
    long_line = {"logs": "^a {20000}z$", "pod": "web", "container": "main"}
    sees(lab, hello, long_line, false=[hello | {"at_least": 2}, bye])
    sees(lab, {"file": count, "is": 7}, false=[{"file": count, "is": 8}])
    sees(lab, {"file": "$KUBELET_ROOT/pods", **there}, false=[{"file": "/no/such/file"}])
    sees(lab, {"mounted": "/proc"}, false=[{"mounted": below}])

    pods = {"metric": "kubelet_running_pods"}
    sees(lab, pods, pods | there | {"at_least": 1}, false=[pods | {"at_least": 100}])
    memory = {"metric": "container_memory_working_set_bytes", **there}
    for source in "cadvisor", "resource":
        of_web, of_none = (memory | {"of": source, "labels": {"pod": p}} for p in ("web", "no"))
        sees(lab, of_web, false=[of_none])
    threads = {"metric": "go_threads", "of": "runtime", **there}
    sees(lab, threads | {"at_least": 1}, false=[threads | {"is": 0}])

    lab.apply(SHOP)
    sees(lab, {"ready": "deployment/shop"}, {"ready": "web"}, {"ready": "node/node2"})
    lab.kubectl("set image deployment/shop main=localhost/no-such-image")
    sees(lab, false=[{"ready": "deployment/shop"}])

    lab.inject(WriteFile(file=count, content="8"), **there)
    lab.inject(FuseMount(folder=below, mode="hanging"), **there)
    sees(lab, {"file": count, "is": 8}, {"mounted": below}, false=[{"mounted": data}])
    lab.undo()

    kubelet = {"unit": "kubelet", **there}
    sees(lab, kubelet | {"state": "active"}, kubelet | {"restarts": 0})
    lab.inject(StopService(unit="kubelet"), **there)
    sees(lab, hello, false=[kubelet | {"state": "active"}])
    lab.undo()
    sees(lab, kubelet | {"restarts": 1}, pods | there)
    lab.inject(KillProcess(process="kubelet"), **there)
    sees(lab, kubelet | {"restarts": {"at_least": 2}}, false=[kubelet | {"restarts": 0}])

    lab.inject(KillProcess(process="container", pod="web"), **there)
    sees(lab, hello | {"at_least": 2}, {"file": {"pod": "web"}})
    lab.kubectl("delete pod web --wait=false")
    sees(lab, web.gone(), bye)
    assert lab.check("cleaned-up", eventually={"not": {"file": {"pod": "web"}}}, seconds=120)
