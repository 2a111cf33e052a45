"""Each general fault has its effect on a real node, as seen by other means than its own proof."""

import time

import pytest
from traffic import server_that_answers
from waiting import until

from kubefault.faults import (
    ConfigureService,
    CorruptFile,
    CutNetwork,
    DegradeNetwork,
    DelaySyscall,
    FailSyscall,
    FillDisk,
    FreezeProcess,
    FuseMount,
    KillProcess,
    LoadCpu,
    LoadDisk,
    MemoryPressure,
    PidPressure,
    RemoveFile,
    SetSysctl,
    StepClock,
    StopSandbox,
    StopService,
    SwapBinary,
    WriteFile,
)

DISTROS = ["labsnap", "kubeadm"]
on_one_node = pytest.mark.lab(distro=DISTROS)

RUNTIME_ANSWERS = "ctr --connect-timeout 3s --timeout 3s version"
AWKWARD = 'it\'s "$(reboot)" é'


def start_service(lab, name, script):
    """Its process has that name too, and logs what the script prints."""
    lab.shell(f"ln -s /bin/bash /run/{name}; systemd-run --unit {name} /run/{name} -c '{script}'")


@on_one_node
def test_the_runtime_is_stopped_frozen_and_killed(lab, node):
    for fault in StopService(unit="runtime"), FreezeProcess(process="runtime"):
        lab.inject(fault)
        assert not node.run(RUNTIME_ANSWERS).ok
        lab.undo()
        lab.wait({"shell": f"{RUNTIME_ANSWERS} || exit 1"})

    lab.inject(KillProcess(process="runtime"))
    lab.wait({"journal": "code=killed, status=9/KILL", "unit": "runtime"})
    lab.wait({"shell": f"{RUNTIME_ANSWERS} || exit 1"})


@on_one_node
def test_a_pods_container_and_sandbox_are_ended(lab):
    web = lab.pod("web")
    lab.inject(KillProcess(process="container", pod="web"))
    lab.wait(web.field("status.containerStatuses[0].lastState.terminated.exitCode", is_=137))
    lab.wait(web.field("status.containerStatuses[0].ready", is_=True))
    assert lab.check("same-sandbox", never={"event": "SandboxChanged"}, seconds=1)

    lab.inject(StopSandbox(pod="web"))
    lab.wait({"event": "SandboxChanged", "object": "pod/web"})


@on_one_node
def test_a_process_is_struck_when_it_logs_the_line(lab, node):
    speak = "while sleep 0.2; do cat /run/line; done"
    lab.shell("echo all is well >/run/line")
    start_service(lab, "speaker", speak)
    state = 'ps -o state= -p "$(systemctl show --value -p MainPID speaker)"'

    lab.inject(FreezeProcess(process="speaker", on_log=r"step \d", unit="speaker"))
    assert lab.check("spared", never={"shell": state, "is": "T"}, seconds=2)
    lab.shell("echo step 1 >/run/line")
    lab.wait({"shell": state, "is": "T"}, seconds=20)
    lab.undo()

    lab.inject(KillProcess(process="speaker", on_log="step 2", unit="speaker"))
    assert node.unit("speaker").show("ActiveState") == "active"
    lab.shell("echo step 2 >/run/line")
    lab.wait({"journal": "status=9/KILL", "unit": "speaker"}, seconds=20)
    lab.undo()
    assert not node.run("pgrep -x journalctl").ok


@on_one_node
def test_system_calls_fail_and_are_delayed(lab, node):
    write = "t=$EPOCHSECONDS; : >/run/victim && echo took $((EPOCHSECONDS - t)) s"
    start_service(lab, "writer", f"while sleep 0.5; do {write}; done".replace("$", "$$"))
    aim = {"process": "writer", "syscall": "openat", "file": "/run/victim"}

    for fault, effect in [
        (FailSyscall(**aim, error="ENOSPC"), "No space left on device"),
        (DelaySyscall(**aim, delay=3), "took [34] s"),
    ]:
        lab.inject(fault)
        lab.wait({"journal": effect, "unit": "writer"}, seconds=20)
        lab.undo()
        lab.wait({"journal": "took 0 s", "unit": "writer"}, seconds=20, since="step")


@on_one_node
def test_files_are_changed_and_put_back(lab, node):
    lab.shell('printf abcdef >"$KUBELET_ROOT/a file"; chmod 640 "$KUBELET_ROOT/a file"')
    look = 'cd "$KUBELET_ROOT"; stat -c %a "a file" && cat "a file"'
    file = "$KUBELET_ROOT/a file"
    for fault, seen in [
        (WriteFile(file=file, content=AWKWARD, how="append"), f"640\nabcdef{AWKWARD}"),
        (CorruptFile(file=file), "640\nabc"),
        (CorruptFile(file=file, how="zero"), "640\n" + "\0" * 6),
        (RemoveFile(file=file), ""),
    ]:
        lab.inject(fault)
        assert node.run(look).stdout == seen
        lab.undo()
        assert node.run(look).stdout == "640\nabcdef"

    lab.inject(WriteFile(file=f"/srv/new/{AWKWARD}/file", content="1\n"))
    assert node.read(f"/srv/new/{AWKWARD}/file") == "1\n"
    lab.undo()
    assert node.must("ls -d /srv /srv/* 2>/dev/null || true") == "/srv\n"


@on_one_node
def test_a_disk_runs_out_of_blocks_and_of_inodes(lab, node):
    lab.shell("mount -t tmpfs -o nr_inodes=7000 small /mnt")
    lab.inject(FillDisk(folder="/mnt", of="inodes"))
    assert node.must("df --output=iavail /mnt").split()[1] == "0"
    lab.undo()
    assert node.must("ls -A /mnt") == ""

    write = "head -c 5M /dev/zero >/root/data"
    lab.inject(FillDisk())
    assert "No space left" in node.run(write).stderr
    # A later fault has its notes to write.
    lab.inject(SetSysctl(key="vm.swappiness", value=1))
    lab.undo("fill-disk")
    node.must(write)


@on_one_node
def test_a_fuse_mount_is_dead_or_hangs(lab, node):
    lab.shell("echo hello >/mnt/file")
    lab.inject(FuseMount(folder="/mnt", mode="dead"))
    assert "Transport endpoint is not connected" in node.run("cat /mnt/file").stderr
    lab.undo()
    lab.inject(FuseMount(folder="/mnt", mode="hanging"))
    assert node.run("cat /mnt/file", seconds=3).timed_out
    lab.undo()
    assert node.read("/mnt/file") == "hello\n"


@on_one_node
def test_the_kernel_has_less_to_give(lab, node):
    ports = "/proc/sys/net/ipv4/ip_local_port_range"
    before = node.read(ports)
    lab.inject(SetSysctl(key="net.ipv4.ip_local_port_range", value="40000  50000"))
    assert node.read(ports) == "40000\t50000\n"
    lab.undo()
    assert node.read(ports) == before

    def available():
        return int(node.must("free -m").splitlines()[1].split()[-1])

    leave = available() - 500
    lab.inject(MemoryPressure(leave=leave))
    assert abs(available() - leave) < 100
    lab.undo()
    assert available() > leave + 300

    # They end as soon as the shell does, so that the node is not left without a PID.
    many = "unshare --pid --fork busybox sh -c 'for i in $(seq 120); do sleep 99 & done'"
    lab.inject(PidPressure(leave=80))
    assert "can't fork" in node.run(many).stderr
    lab.undo()
    assert node.run(many).stderr == ""


@on_one_node
def test_a_node_loses_the_api_and_the_lab_does_not(lab, node):
    ask = "kubectl --request-timeout=4s get --raw /readyz"
    lab.inject(CutNetwork(peer="api"))
    assert not node.run(ask).ok
    lab.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "meanwhile"}})
    lab.undo()
    until(lambda: node.run(ask).ok, 60)
    assert "meanwhile" in lab.kubectl("get configmaps")


@pytest.mark.lab(distro=DISTROS, nodes=2)
def test_a_node_loses_its_peers(lab):
    server = server_that_answers(lab, on="node2", to="node1")
    lab.inject(CutNetwork(peer="nodes"), node="node2")
    ready = 'status.conditions[?(@.type=="Ready")].status'
    lab.wait({"object": "node/node2", "field": ready, "is": "Unknown"})
    assert lab.check("still-runs", always=server.same_containers(), seconds=1)
    lab.undo()
    lab.wait({"object": "node/node2", "field": ready, "is": True})


@on_one_node
def test_the_clock_is_stepped_and_lines_keep_their_dates(lab, node):
    def error():
        return int(node.must("date +%s")) - time.time()

    lab.shell("systemd-run --wait --unit speaker echo before")
    for direction, expected in ("back", -60), ("forward", 60):
        lab.inject(StepClock(by=60, direction=direction))
        assert error() == pytest.approx(expected, abs=5)
        lab.shell(f"systemd-run --wait --unit speaker echo {direction}")
        lab.undo()
        assert error() == pytest.approx(0, abs=5)
        lab.wait({"journal": f"^{direction}$", "unit": "speaker"}, seconds=5)
    for line in "before", "forward":
        since = "fault" if line == "before" else "step"
        never = {"journal": f"^{line}$", "unit": "speaker"}
        assert lab.check(f"not-{line}", never=never, seconds=1, since=since)


@on_one_node
def test_the_runtime_is_swapped(lab, node):
    running = '"/proc/$(pgrep -xo containerd)/exe"'
    lab.shell(f"cat {running} - <<<'another build' >/root/containerd")
    lab.inject(SwapBinary(component="containerd", file="/root/containerd"))
    assert node.run(f"cmp {running} /root/containerd").ok
    lab.undo()
    assert "EOF" in node.run(f"cmp {running} /root/containerd").stderr
    lab.wait({"shell": f"{RUNTIME_ANSWERS} || exit 1"})


@on_one_node
def test_a_node_is_kept_busy_and_a_unit_gets_a_watchdog(lab, node):
    def sectors_written():
        return int(node.must("cat /sys/block/?da/stat").split()[6])

    lab.inject(LoadCpu(workers=6, weight=10))
    assert int(node.must("ps -eo stat= | grep -c ^R")) >= 6
    lab.undo()
    before = sectors_written()
    lab.inject(LoadDisk(workers=1))
    until(lambda: sectors_written() > before + 100_000, 60)
    lab.undo()
    assert not node.run('pgrep -x dd || ls -d "$KUBELET_ROOT"/.kubefault*').ok

    lab.inject(ConfigureService(unit="kubelet", settings={"WatchdogSec": "10min"}))
    assert node.unit("kubelet").show("WatchdogUSec") == "10min"
    lab.undo()
    assert node.unit("kubelet").show("WatchdogUSec") == "0"


@pytest.mark.lab(distro=DISTROS, nodes=2)
def test_packets_to_another_node_are_late(lab):
    client = lab.traffic("probe", tcp="node2:10250", rate=2, timeout=1)
    lab.inject(DegradeNetwork(delay="2s"))
    lab.wait({"not": client.requests(failed=1)}, seconds=20)
    lab.undo()
    lab.wait(client.requests(failed=0), since="step", seconds=20)
