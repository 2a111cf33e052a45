"""A lab with cgroup v1: where it is placed, and how its processes are found."""

import os
import subprocess

import pytest

from kubefault.guests.systems import CGROUP_V1_ARGUMENT, CGROUP_V2_ONLY
from kubefault.lab.placement import placements
from kubefault.record.processes import SCRIPT, parse_processes
from kubefault.scenario.requirements import Requirements

UID, CONTAINER = "0a1b2c3d-0000-4000-8000-0123456789ab", "c" * 64
POD = f"/kubepods.slice/kubepods-pod{UID.replace('-', '_')}.slice/cri-containerd-{CONTAINER}.scope"


def place(lab, **asked):
    [placement] = placements(Requirements.model_validate(lab), asked)
    return placement


def test_it_gets_a_system_that_can_have_it_and_looks_for_pods_under_pids():
    placement = place({"cgroup": "v1", "kernel_args": ["quiet"]})
    spec = placement.spec
    assert (placement.obstacle, spec.kernel_args) == ("", ("quiet", CGROUP_V1_ARGUMENT))
    assert spec.os not in CGROUP_V2_ONLY
    assert spec.layout.pods_cgroup.startswith("/sys/fs/cgroup/pids/kubepods")


def test_asking_for_v2_changes_nothing():
    assert place({"cgroup": "v2"}) == place({})


@pytest.mark.parametrize(("lab", "asked"), [({"os": "debian-13"}, {}), ({}, {"os": "debian-13"})])
def test_a_system_that_cannot_have_it_is_an_obstacle(lab, asked):
    obstacle = place(lab | {"cgroup": "v1"}, **asked).obstacle
    assert obstacle == "needs cgroup v1, which debian-13 cannot have"


@pytest.mark.parametrize(
    "lines",
    [
        "0::{}\n",
        "13:misc:/\n12:rdma:/\n10:pids:{}\n1:name=systemd:/\n0::/\n",
        "10:cpu,cpuacct:/\n3:pids:{}\n",
    ],
    ids=["v2", "hybrid", "legacy"],
)
def test_a_pods_processes_are_found_in_the_hierarchy_that_has_them(tmp_path, lines):
    for pid, cgroup in {7: POD, 8: "/system.slice/ssh.service"}.items():
        (folder := tmp_path / str(pid)).mkdir()
        (folder / "cgroup").write_text(lines.format(cgroup))
        (folder / "stat").write_text(f"{pid} (sleep) S {'1 ' * 20}\n")
        (folder / "cmdline").write_text("sleep\0day\0")
        (folder / "mountinfo").write_text(f"1 1 0:1 /kubelet/pods/{UID}/containers/main/0 /log\n")
    variables = {"PODS_CGROUP": f"{tmp_path}/kubepods", "RUNTIME_SHIM": "shim"}
    ran = subprocess.run(
        ["bash", "-c", SCRIPT.replace("/proc/", f"{tmp_path}/")],
        env=os.environ | variables, capture_output=True, text=True, timeout=60,
    )  # fmt: skip
    [found] = parse_processes(ran.stdout, {})
    assert (found.pid, found.pod_uid, found.container_id) == (7, UID, CONTAINER)
    assert (found.container_name, found.command) == ("main", "sleep day")
