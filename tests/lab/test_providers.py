"""What every provider must do. `--lab-provider` and `--lab-os` choose the one under test."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml
from traffic import server_that_answers
from waiting import until

from kubefault.faults import Shell
from kubefault.host.environment import subnet
from kubefault.lab.spec import DEFAULT_KUBERNETES
from kubefault.record.api import Api

pytestmark = pytest.mark.providers
DISTROS = ["labsnap", "kubeadm"]

FAILING = """
kubefault: 1
summary: The flag stays away.
lab: {distro: [labsnap, kubeadm]}
steps:
  - {fault: shell, run: touch /run/flag, landed: test -e /run/flag, undo: rm /run/flag}
  - {check: no-flag, never: {shell: test -e /run/flag}, for: 1s}
"""


@pytest.fixture
def lab_flags(pytestconfig):
    """This run's choice of lab, for the runs that a test starts."""
    names = ("provider", "os", "distro", "accelerator", "image")
    return [f"--lab-{n}={value}" for n in names if (value := pytestconfig.getoption(f"lab_{n}"))]


def kubefault(*arguments):
    program = Path(sys.executable).with_name("kubefault")
    return subprocess.run([program, *arguments], capture_output=True, text=True, timeout=3600)


def running_vms():
    return set(
        subprocess.run(["pgrep", "^qemu-system|^VBoxHeadless"], capture_output=True).stdout.split()
    )


@pytest.mark.parametrize("turn", ["first", "second"])
@pytest.mark.lab(distro=DISTROS)
def test_each_test_starts_from_the_snapshot_on_time(node, turn):
    assert node.run("ls /run/trace /root/trace").stdout == ""
    node.must("touch /run/trace /root/trace; sync")
    before = int(time.time())
    assert before - 2 <= int(node.must("date +%s")) <= time.time() + 2


@pytest.mark.lab(distro=DISTROS)
def test_provisioning_again_disturbs_nothing(lab, node, request):
    web = lab.pod("web")
    units = 'systemctl show -p InvocationID "$KUBELET_UNIT" "$RUNTIME_UNIT"'
    before = node.must(units)
    version = request.config.getoption("lab_kubernetes") or DEFAULT_KUBERNETES
    script = f"export KUBERNETES={version} KUBEFAULT_SUBNET={subnet()}; cd /usr/local/lib/kubefault"
    script += "; bash guest.sh; bash ${SNAP_PACKAGE:-kubeadm}.sh; touch /run/done"
    lab.inject(Shell(run=script, landed="test -e /run/done"))
    assert lab.check("undisturbed", always=web.same_containers(), seconds=2)
    assert node.must(units) == before


@pytest.mark.lab(distro=DISTROS)
def test_a_lone_node_can_send_on_its_private_network(node):
    nobody = f"{subnet()}.250"
    [route] = json.loads(node.must(f"ip -json route get {nobody}"))
    counter = f"cat /sys/class/net/{route['dev']}/statistics/tx_packets"
    before = int(node.must(counter))
    node.must(f"echo >/dev/udp/{nobody}/9")
    until(lambda: int(node.must(counter)) > before, 10)
    assert "TX timeout" not in node.must("dmesg")


@pytest.mark.lab(distro=DISTROS, nodes=2)
def test_two_nodes_are_one_cluster(lab):
    names = ["node1", "node2"]
    assert [lab.node(name).must("hostname").strip() for name in names] == names

    server = server_that_answers(lab, on="node2", to="node1")
    assert lab.check("once", always=server.copies(is_=1), seconds=3)
    assert lab.leftovers() == []

    # A fault lands only where it is aimed, and the census looks on every node.
    stray = "/run/systemd/system/ssh.service.d/stray.conf"
    run = f"mkdir -p {Path(stray).parent}; touch {stray} /run/on"
    lab.inject(Shell(run=run, landed="test -e /run/on", undo="rm /run/on"), node="node2")
    assert [lab.node(name).run("test -e /run/on").ok for name in names] == [False, True]
    lab.undo()
    assert [(found.node, found.what) for found in lab.leftovers()] == [("node2", stray)]


@pytest.mark.lab
def test_a_kept_lab_is_as_the_test_left_it_until_it_is_taken_down(project, run_project, lab_flags):
    project.makefile(".yaml", a_failing=FAILING, b_never_reached=FAILING)
    before = running_vms()
    status, [result] = run_project("--lab-keep", *lab_flags)
    name = result["kept"].split()[0]
    try:
        assert (status, result["outcome"]) == (1, "failed")
        assert kubefault("ssh", "--lab", name, "-c", "ls /run/flag").stdout == "/run/flag\n"
        kubeconfig = Path(re.search(r"KUBECONFIG=(\S+)", result["kept"])[1])
        assert Api(yaml.safe_load(kubeconfig.read_text())).get("/api/v1/nodes/node1")
    finally:
        assert kubefault("down", "--lab", name).returncode == 0
    until(lambda: running_vms() == before, 10)


@pytest.mark.lab
def test_up_gives_a_lab(lab_flags):
    before = running_vms()
    name = kubefault("up", "--distro=labsnap", *lab_flags).stdout.split()[0]
    try:
        assert kubefault("ssh", "--lab", name, "node1", "-c", "hostname").stdout == "node1\n"
    finally:
        assert kubefault("down", "--lab", name).returncode == 0
    until(lambda: running_vms() == before, 10)


@pytest.mark.lab
def test_the_debugger_finds_the_lab_alive(project, lab_flags):
    project.makepyfile(f"""
        import pytest

        @pytest.mark.lab(distro={DISTROS})
        def test_it(node):
            assert False
        """)
    before = running_vms()
    typed = b"p node.must('echo from-$(hostname)')\ncontinue\n"
    run = project.run(sys.executable, "-m", "pytest", "--pdb", *lab_flags, stdin=typed, timeout=900)
    run.stdout.fnmatch_lines(["*from-node1*"])
    assert running_vms() == before
    [result] = json.loads((project.path / "reports/latest/summary.json").read_text())["results"]
    assert result["outcome"] == "failed"


@pytest.mark.lab
def test_no_vm_outlives_a_killed_pytest(start_waiting_test, lab_flags):
    before = running_vms()
    process = start_waiting_test(*lab_flags)
    assert running_vms() > before
    os.kill(process.pid, signal.SIGKILL)
    until(lambda: running_vms() == before, 30)
