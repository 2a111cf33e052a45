"""The census, on what real nodes answered."""

import gzip
import hashlib
import json
import re
from types import SimpleNamespace

import pytest
from made_up import item, seen
from recordings import FOLDER, altered, recorded, until

from kubefault.judge.history import CensusTaken, Entry, History, LeftBehind, ObjectSeen
from kubefault.judge.leftovers import describe, settled
from kubefault.lab.installs import Installs
from kubefault.lab.spec import LabSpec
from kubefault.record.census import find_leftovers, parse_installed

BROKEN = recorded("duplicates")
HEALTHY = recorded("cpuset")  # by its end, pod/web has recovered


def output_of(name):
    return gzip.decompress((FOLDER / f"{name}-census.txt.gz").read_bytes()).decode()


def leftovers_in(output, history):
    return find_leftovers("node1", output, history)


def kinds_by_pod(leftovers):
    return {(leftover.kind, leftover.pod) for leftover in leftovers}


def test_a_healthy_node_with_static_pods_has_no_leftovers():
    assert leftovers_in(output_of("cpuset"), HEALTHY) == []


def test_a_static_pod_whose_mirror_never_reached_the_api_is_no_leftover():
    etcd = [s for s in HEALTHY.of(ObjectSeen) if s.object["metadata"]["name"] == "etcd-node1"]
    unmirrored = History(entry for entry in HEALTHY.of(Entry) if entry not in etcd)
    assert etcd
    assert leftovers_in(output_of("cpuset"), unmirrored) == []


def test_a_stray_process_keeps_the_cgroup_and_the_folder_of_a_deleted_pod():
    found = leftovers_in(output_of("kill-loop"), recorded("kill-loop"))
    assert kinds_by_pod(found) == {("process", "web"), ("cgroup", "web"), ("directory", "web")}
    assert found[0].what == "pid 1814: sleep infinity"


def test_everything_of_a_running_pod_is_left_over_once_the_api_forgets_it():
    last = [s for s in HEALTHY.of(ObjectSeen) if s.object["metadata"]["name"] == "web"][-1]
    found = leftovers_in(
        output_of("cpuset"), altered(HEALTHY, ObjectSeen, at=last.at, to={"deleted": True})
    )
    kinds = ["process", "shim", "cgroup", "directory", "mount", "netns", "veth", "lease"]
    assert kinds_by_pod(found) == {(kind, "web") for kind in kinds}


def test_a_container_that_the_runtime_forgets_is_left_over_with_its_ports():
    output = re.sub(r"(?m)^task\t\w+ +987 .*\n", "", output_of("cpuset"))  # etcd
    found = leftovers_in(output, HEALTHY)
    assert kinds_by_pod(found) == {
        (kind, "kube-system/etcd-node1") for kind in ("process", "mount", "port")
    }
    assert "tcp 127.0.0.1:2379" in [leftover.what for leftover in found]


def test_calicos_veths_have_no_bridge_and_are_left_over_all_the_same():
    veth = "veth\t9: {}@if2: <BROADCAST,UP> mtu 1450 link-netns cni-gone\n"
    output = output_of("cpuset") + veth.format("cali12ab") + veth.format("someones0")
    assert [(left.kind, left.what) for left in leftovers_in(output, HEALTHY)] == [
        ("veth", "cali12ab")
    ]


def test_calicos_address_is_left_over_if_its_sandbox_on_this_node_is_gone():
    output = output_of("cpuset")
    live = re.search(r"(?m)^lease\t\S+ (\w+)", output)[1]
    owners = [
        {"handle_id": f"k8s-pod-network.{live}", "secondary": {"node": "node1", "pod": "web"}},
        {"handle_id": "k8s-pod-network.dead", "secondary": {"node": "node1", "pod": "old"}},
        {"handle_id": "k8s-pod-network.afar", "secondary": {"node": "node2", "pod": "other"}},
        {"handle_id": "vxlan-tunnel-addr-node1", "secondary": {"node": "node1", "type": "vxlan"}},
    ]
    block = {"cidr": "10.1.7.8/29", "allocations": [3, None, 0, 2, 1], "attributes": owners}
    output += f"calico\t{json.dumps({'items': [{'spec': block}]})}\n"
    assert [(left.kind, left.what) for left in leftovers_in(output, HEALTHY)] == [
        ("lease", "10.1.7.12")
    ]


def test_any_profile_but_containerds_own_has_to_be_accounted_for():
    output = output_of("kill-loop")
    assert "profile\tcri-containerd.apparmor.d\n" in output
    bare = SimpleNamespace(name="node1", layout=LabSpec().layout, must=lambda script: "")
    installs = Installs(SimpleNamespace(nodes={"node1": bare}))
    unexplained = installs.unexplained(parse_installed("node1", output))
    profiles = {item.what for item in unexplained if item.kind == "profile"}
    assert "libvirtd" in profiles
    assert "cri-containerd.apparmor.d" not in profiles


def test_nothing_is_left_behind_until_cleanup_has_had_its_time():
    early = list(settled(until(BROKEN, 215).of(CensusTaken)))
    assert early
    assert all(census.found and not lasting for census, lasting in early)


def test_what_one_census_saw_in_passing_is_not_left_behind():
    censuses = list(settled(BROKEN.of(CensusTaken)))
    assert "mount" in {leftover.kind for census, _ in censuses for leftover in census.found}
    assert "mount" not in {leftover.kind for _, lasting in censuses for leftover in lasting}


def test_the_time_that_a_busy_node_takes_to_answer_is_no_part_of_a_findings_age():
    first = next(census for census in BROKEN.of(CensusTaken) if census.found)
    slow = first.model_copy(update={"seconds": 17})

    def lasting_after(seconds):
        *_, (_, lasting) = settled([slow, slow.model_copy(update={"at": slow.at + seconds})])
        return lasting

    assert lasting_after(25) == []
    assert lasting_after(38) == first.found


def test_what_outlasts_cleanup_is_left_behind_and_counted_by_kind():
    *_, (_, lasting) = settled(BROKEN.of(CensusTaken))
    assert lasting == BROKEN.of(LeftBehind)[0].found
    assert describe(lasting).startswith("left behind: 4 process, 2 shim, 1 duplicate, 1 port;")


def test_normal_cleanup_of_a_deleted_pod_is_seen_and_not_blamed():
    censuses = list(settled(recorded("kill-loop-control").of(CensusTaken)))
    assert any(census.found for census, _ in censuses)
    assert not any(lasting for _, lasting in censuses)


def test_a_container_that_has_lost_its_mounts_still_counts_as_a_copy():
    output = output_of("cpuset")
    old = re.search(r"(?m)^process\t.*?([0-9a-f]{64})[^\t]*\tmain\t.*\n", output)
    nameless, new = old[0].replace("\tmain\t", "\t\t"), old[0].replace(old[1], "f" * 64)
    found = leftovers_in(output.replace(old[0], nameless + new), HEALTHY)
    assert ("duplicate", "web") in kinds_by_pod(found)


STAGED = f"/var/lib/kubelet/plugins/kubernetes.io/csi/storage.lab/{'a' * 64}/globalmount"


def with_volume(*mounts, history=HEALTHY):
    rows = "".join(f"mount\t{point}\nvolume\t{device} {point}\n" for device, point in mounts)
    return [(left.kind, left.what) for left in leftovers_in(output_of("cpuset") + rows, history)]


def published_for(uid):
    return f"/var/lib/kubelet/pods/{uid}/volumes/kubernetes.io~csi/pvc-1/mount"


def test_a_staged_volume_is_left_over_unless_a_pod_has_it():
    web = [s for s in HEALTHY.of(ObjectSeen) if s.object["metadata"]["name"] == "web"][-1]
    in_use = published_for(web.object["metadata"]["uid"])
    assert with_volume(("253:0", STAGED), ("253:0", in_use)) == []
    assert with_volume(("253:0", STAGED)) == [("mount", STAGED)]
    assert with_volume(("253:0", STAGED), ("253:1", in_use)) == [("mount", STAGED)]


def test_a_volume_that_is_still_published_for_a_pod_that_has_gone_is_left_over():
    point = published_for("gone")
    assert with_volume(("253:0", STAGED), ("253:0", point)) == [("mount", point)]


CSI = "/var/lib/kubelet/plugins/kubernetes.io/csi"
DB = "7e40249e-ded4-4f9b-a223-470ab856132d"
CLAIMED = {"name": "data", "persistentVolumeClaim": {"claimName": "db-data"}}
STAGING_POINTS = [
    f"{CSI}/storage.lab/{hashlib.sha256(b'handle').hexdigest()}/globalmount",
    f"{CSI}/pv/pvc-1/globalmount",
    f"{CSI}/volumeDevices/staging/pvc-1/device",
]


def with_db(volume=CLAIMED, node="node1", phase="Pending", deleted=False):
    db = item("Pod", "db", spec={"nodeName": node, "volumes": [volume]}, status={"phase": phase})
    db["metadata"]["uid"] = DB
    claim = item("PersistentVolumeClaim", "db-data", spec={"volumeName": "pvc-1"})
    bound = item("PersistentVolume", "pvc-1", spec={"csi": {"volumeHandle": "handle"}})
    return History(
        [*HEALTHY.of(Entry), seen(0, claim), seen(0, bound), seen(0, db, deleted=deleted)]
    )


@pytest.mark.parametrize("point", STAGING_POINTS)
@pytest.mark.parametrize("volume", [CLAIMED, {"name": "data", "ephemeral": {}}])
def test_a_volume_that_is_staged_for_a_pod_that_awaits_it_is_no_leftover(point, volume):
    mounts = ("253:0", point), ("253:1", STAGED)
    assert with_volume(*mounts, history=with_db(volume)) == [("mount", STAGED)]


@pytest.mark.parametrize("point", STAGING_POINTS)
@pytest.mark.parametrize(
    "how",
    [{"node": "node2"}, {"phase": "Succeeded"}, {"deleted": True}, {"volume": {"name": "data"}}],
)
def test_a_pod_that_has_no_use_for_a_staged_volume_does_not_excuse_it(point, how):
    assert with_volume(("253:0", point), history=with_db(**how)) == [("mount", point)]


@pytest.mark.parametrize("below", ["publish/pvc-1", "pvc-1/dev"])
def test_a_block_volume_that_is_mapped_for_a_pod_that_has_gone_is_left_over(below):
    point = f"{CSI}/volumeDevices/{below}/{DB}"
    output = output_of("cpuset") + f"mount\t{point}\nvolume\t0:5 {point}\n"
    assert leftovers_in(output, with_db()) == []
    [left] = leftovers_in(output, with_db(deleted=True))
    assert (left.kind, left.what, left.pod) == ("mount", point, "db")


def test_a_staged_block_volume_that_is_published_needs_no_claim_on_record():
    web = [s for s in HEALTHY.of(ObjectSeen) if s.object["metadata"]["name"] == "web"][-1]
    published = f"{CSI}/volumeDevices/publish/pvc-1/{web.object['metadata']['uid']}"
    assert with_volume(("0:5", STAGING_POINTS[2]), ("0:5", published)) == []
