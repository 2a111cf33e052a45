import time
from pathlib import Path

import pytest

from kubefault.faults import RemoveController, RestartService, Shell


@pytest.mark.lab(distro=["labsnap", "kubeadm"])
def test_an_ordinary_pod_leaves_nothing(lab):
    web = lab.pod("web", run="exec httpd -f -p 8080")
    assert lab.leftovers() == []
    lab.kubectl("delete pod web --wait=false")
    lab.wait(web.gone())
    assert lab.leftovers() == []


@pytest.mark.lab(distro=["labsnap", "kubeadm"])
def test_host_and_node_are_the_guest(node, host):
    own_boot = Path("/proc/sys/kernel/random/boot_id").read_text()
    assert host.file("/proc/sys/kernel/random/boot_id").content_string != own_boot
    assert host.service(node.unit("runtime").name).is_running
    assert node.unit("runtime").show("KillMode") == "process"

    before = int(time.time())
    assert before - 2 <= int(node.run("date +%s").stdout) <= time.time() + 2


@pytest.mark.lab(distro=["labsnap", "kubeadm"])
def test_commands_keep_their_text_and_their_deadline(node):
    text = 'it\'s "$(reboot)"\n`x` é'
    assert node.run('printf %s "$TEXT"', env={"TEXT": text}).stdout == text
    assert node.run("sleep 600", seconds=1).timed_out
    assert node.run("sleep 600 & echo started").stdout == "started\n"
    noisy = node.run("head -c 3000000 /dev/zero >&2; exit 3")
    assert (noisy.exit, len(noisy.stderr)) == (3, 3000000)


@pytest.fixture
def taken_for_slow(monkeypatch):
    monkeypatch.setattr("kubefault.run.trial.slowness_of", lambda _: 4)


@pytest.mark.usefixtures("taken_for_slow")
@pytest.mark.lab(distro=["labsnap", "kubeadm"])
def test_a_slow_guest_is_waited_for_longer(lab, node):
    node.run("(sleep 10; touch /run/late) &>/dev/null &")
    lab.wait({"shell": "test -e /run/late"}, seconds=5)
    assert node.run("test -e /run/late").ok


@pytest.mark.lab(distro=["labsnap", "kubeadm"], reproduces={"checks": ["undisturbed"]})
def test_a_named_check_gets_a_control_by_replay(lab):
    web = lab.pod("web")
    lab.inject(RestartService(unit="runtime", kill_mode="control-group"))
    assert not lab.check("undisturbed", always=web.same_containers(), seconds=10)


@pytest.mark.lab(distro=["labsnap", "kubeadm"])
def test_the_census_blames_an_undone_fault_but_not_a_step(lab):
    folder = "/run/systemd/system/ssh.service.d"
    lab.shell(f"mkdir -p {folder}; touch {folder}/step.conf")
    lab.inject(
        Shell(run=f"touch /run/on {folder}/fault.conf", landed="test -e /run/on", undo="rm /run/on")
    )
    assert lab.leftovers() == []
    lab.undo()
    assert [(f.kind, f.what) for f in lab.leftovers()] == [("drop-in", f"{folder}/fault.conf")]


@pytest.mark.lab(distro=["labsnap", "kubeadm"])
def test_a_flapping_controller_comes_and_goes(lab, node):
    limit = 'cat "$PODS_CGROUP"/*/*pod*/*/memory.max | sort'
    lab.pod("web", container={"resources": {"limits": {"memory": "64Mi"}}})
    limits = node.run(limit).stdout
    assert "67108864" in limits

    lab.inject(RemoveController(controller="memory", level="pod", pod="web", mode="flapping"))
    has_limit = {"shell": f"{limit} | grep -qx 67108864"}
    for state in (has_limit, {"not": has_limit}):
        lab.wait(state, seconds=20)
    lab.undo()
    assert node.run(limit).stdout == limits
