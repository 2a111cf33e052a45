"""The faults that take a node down, in a trial and in an exported script."""

import re

import pytest

from kubefault.cli import main
from kubefault.faults import AddKernelArgs, CutPower
from kubefault.guests.conda import kubernetes_binaries
from kubefault.host.digests import file_sha256
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.node.boot import current_boot, wait_for_next_boot

pytestmark = pytest.mark.lab(distro="kubeadm")

# systemd would wait 90 s for containers that ignore SIGTERM.
END_ALL_PODS = 'systemctl disable --now "$KUBELET_UNIT"; echo 1 >"$PODS_CGROUP/cgroup.kill"'

FORGETFUL = f"""
kubefault: 1
summary: What is in /run stays there.
steps:
  - shell: touch /run/note; {END_ALL_PODS}
  - fault: reboot
  - {{check: kept, always: {{shell: test -e /run/note}}, for: 1s}}
"""

OWN_KUBELET = """
kubefault: 1
summary: The kubelet is 1.32.2 throughout.
steps:
  - check: before
    eventually: &own
      shell: /proc/$(pgrep -xo kubelet)/exe --version || exit 1
      is: Kubernetes v1.32.2
    within: 30s
  - fault: cut-power
  - {check: after, eventually: *own, within: 2m}
"""


def test_a_power_cut_loses_unsynced_writes_and_the_pod_is_seen_to_return(lab, node):
    web = lab.pod("web")
    lab.shell("sysctl vm.dirty_expire_centisecs=99999; echo kept >/root/old; sync")
    lab.shell("echo lost >/root/new")
    lab.inject(CutPower())
    assert node.run("cat /root/old /root/new").stdout == "kept\n"
    lab.wait(web.field("status.containerStatuses[0].restartCount", is_=1), seconds=300)
    lab.wait({"event": "Rebooted"})
    assert lab.check("one-copy", eventually=web.copies(is_=1), seconds=60)
    assert lab.check("logged", eventually={"journal": "Started kubelet"}, seconds=5)


def test_kernel_arguments_come_and_go(lab, node):
    enabled = "/sys/module/apparmor/parameters/enabled"
    lab.shell(END_ALL_PODS)
    lab.inject(AddKernelArgs(args="apparmor=0"))
    assert node.read(enabled) == "N\n"
    lab.undo()
    assert node.read(enabled) == "Y\n"


def test_an_exported_script_goes_on_after_the_reboot(project, run_project):
    project.makefile(".yaml", forgetful=FORGETFUL)
    _, [result] = run_project()
    assert (result["verdict"], result["control"]) == ("violated", "held")
    assert main(["export", "--out", "bug"]) == 0

    with LabSnapshot(LabSpec()).restore() as cluster:
        node = cluster.node()
        node.write("/root/reproduce.sh", (project.path / "bug/reproduce.sh").read_text())
        boot = current_boot(node)
        first = node.channel().run("bash /root/reproduce.sh --yes 2>&1", 300)
        [command] = re.findall(r"then run: (.* --phase 2 .*)", first.stdout)
        wait_for_next_boot(node, boot, 300)
        second = node.channel().run(f"bash {command} 2>&1", 300)
        print(first.stdout, second.stdout)
        assert (first.exit, second.exit) == (125, 1)


def test_an_own_kubelet_outlasts_a_power_cut(project, run_project):
    kubelet = kubernetes_binaries("1.32.2") / "kubelet"
    project.makefile(".yaml", own=OWN_KUBELET)
    status, [result] = run_project(f"--lab-binary=kubelet={kubelet}")
    assert (status, result["binaries"]) == (0, {"kubelet": file_sha256(kubelet)})
