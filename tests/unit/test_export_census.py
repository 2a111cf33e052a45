"""An exported script's census beside kubefault's own, on what a real node answered."""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from agreement.recorded import history_of
from recordings import FOLDER, adding, altered, recorded

from kubefault.judge.history import CensusTaken, Checked, Leftover, ObjectSeen
from kubefault.record.census import find_leftovers
from kubefault.report.export.library import Library
from kubefault.report.export.script import reproducer

HEALTHY = recorded("cpuset")
OUTPUT = gzip.decompress((FOLDER / "cpuset-census.txt.gz").read_bytes()).decode()
SANDBOX = re.search(r"(?m)^lease\t\S+ (\w+)", OUTPUT)[1]
WEB = [s for s in HEALTHY.of(ObjectSeen) if s.object["metadata"]["name"] == "web"][-1]
WEB_UID = WEB.object["metadata"]["uid"]
FORGOTTEN = altered(HEALTHY, ObjectSeen, at=WEB.at, to={"deleted": True})
DELETING = altered(
    HEALTHY, ObjectSeen, at=WEB.at,
    to={"object": WEB.object | {"metadata": WEB.object["metadata"] | {"deletionTimestamp": "now"}}},
)  # fmt: skip
LIBRARY = Library.for_use_by("has_no_leftovers note_installs installing unexplained_installs")
STAND_INS = Path(__file__).with_name("agreement") / "recorded-node.sh"


def run(folder, lines, output=OUTPUT, history=HEALTHY):
    """On a node whose programs answer from the output of kubefault's census."""
    latest = {s.object["metadata"]["uid"]: s for s in history.of(ObjectSeen) if s.resource == "pod"}
    pods = [seen.object["metadata"] for seen in latest.values() if not seen.deleted]
    listed = "".join(
        f"{pod.get('deletionTimestamp', '')} {pod['uid']} "
        f"{pod.get('annotations', {}).get('kubernetes.io/config.mirror', '')}\n"
        for pod in pods
    )
    functions = LIBRARY.functions.replace("/run/netns /var/lib/cni/networks", "netns leases")
    files = LIBRARY.files | {"output": output, "listed": listed}
    files |= {"functions": functions.replace('"/proc/$pid/', '"proc/$pid/')}
    files["bin/kubectl"] = "#!/bin/sh\ncat blocks\n"
    for kind, rest in (line.split("\t", 1) for line in output.splitlines()):
        name, _, more = rest.partition(" ")
        if kind == "process":
            cgroup, _, stat, _ = rest.split("\t")
            files[f"proc/{stat.split()[0]}/cgroup"] = cgroup
        places = {"netns": f"netns/{name}", "lease": f"leases/lab/{name}"}
        files |= {places[kind]: more} if kind in places else {}
        files |= {"blocks": rest, "calico-kubeconfig": ""} if kind == "calico" else {}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "bin/kubectl").chmod(0o755)
    command = ["bash", "-uc", f'source ./functions; source "$0"; {lines}', STAND_INS]
    environment = os.environ | {"PATH": f"{folder}/bin:{os.environ['PATH']}"}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=60
    )


def without(pattern, output=OUTPUT):
    return re.sub(rf"(?m)^.*(?:{pattern}).*\n", "", output)


def with_calico(*owners):
    attributes = [
        {"handle_id": f"k8s-pod-network.{sandbox}", "secondary": about} for sandbox, about in owners
    ]
    allocations = [None, *range(len(owners))]
    block = {"cidr": "10.1.7.8/29", "allocations": allocations, "attributes": attributes}
    return f"{OUTPUT}calico\t{json.dumps({'items': [{'spec': block}]})}\n"


VETH = "veth\t9: {}@if2: <BROADCAST,UP> mtu 1450 {}\n"
STOPPED = without("^task\t.* (2161|2233) |^process\t.*\t(2129|2161|2233) ").replace(
    " 2161 2233", ""
)
ON_THIS_NODE = {"node": "node1", "pod": "web"}
OF_A_POD = f"cgroup directory lease {'mount ' * 5} netns"
NODES = {
    "healthy": (OUTPUT, HEALTHY, ""),
    "the API forgets a pod": (OUTPUT, FORGOTTEN, f"{OF_A_POD} process process shim veth"),
    "the runtime forgets etcd": (
        without("^task\t.* 987 "), HEALTHY, "mount port port port port process"
    ),
    "a pod is being deleted, and runs": (OUTPUT, DELETING, ""),
    "a pod is being deleted, and has stopped": (STOPPED, DELETING, f"{OF_A_POD} veth"),
    "a veth with no namespace": (OUTPUT + VETH.format("veth1", "master cni0"), HEALTHY, "veth"),
    "Calico's veth": (OUTPUT + VETH.format("cali1", "link-netns cni-gone"), HEALTHY, "veth"),
    "another's veth": (OUTPUT + VETH.format("someones0", "link-netns theirs"), HEALTHY, ""),
    "Docker's veth": (OUTPUT + VETH.format("veth1", "master docker0 link-netnsid 0"), HEALTHY, ""),
    "another's namespace": (OUTPUT + "netns\ttheirs\n", HEALTHY, ""),
    "a namespace with no pod's process": (OUTPUT + "netns\tcni-1 77777\n", HEALTHY, "netns"),
    "an address of no sandbox": (OUTPUT + f"lease\t10.244.0.9 {'a' * 64}\n", HEALTHY, "lease"),
    "an address whose file is empty": (OUTPUT + "lease\t10.244.0.9 \n", HEALTHY, "lease"),
    "Calico's addresses in use": (
        with_calico(
            (SANDBOX, ON_THIS_NODE), ("a" * 64, {"node": "node2", "pod": "db"}),
            ("tunnel", {"node": "node1"}),
        ), HEALTHY, "",
    ),
    "Calico's address of no sandbox": (with_calico(("a" * 64, ON_THIS_NODE)), HEALTHY, "lease"),
    "the other driver's cgroup": (
        OUTPUT + f"cgroup\t/sys/fs/cgroup/kubepods/pod{'a' * 32}\n", HEALTHY, "cgroup"
    ),
}  # fmt: skip


@pytest.mark.parametrize(("output", "history", "kinds"), NODES.values(), ids=NODES)
def test_both_find_the_same(output, history, kinds, tmp_path):
    assert sorted(f.kind for f in find_leftovers("node1", output, history)) == kinds.split()
    ran = run(tmp_path, "leftovers", output, history)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert sorted(line.split()[0] for line in ran.stdout.splitlines()) == kinds.split()


def test_the_runtime_is_asked_once(tmp_path):
    run(tmp_path, "RUNTIME_LIST='echo >>asked; rows task'; leftovers")
    assert (tmp_path / "asked").read_text() == "\n"


@pytest.mark.parametrize(
    "breakage", ["RUNTIME_LIST=false", "ip() { false; }", "ss() { false; }", "rm blocks"]
)
def test_a_census_that_could_not_look_everywhere_is_a_gap(breakage, tmp_path):
    assert run(tmp_path, f"{breakage}; has_no_leftovers '' ''", with_calico()).returncode == 3


@pytest.mark.parametrize(
    ("kind", "uid", "was_noted", "status"),
    [
        *[(kind, WEB_UID, True, 1) for kind in ("shim", "netns", "veth", "lease")],
        ("shim", WEB_UID, False, 4),
        ("veth", "another", True, 0),
    ],
)
def test_a_named_pods_leftovers_are_never_taken_for_none(kind, uid, was_noted, status, tmp_path):
    (tmp_path / "web.log").write_text(f'{{"object":{{"metadata":{{"uid":"{uid}"}}}}}}\n')
    (tmp_path / "start.processes").write_text(without("^(?!process)") * was_noted)
    ran = run(tmp_path, f"has_no_leftovers {kind} web", OUTPUT, FORGOTTEN)
    assert (ran.returncode, ran.stderr) == (status, "")


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        (":", []),
        ("add profile default", []),
        ("add profile stray", ["profile stray on node1"]),
        ("installing steps add drop-in /a.conf; add drop-in /b.conf", ["drop-in /b.conf on node1"]),
        ("add profile stray; installing steps true", ["profile stray on node1"]),
        ("installing fault.2 add profile its; mkdir fault.2; : >fault.2/active", []),
        ("installing fault.2 add profile its", ["profile its on node1"]),
    ],
)
def test_what_is_installed_has_to_be_accounted_for(lines, left, tmp_path):
    add = r"""add() { printf '%s\t%s\n' "$@" >>installed; }"""
    before = f'{add}; echo "cat $PWD/installed" >installed.sh; add profile old'
    ran = run(tmp_path, f"{before}; note_installs default start; {lines}; unexplained_installs")
    assert (ran.returncode, list(filter(None, ran.stdout.splitlines()))) == (0, left)


@pytest.mark.parametrize(
    ("asked", "left", "is_counted"),
    [("profile", "shim", True), (None, "drop-in", True), (None, "shim", False)],
)
def test_steps_keep_track_of_installs_only_where_these_matter(asked, left, is_counted):
    found = [Leftover(kind=left, node="node1", what="-")]
    history = history_of({"eventually": {"leftovers": "none", "kind": asked}})
    history = adding(history, *(CensusTaken(at=at, found=found) for at in (100, 130)))
    script = reproducer(altered(history, Checked, to={"verdict": "violated"}), {"reason": "-"})
    parts = ["\nnote_installs cri-", "\ninstalling steps run ", " unexplained_installs; }"]
    assert [part in script for part in parts] == [is_counted] * 3
