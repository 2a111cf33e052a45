"""Traps in the stock binaries of a real node."""

import pytest

from kubefault.faults import CutPower, FillDisk, FreezeProcess, KillProcess

on_one_node = pytest.mark.lab(distro=["kubeadm", "labsnap"])


@on_one_node
def test_a_race_is_held_open_and_other_programs_are_caught(lab):
    lab.inject(FreezeProcess(process="runtime"), when={"returns": "(*shimTask).Create"})
    web = lab.pod("web", wait=False)
    lab.wait({"struck": "freeze-process"}, seconds=40)
    assert lab.check("held", never={"ready": "web"}, seconds=5)
    lab.undo()
    lab.wait({"ready": "web"})

    # Neither has started yet.
    lab.inject(KillProcess(process="runc"), when={"enters": "main.startContainer", "hit": 2})
    when = {"enters": "(*service).Start", "process": "shim"}
    lab.inject(FillDisk(folder="/dev/shm"), when=when, undo_after=1)
    lab.inject(KillProcess(process="container", pod="web"), when={"journal": "pod=.default/late"})
    lab.pod("late")
    lab.wait({"event": "runc did not terminate successfully: exit status 137"}, seconds=30)
    again = web.field("status.containerStatuses[0].restartCount", at_least=1)
    assert lab.check("restarted", eventually=again, seconds=60)


@on_one_node
def test_the_power_is_cut_between_a_write_and_its_sync(lab, node):
    lab.inject(CutPower(), when={"enters": "(*shimTask).Start", "process": "runtime"})
    lab.pod("web", wait=False)
    lab.wait({"struck": "cut-power"}, seconds=300)
    assert node.must("journalctl --list-boots --quiet").count("\n") == 2
